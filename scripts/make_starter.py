"""Make the starter that ships in the package: pruned counts, and models trained against them.

python -m scripts.make_starter --data FOLDER --work FOLDER [--index INDEX] [PART...]
"""

import argparse
import lzma
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import headcount
from benchmarks.treebanks import treebank
from headcount.cli.output.progress import show_progress
from headcount_parser import read_conllu
from headcount_parser.constituency.grammar.settings import Settings as GrammarSettings
from headcount_parser.constituency.grammar.training import train_grammar
from headcount_parser.constituency.rerank.jackknife import Jackknife
from headcount_parser.constituency.rerank.settings import Settings as RerankerSettings
from headcount_parser.constituency.rerank.training import RerankerTrainer
from headcount_parser.formats.brackets import read_trees
from headcount_parser.learning.model_files import STARTER_MODELS, STARTER_NETWORK
from headcount_parser.mst.settings import Settings
from headcount_parser.mst.training import train_parser
from headcount_parser.network.model import Network
from headcount_service.indexing import BuildSettings, build_index, import_counts
from headcount_service.read.tables.exporting import export_rows
from headcount_service.starter import COUNTS_FILE, CUT_OFFS, starter_index
from scripts.starter.lexicon import WORDNET, with_wordnet
from scripts.starter.teaching import student

# Fewer and coarser weights than by default, to fit the package.
_COMPACT = {"table_bits": 22, "precision": 2.0}


def make_counts(options: argparse.Namespace) -> None:
    settings = BuildSettings(lowercase=True, min_count=CUT_OFFS)
    with tempfile.TemporaryDirectory() as folder, show_progress() as progress:
        pruned = Path(folder, "pruned")
        if options.index:
            import_counts([options.index], pruned, settings, progress)
        else:
            build_index([options.data / "text"], pruned, settings, progress)
        # Sorted, each row mostly repeats the one before, which compresses best.
        rows = "".join(sorted(export_rows(pruned))).encode()
    tuned_for_text = {"id": lzma.FILTER_LZMA2, "preset": 9 | lzma.PRESET_EXTREME, "pb": 0}
    COUNTS_FILE.write_bytes(lzma.compress(rows, filters=[tuned_for_text]))


def make_dependency_model(options: argparse.Namespace) -> None:
    sentences = read_conllu(treebank(options.data, "ewt-train"))
    with headcount.connect(starter_index()) as client, show_progress() as progress:
        model = train_parser(sentences, client, Settings(**_COMPACT), progress=progress)
    model.save(STARTER_MODELS["starter-mst"])


def make_network(options: argparse.Namespace) -> None:
    if not WORDNET.exists():
        sys.exit(f"{WORDNET} is missing; install Debian's wordnet-base")
    network = Network.load(student(options.data, options.work))
    with headcount.connect(starter_index()) as client:
        compact(with_wordnet(network, client)).save(STARTER_NETWORK)


def compact(network: Network) -> Network:
    assert network.web and network.web.vectors
    vectors = replace(network.web.vectors, projection=_coarse(network.web.vectors.projection))
    weights = {name: _coarse(own) for name, own in network.weights.items()}
    return replace(network, web=replace(network.web, vectors=vectors), weights=weights)


def _coarse(weights: NDArray[np.float16]) -> NDArray[np.float16]:
    """Rounded to five significant bits, so that the file compresses."""
    fractions, exponents = np.frexp(weights)
    return np.ldexp(np.rint(fractions * 32) / 32, exponents)


def make_grammar(options: argparse.Namespace) -> None:
    trees = list(read_trees(treebank(options.data, "masc-train", "mrg")))
    with show_progress() as progress:
        train_grammar(trees, GrammarSettings(), progress=progress).save(
            STARTER_MODELS["starter-grammar"]
        )


def make_reranker(options: argparse.Namespace) -> None:
    trees = list(read_trees(treebank(options.data, "masc-train", "mrg")))
    with headcount.connect(starter_index()) as client, show_progress() as progress:
        lists = Jackknife(trees, options.work / "lists", GrammarSettings())
        trainer = RerankerTrainer(trees, lists, client, RerankerSettings(**_COMPACT), progress)
        trainer.train().save(STARTER_MODELS["starter-reranker"])


PARTS = {
    "counts": make_counts,
    "dependency": make_dependency_model,
    "network": make_network,
    "grammar": make_grammar,
    "reranker": make_reranker,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default all"
    )
    parser.add_argument("--data", type=Path, required=True, help="holds text/ and treebanks/")
    parser.add_argument("--index", type=Path, help="an index of text/, to save counting it again")
    parser.add_argument("--work", type=Path, required=True, help="keeps each finished stage")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    for part in arguments.parts or PARTS:
        PARTS[part](arguments)
