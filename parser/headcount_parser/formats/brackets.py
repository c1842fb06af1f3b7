"""Reading Penn Treebank brackets, without their traces, function tags and markup."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

from headcount_common.errors import InputError
from headcount_common.files.passages import read_lines, source_name
from headcount_parser.formats.tree import Phrase, Tree, unescaped

MAX_TREE_CHARACTERS = 1 << 22
MAX_DEPTH = 10_000

_ROOTS = ("", "TOP", "ROOT", "S1", "VROOT")
_NOT_WORDS = ("-NONE-", "CODE", "SU")
"""Traces, and the markup and utterance ends of transcribed speech."""
_BRACKET_TAGS = ("-LRB-", "-RRB-")
_COMMENTS = ("#", "*x*", "%%", ";;")
# A tagged word; or an opening bracket and its label; or a closing bracket or a stray word.
_PIECE = re.compile(r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|\(\s*([^\s()]*)|(\)|[^\s()]+)", re.ASCII)
_BARE_LABEL = re.compile(r"-[A-Z]+-|.[^-=|]*|")

NumberedLines = Iterable[tuple[int, str]]


def read_trees(path: Path, *, encoding: str = "utf-8", repeats: bool = False) -> Iterator[Tree]:
    """The trees of a file, or of all the files under a folder in the order of their paths.

    With `repeats`, a phrase that only repeats its child is kept.
    """
    for file in files_under(path):
        yield from treebank_in(read_lines(file, encoding=encoding), source_name(file), repeats)


def treebank_in(lines: NumberedLines, source: str, repeats: bool = False) -> Iterator[Tree]:
    for _, tree in trees_in(lines, source):
        yield tree if repeats else tree.without_repeats()


def trees_in(lines: NumberedLines, source: str) -> Iterator[tuple[int, Tree]]:
    """Each tree with the line on which it starts, or on which the tree that it adjoins does."""
    held: list[str] = []
    first = depth = size = 0
    for number, line in lines:
        if not held:
            if is_filler(line):
                continue
            first, size = number, 0
        held.append(line)
        depth += line.count("(") - line.count(")")
        size += len(line) + 1
        if size > MAX_TREE_CHARACTERS and len(held) > 1:
            break
        if depth <= 0:
            yield from ((first, tree) for tree in parse_brackets("\n".join(held), source, first))
            held = []
    if held:
        raise InputError(source, first, "the tree that starts here lacks a closing bracket")


def is_filler(line: str) -> bool:
    """Whether a line between trees is empty or a comment."""
    return not (text := line.strip()) or text.startswith(_COMMENTS)


def parse_brackets(text: str, source: str, line: int) -> Iterator[Tree]:
    """The trees of a text that starts on `line`."""
    words: list[str] = []
    tags: list[str] = []
    phrases: list[Phrase] = []
    opened: list[tuple[str, int]] = []
    pieces, last_opened = _PIECE.findall(text), 0

    def error(place: int, cause: str) -> InputError:
        offset = next(islice(_PIECE.finditer(text), place, None)).start()
        return InputError(source, line + text.count("\n", 0, offset), cause)

    for place, (tag, word, label, other) in enumerate(pieces):
        if tag:
            if tag == "CODE" and word in _BRACKET_TAGS:
                tag = word
            if tag not in _NOT_WORDS:
                tags.append(_bare(tag))
                words.append(unescaped(word) if "-" in word else word)
        elif not other:
            opened.append((label, len(words)))
            last_opened = place
            if len(opened) > MAX_DEPTH:
                raise InputError(source, line, f"the tree is more than {MAX_DEPTH:,} brackets deep")
        elif other == ")" and opened:
            label, start = opened.pop()
            if last_opened == place - 1 and label not in _NOT_WORDS:
                is_root = label.upper() in _ROOTS and all(o.upper() in _ROOTS for o, _ in opened)
                # Roots with nothing in them are a failed parse, such as `(())`.
                if (
                    not is_root
                    or words
                    or any(p[3] != ")" for p in pieces[place : place + len(opened) + 1])
                ):
                    raise error(last_opened, _empty(label))
            if label and start < len(words):
                phrases.append((_bare(label), start, len(words)))
        else:
            raise error(place, _stray(other, opened))
        if not opened:
            while phrases and phrases[-1][0].upper() in _ROOTS and phrases[-1][1] == 0:
                phrases.pop()
            yield Tree(words, tags, phrases)
            words, tags, phrases = [], [], []
    if opened:
        raise InputError(source, line, "the tree that starts here lacks a closing bracket")


def _empty(label: str) -> str:
    return (
        f"the brackets ({label[:40]} ) hold no word; put it back, "
        "and write a word that is a bracket as -LRB- or -RRB-, as in (-LRB- -LRB-)"
    )


def _stray(piece: str, opened: list[tuple[str, int]]) -> str:
    if piece == ")":
        return "a closing bracket has no opening one; a bracket in a word is -LRB- or -RRB-"
    if opened:
        return f"the word {piece[:40]!r} has no tag of its own, as in (NN word)"
    return f"expected a tree in brackets, as in (S (NP (PRP It)) ...), and found {piece[:40]!r}"


@lru_cache(maxsize=1 << 12)
def _bare(label: str) -> str:
    """`NP` of `NP-SBJ-1` or `NP=2`, and `ADVP` of `ADVP|PRT`."""
    found = _BARE_LABEL.match(label)
    assert found
    return found[0]


def files_under(path: Path) -> list[Path]:
    """A folder's files that are not hidden, or else the one file."""
    if not path.is_dir():
        return [path]
    found = (file for file in path.rglob("*") if file.is_file())
    return sorted(f for f in found if not any(p[0] == "." for p in f.relative_to(path).parts))
