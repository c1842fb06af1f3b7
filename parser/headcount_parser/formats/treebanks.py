"""A treebank of either kind, told by its first line."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from headcount_common.files.passages import read_lines, source_name
from headcount_parser.formats.brackets import is_filler, read_trees, treebank_in
from headcount_parser.formats.conllu import Sentence, sentences_in
from headcount_parser.formats.tree import Tree


class Treebank(NamedTuple):
    """A kind that no file had is None."""

    sentences: list[Sentence] | None
    trees: list[Tree] | None


def read_treebank(*paths: Path, encoding: str = "utf-8", repeats: bool = False) -> Treebank:
    """`repeats` is as for `read_trees`."""
    sentences: list[Sentence] | None = None
    trees: list[Tree] | None = None
    for path in paths:
        more_sentences, more_trees = stream_treebank(path, encoding=encoding, repeats=repeats)
        if more_sentences:
            sentences = [*(sentences or ()), *more_sentences]
        if more_trees:
            trees = [*(trees or ()), *more_trees]
    return Treebank(sentences, trees)


def stream_treebank(
    path: Path, *, encoding: str = "utf-8", repeats: bool = False
) -> tuple[Iterator[Sentence], None] | tuple[None, Iterator[Tree]]:
    """A folder holds bracketed trees."""
    if path.is_dir():
        return None, read_trees(path, encoding=encoding, repeats=repeats)
    # It may come through a pipe, and so is read once.
    rest, start = read_lines(path, encoding=encoding), list[tuple[int, str]]()
    for numbered in rest:
        start.append(numbered)
        if not is_filler(numbered[1]):
            break
    lines: Iterable[tuple[int, str]] = chain(start, rest)
    if start and start[-1][1].strip().startswith("("):
        return None, treebank_in(lines, source_name(path), repeats)
    return sentences_in((line for _, line in lines), source_name(path)), None
