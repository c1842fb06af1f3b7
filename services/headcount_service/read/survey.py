"""What is noted of each file as it is read: enough to know it again, and to see a cut-off."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from headcount_common.files.passages import source_name
from headcount_common.kernels import kernel
from headcount_common.text.characters import composed
from headcount_service.native.hashing import hash_bytes, mix
from headcount_service.native.memory import Array, signed, wrapping_add, wrapping_multiply
from headcount_service.native.words import Words
from headcount_service.read.formats import Format
from headcount_service.read.inputs import InputFile
from headcount_service.read.lines import Lines
from headcount_service.read.pieces import Piece


class Rows(NamedTuple):
    """Some counted rows of one order."""

    number: int = 0
    least: int = 0
    """Their lowest count, or 0 if there are none."""
    are_bounds: bool = False
    """Whether their table marks them as lower bounds."""
    total: int = 0

    def joined(self, other: "Rows") -> "Rows":
        least = min(filter(None, (self.least, other.least)), default=0)
        are_bounds = self.are_bounds or other.are_bounds
        return Rows(self.number + other.number, least, are_bounds, self.total + other.total)


Table = dict[int, Rows]
"""By order."""


class Content(NamedTuple):
    """The words that were read from a file, or from a piece of it."""

    digest: int = 0
    """A sum over the lines, so that their order, and how the file is packed, have no effect."""
    tokens: int = 0

    def joined(self, other: "Content") -> "Content":
        return Content((self.digest + other.digest) % (1 << 64), self.tokens + other.tokens)


@dataclass
class Survey:
    """A record for each piece, in a form that JSON keeps."""

    contents: list[tuple[int, str, int, int]] = field(default_factory=list)
    """Which of the command's paths, the file, and its `Content`."""
    parts: list[tuple[str, str]] = field(default_factory=list)
    """A file, and a part of the corpus that it has documents of."""
    rows: list[tuple[int, str, int, int, int, bool, int]] = field(default_factory=list)
    """Which of the command's paths, the table, an order, and its `Rows`."""
    arcs: list[str] = field(default_factory=list)
    """The tables that say that they count arcs."""

    @classmethod
    def joined(cls, surveys: Iterable["Survey"]) -> "Survey":
        whole = cls()
        for survey in surveys:
            for name, records in vars(survey).items():
                getattr(whole, name).extend(records)
        return whole

    def take(self) -> "Survey":
        """The records since the last call."""
        taken = Survey.joined([self])
        taken.parts = sorted(set(taken.parts))
        for records in vars(self).values():
            records.clear()
        return taken

    def watch(self, file: InputFile, pieces: Iterator[Piece]) -> Iterator[Piece]:
        """The same pieces. Those that are read get noted."""
        if file.format is Format.INDEX:
            return pieces
        return (partial(self._note, file.source, source_name(file.path), piece) for piece in pieces)

    def tables(self) -> dict[tuple[int, str], Table]:
        """By the command's path, and name. Each member of an archive is a table."""
        tables: dict[tuple[int, str], Table] = {}
        for source, name, order, number, least, are_bounds, total in self.rows:
            table = tables.setdefault((source, name), {})
            table[order] = table.get(order, Rows()).joined(Rows(number, least, are_bounds, total))
        return tables

    def files(self) -> dict[tuple[int, str], Content]:
        """By the command's path, and name."""
        files: dict[tuple[int, str], Content] = {}
        for source, name, digest, tokens in sorted(self.contents):
            before = files.get((source, name), Content())
            files[source, name] = before.joined(Content(digest, tokens))
        return files

    def files_by_part(self) -> dict[str, set[str]]:
        files: dict[str, set[str]] = {}
        for name, part in self.parts:
            files.setdefault(composed(part), set()).add(name)
        return files

    def _note(self, source: int, name: str, piece: Piece) -> Lines:
        lines = piece()
        if tokens := len(lines.words.spans):
            digest = _sum_lines(lines.words, lines.lengths, lines.counts)
            self.contents.append((source, name, digest, tokens))
        self.parts += [(name, lines.parts.names[part]) for part in np.unique(lines.parts.of_line)]
        for table, order in lines.orders:
            counts = lines.counts[lines.lengths == order]
            least = int(counts.min()) if len(counts) else 0
            rows = Rows(len(counts), least, order in lines.bounded, int(counts.sum()))
            self.rows.append((source, table, order, *rows))
        if lines.arcs_table:
            self.arcs.append(lines.arcs_table)
        return lines


@kernel
def _sum_lines(words: Words, lengths: Array, counts: Array) -> int:
    total, first, base = 0, 0, signed(words.text.ctypes.data)
    for line in range(len(lengths)):
        state = 1
        for word in range(first, first + lengths[line]):
            start, end = words.spans[word, 0], words.spans[word, 1]
            state = mix(state, hash_bytes(base + start, end - start))
        times = counts[line] if len(counts) else 1
        total, first = wrapping_add(total, wrapping_multiply(state, times)), first + lengths[line]
    return total
