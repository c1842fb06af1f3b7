"""What `query` and `sweep` give: each pattern's count, with its fillers and variants below it."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from headcount.cli.output.cells import are_true
from headcount.cli.output.rows import piped_lines, print_lines, show_table
from headcount.cli.output.streams import as_line, emit, figure, note, printable, rate
from headcount.cli.output.tables import Table, UserColumns
from headcount_client import Answer, Top, Tops
from headcount_client.answer import objects

Fields = dict[str, Any]
_OF_A_COUNT = ("count", "reason", "tokens", "per_million", "at_least", "hint", "documents", "dp")
_SPREAD = ("documents", "dp", "document_total")
_WORD_TOTAL = ("word_total", "word_total_at_least")
_LISTS = (("distinct", "top"), ("distinct_variants", "variants"))
"""The keys of the first list that was asked for, and those of variants that follow fillers."""


def gives_rows(as_json: bool, out: Path | None) -> bool:
    """Rows have no place for the reasons, which go to standard error."""
    return bool(out) or (not as_json and not sys.stdout.isatty())


@dataclass
class Counted:
    texts: Sequence[str]
    user: UserColumns
    failures: Mapping[int, str]
    counts: Answer
    """Any answer that has the patterns' counts, such as the first of `lists`."""
    lists: Sequence[Tops]
    """Fillers, variants, or both in that order."""
    offered: Mapping[int, Top] = field(default_factory=dict)
    """By position, variants for a terminal to show unasked."""

    def show(self, as_json: bool, out: Path | None) -> None:
        if out:
            show_table(self._with_spread(self._file_table()), as_json, out, self.user)
        elif as_json:
            self._print_objects()
        elif sys.stdout.isatty():
            for position, fields in enumerate(self._objects()):
                print_lines(list(self._terminal_lines(position, fields)))
        else:
            self._print_rows()
        if gives_rows(as_json, out):
            self._note_lower_bounds("the column at_least" if out else "--out or --json")
        if size := self._word_total():
            note(f"Rates are per million of {figure(*size.values())} words, without punctuation")

    def _word_total(self) -> Fields:
        return {name: self.counts.about[name] for name in _WORD_TOTAL if name in self.counts.about}

    def _with_spread(self, table: Table) -> Table:
        """The tables of fillers and variants say nothing of documents."""
        if not self.lists or "documents" not in self.counts.values:
            return table
        spread = Table.of(self.counts).columns(_SPREAD).rows(table.positions)
        joined = replace(table, kinds=table.kinds | spread.kinds, cells=table.cells | spread.cells)
        return joined.columns(sorted(joined.kinds, key="error".__eq__))

    def _file_table(self) -> Table:
        if len(self.lists) < 2:
            return Table.of(self.lists[0] if self.lists else self.counts, self.texts)
        fillers, variants = (Table.of(listed, self.texts) for listed in self.lists)
        variants = variants.renamed({"distinct": "distinct_variants"})
        # A pattern that fails, or has nothing to list, has one row and not two.
        has_failed = np.isin(
            variants.positions, [failed.position for failed in self.lists[0].errors]
        )
        variants = variants.rows(~variants.is_bare & ~has_failed)
        is_needless = fillers.is_bare & np.isin(fillers.positions, variants.positions)
        return Table.interleaved([fillers.rows(~is_needless), variants])

    def _print_rows(self) -> None:
        answers: Sequence[Answer] = self.lists or [self.counts]
        tables = [Table.of(answer, self.texts) for answer in answers]
        totals = self._with_spread(tables[0]).columns(
            ["pattern", "count", "per_million", "documents", "dp"]
        )
        if not self.lists:
            print_lines(piped_lines(totals, self.user))
            return
        parts = [totals.rows(np.diff(totals.positions, prepend=-1) > 0)]
        for listed, table in zip(self.lists, tables, strict=True):
            name, cells = listed.LISTED, table.cells
            # The one filler of a pattern without wildcards is empty, and says nothing.
            is_part = are_true(cells[f"{name}_count"] < cells["count"])
            shown = table.rows(cells[name].astype(bool) | is_part)
            names = ["pattern", f"{name}_count", f"{name}_per_million", name]
            if len(parts) > 1:  # Variants stand one column to the right of fillers.
                shown = shown.with_empty("filler")
                names.insert(-1, "filler")
            parts.append(shown.columns(names))
        lines = [line for part in parts for line in piped_lines(part, self.user)]
        order = np.concatenate([part.positions for part in parts]).argsort(kind="stable")
        print_lines(objects(lines)[order].tolist())

    def _note_lower_bounds(self, marks: str) -> None:
        counts = self.counts.values["count"]
        short = np.flatnonzero(are_true(self.counts.array("at_least")))
        if len(short):
            first = short[np.argmax(counts[short] > 0)]
            said = f"{self.texts[first]}: {figure(counts[first], at_least=True)}"
            if len(short) > 1:
                said += f"; {len(short) - 1:,} more may be short too, as {marks} shows"
            note(printable(said))

    def _objects(self) -> Iterator[Fields]:
        held = {column.name: column for column in self.counts.held()}
        columns = {name: self.counts.spelled(held[name]) for name in _OF_A_COUNT if name in held}
        size = self._word_total()
        if "documents" in held:
            size["document_total"] = self.counts.about["document_total"]
        for position, text in enumerate(self.texts):
            if position in self.failures:
                yield {"query": text, "count": None, "error": self.failures[position]}
                continue
            figures = _given({name: values[position] for name, values in columns.items()})
            fields = {"query": text, **figures, **size}
            for (distinct, key), listed in zip(_LISTS, self.lists, strict=False):
                top = listed[position]
                fields |= {distinct: top.distinct, key: self._fillers(top)}
            yield fields

    def _fillers(self, top: Top) -> list[Fields]:
        words = self.counts.about.get("word_total")
        listed = []
        for filler in top.top:
            per_million = None if words is None else 1e6 * filler.count / (words or 1)
            figures = {"per_million": per_million, "at_least": filler.at_least}
            listed.append(filler._asdict() | _given(figures))
        return listed

    def _print_objects(self) -> None:
        keys = ["query", "error", *_OF_A_COUNT, *_WORD_TOTAL, *_SPREAD, *_LISTS[0], *_LISTS[1]]
        records = self.user.records(keys)
        for position, fields in enumerate(self._objects()):
            emit(as_line(records[position] | fields | records[position] if records else fields))

    def _terminal_lines(self, position: int, fields: Fields) -> Iterator[str]:
        def line(words: str, figures: Fields | None = None) -> str:
            count = per_million = ""
            if figures and figures["count"] is not None:
                count = figure(figures["count"], "at_least" in figures)
                per_million = f"{rate(figures.get('per_million', 0))} pmw"
            rates = per_million.rjust(16) if self._word_total() else ""
            return printable(f"{count:>20}{rates}  {words}")

        def listing(fillers: list[Fields]) -> Iterator[str]:
            for filler in fillers:
                if filler["fill"] or filler["count"] < fields["count"]:
                    # A share of a total that may be short would mislead.
                    share = f"{filler['count'] / fields['count']:>6.1%}  "
                    words = " ".join(filler["fill"]) or "(nothing)"
                    yield line(
                        f"  {words}" if "at_least" in fields else f"  {share}{words}", filler
                    )

        yield line(fields["query"], fields)
        if "tokens" in fields:
            yield line(f"as {json.dumps(fields['tokens'], ensure_ascii=False)}")
        if fields.get("documents"):
            documents = f"{fields['documents']:,} of {fields['document_total']:,} documents"
            yield line(f"in {documents}, DP {fields['dp']:.3f}")
        for remark in filter(None, map(fields.get, ("error", "reason", "hint"))):
            yield line(remark)
        variants, distinct = fields.get("variants", []), fields.get("distinct_variants", 0)
        if position in self.offered and position not in self.failures:
            variants, distinct = self._fillers(top := self.offered[position]), top.distinct
        yield from (shown := list(listing(variants)))
        if more := distinct - len(variants):
            yield line(f"  and {more:,} more; --variants K lists K")
        fillers = list(listing(fields.get("top", [])))
        if shown and fillers:
            yield line("filled by")
        yield from fillers


def _given(fields: Fields) -> Fields:
    """JSON leaves out what does not apply."""
    return {name: value for name, value in fields.items() if not (value is None or value is False)}
