"""The recipe for the model that ships in the package."""

from pathlib import Path

from headcount_client import Client
from headcount_parser.conllu import read_conllu
from headcount_parser.dependency.model import STARTER_MODEL
from headcount_parser.dependency.settings import Settings
from headcount_parser.dependency.training import train_parser
from headcount_text.progress import Progress, silent

# Fewer and coarser weights than by default, to fit the package.
SETTINGS = Settings(table_bits=22, precision=2.0)


def train_starter(treebank: Path, client: Client, progress: Progress = silent) -> None:
    """`client` serves the starter's counts."""
    train_parser(read_conllu(treebank), client, SETTINGS, progress=progress).save(STARTER_MODEL)
