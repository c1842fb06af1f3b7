"""A treebank of either kind, told by its first line."""

from pathlib import Path
from typing import NamedTuple

from headcount_common.files.passages import read_lines, source_name
from headcount_parser.formats.brackets import is_filler, read_trees, treebank_in
from headcount_parser.formats.conllu import Sentence, sentences_in
from headcount_parser.formats.tree import Tree


class Treebank(NamedTuple):
    """One of the two is None."""

    sentences: list[Sentence] | None
    trees: list[Tree] | None


def read_treebank(path: Path, *, encoding: str = "utf-8", repeats: bool = False) -> Treebank:
    """`repeats` is as for `read_trees`. A folder holds bracketed trees."""
    if path.is_dir():
        return Treebank(None, list(read_trees(path, encoding=encoding, repeats=repeats)))
    # It may come through a pipe, and so is read once.
    lines = list(read_lines(path, encoding=encoding))
    if next((line.strip() for _, line in lines if not is_filler(line)), "").startswith("("):
        return Treebank(None, list(treebank_in(lines, source_name(path), repeats)))
    return Treebank(list(sentences_in((line for _, line in lines), source_name(path))), None)
