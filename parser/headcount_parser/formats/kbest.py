"""Lists of candidate trees, in the formats of the Berkeley and BLLIP parsers."""

import math
import re
from collections.abc import Iterator
from itertools import chain, tee
from pathlib import Path
from typing import Any, NamedTuple

from headcount_common.errors import InputError
from headcount_common.files.passages import read_lines, source_name
from headcount_parser.formats.brackets import NumberedLines, is_filler, parse_brackets, trees_in
from headcount_parser.formats.tree import Tree

MAX_CANDIDATES = 10_000

_BLLIP_HEADER = re.compile(r"([0-9]{1,9})\s+[^\s(]+")
_FAILED = Tree((), (), ())


class Candidates(NamedTuple):
    """One sentence's trees, the parser's choice first. There are none if the parser failed."""

    trees: list[Tree]
    scores: list[float]
    """ln p(tree | words)"""

    @property
    def first(self) -> Tree:
        return self.trees[0] if self.trees else _FAILED

    def berkeley(self) -> str:
        rows = zip(self.scores, self.trees, strict=True) if self.trees else [(-math.inf, _FAILED)]
        lines = (f"{_number(score)}\t{tree.brackets(root='')}\n" for score, tree in rows)
        return "".join(lines) + "\n"

    def as_dicts(self) -> list[dict[str, Any]]:
        return [
            {"log_p": score if math.isfinite(score) else None, "tree": tree.as_dict()}
            for score, tree in zip(self.scores, self.trees, strict=True)
        ]


def read_candidates(
    path: Path, *, encoding: str = "utf-8", plain_trees: bool = False
) -> Iterator[tuple[int, Candidates]]:
    return candidates_in(read_lines(path, encoding=encoding), source_name(path), plain_trees)


def candidates_in(
    lines: NumberedLines, source: str, plain_trees: bool = False
) -> Iterator[tuple[int, Candidates]]:
    """Each list with its first line. With `plain_trees`, a file of trees gives lists of one."""
    lines, ahead = tee(lines)
    telling = (row for row in ahead if not is_filler(row[1]) and not _is_failure(row[1]))
    number, text = next(telling, (0, ""))
    del ahead, telling  # Or `tee` would keep the whole file for them.
    text = text.strip()
    if _BLLIP_HEADER.fullmatch(text):
        yield from _bllip(lines, source)
    elif _is_number(text.partition("(")[0]) or not (text or plain_trees):
        yield from _berkeley(lines, source)
    elif plain_trees:
        for line, tree in trees_in(lines, source):
            yield line, Candidates([tree], [0.0]) if tree.words else Candidates([], [])
    else:
        cause = "expected k-best lists, as from `headcount grammar parse --kbest 50`"
        raise InputError(source, number, f"{cause}, and found {text[:40]!r}")


def _berkeley(lines: NumberedLines, source: str) -> Iterator[tuple[int, Candidates]]:
    first, found = 0, Candidates([], [])
    for number, line in chain(lines, [(0, "")]):
        if not is_filler(line):
            first = first or number
            score, bracket, tree = line.partition("(")
            _add(found, "-inf" if _is_failure(line) else score, bracket + tree, source, number)
        elif first and not line.strip():
            yield first, found
            first, found = 0, Candidates([], [])


def _bllip(lines: NumberedLines, source: str) -> Iterator[tuple[int, Candidates]]:
    rows = ((number, line.strip()) for number, line in lines if not is_filler(line))
    for first, line in rows:
        header, found = _BLLIP_HEADER.fullmatch(line), Candidates([], [])
        if not header:
            cause = f"expected a list's size and its sentence's name, and found {line[:40]!r}"
            raise InputError(source, first, cause)
        for _ in range(int(header[1])):
            (_, score), (number, tree) = next(rows, (0, "")), next(rows, (0, ""))
            if not tree:
                raise InputError(source, first, f"the file ends within this list of {header[1]}")
            _add(found, score, tree, source, number)
        yield first, Candidates(found.trees, _conditional(found.scores))


def _conditional(joint_bits: list[float]) -> list[float]:
    """From log2 p(tree, words), taking the list for all of the sentence's trees."""
    best = max(joint_bits, default=-math.inf)
    if not math.isfinite(best):
        return joint_bits
    total = best + math.log2(sum(2 ** (score - best) for score in joint_bits))
    return [(score - total) * math.log(2) for score in joint_bits]


def _add(found: Candidates, score: str, text: str, source: str, line: int) -> None:
    trees = list(parse_brackets(text, source, line))
    if len(trees) != 1 or not _is_number(score):
        cause = f"expected a score and one tree, and found {f'{score} {text}'.strip()[:40]!r}"
        raise InputError(source, line, cause)
    if not trees[0].words:
        return
    if found.trees and trees[0].words != found.first.words:
        cause = "the tree has other words than the one before; a blank line must end each list"
        raise InputError(source, line, cause)
    if len(found.trees) == MAX_CANDIDATES:
        raise InputError(source, line, f"the list has more than {MAX_CANDIDATES:,} trees")
    found.trees.append(trees[0])
    # Where its arithmetic overflows, Berkeley's parser prints NaN or Infinity.
    found.scores.append(float(score) if math.isfinite(float(score)) else -math.inf)


def _is_failure(line: str) -> bool:
    return line.replace(" ", "").strip() == "(())"


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _number(score: float) -> str:
    return f"{score:.6f}" if math.isfinite(score) else "-Infinity"
