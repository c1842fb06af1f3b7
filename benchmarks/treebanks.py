"""Finding the data folder's treebanks, and scoring a dependency model on one."""

import sys
from pathlib import Path

from headcount_cli.parsing import open_parser
from headcount_parser import Parser, Sentence, read_conllu
from headcount_parser.scoring.attachment import Evaluation

HEADCOUNT = [Path(sys.executable).with_name("headcount")]


def treebank(data: Path, name: str) -> Path:
    """The file `treebanks/NAME.conllu`, compressed or not."""
    found = sorted((data / "treebanks").glob(f"{name}.conllu*"))
    if not found:
        sys.exit(f"{data / 'treebanks'} has no {name}.conllu")
    return found[0]


def score(parser: Parser, gold: Path) -> Evaluation:
    """The parser sees the gold words, and their tags only if it was trained with gold tags."""
    trees = list(read_conllu(gold))
    return Evaluation(trees, parser.parse(map(Sentence.copy, trees)))


def evaluate(gold: Path, model: Path, index: Path | None = None) -> Evaluation:
    with open_parser(model, index and str(index)) as parser:
        return score(parser, gold)
