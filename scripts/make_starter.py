"""Make the starter that ships in the package: pruned counts, and models trained against them.

python -m scripts.make_starter --data FOLDER [--index INDEX] [--work FOLDER] [PART...]
"""

import argparse
import lzma
import tempfile
from pathlib import Path

from benchmarks.treebanks import treebank
from headcount_cli.counts import connect, starter_folder
from headcount_cli.progress import show_progress
from headcount_parser.dependency.starter import train_starter
from headcount_parser.rerank.starter import train_starter_grammar, train_starter_reranker
from headcount_service.build import BuildSettings, build_index, import_counts
from headcount_service.read.indexes import export_rows
from headcount_service.starter import COUNTS_FILE, CUT_OFFS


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
    with connect(str(starter_folder())) as client, show_progress() as progress:
        train_starter(treebank(options.data, "ewt-train"), client, progress)


def make_grammar(options: argparse.Namespace) -> None:
    with show_progress() as progress:
        train_starter_grammar(treebank(options.data, "masc-train", "mrg"), progress)


def make_reranker(options: argparse.Namespace) -> None:
    trees = treebank(options.data, "masc-train", "mrg")
    with (
        tempfile.TemporaryDirectory() as folder,
        connect(str(starter_folder())) as client,
        show_progress() as progress,
    ):
        train_starter_reranker(trees, client, options.work or Path(folder), progress)


PARTS = {
    "counts": make_counts,
    "dependency": make_dependency_model,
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
    parser.add_argument("--work", type=Path, help="a folder that keeps the reranker's lists")
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        PARTS[part](arguments)
