"""Giving counts: a table on a terminal, tab-separated rows in a pipe, JSON, or a file."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from headcount.cli.output.streams import as_line, emit, figure, note, printable, rate
from headcount.cli.output.table_files import check_destination, write_rows
from headcount_common.errors import HeadcountError

if TYPE_CHECKING:
    from headcount_client import Explained, Filler, Top, Tops


def check_output(out: Path | None, as_json: bool, inputs: Iterable[Path | None]) -> None:
    if out and as_json:
        raise HeadcountError("give --out or --json, not both")
    if out:
        check_destination(out, inputs)


def gives_rows(as_json: bool, out: Path | None) -> bool:
    """Rows have no place for the reasons, which go to standard error."""
    return bool(out) or (not as_json and not sys.stdout.isatty())


def note_word_total(words: int, at_least: bool) -> None:
    note(f"Rates are per million of {figure(words, at_least)} words, without punctuation")


@dataclass
class Answers:
    texts: Sequence[str]
    counts: Sequence["Explained"]
    tops: "Tops | list[Top] | None" = None
    listed: str = "filler"
    """What `tops` lists: `filler` or `variant`."""
    word_total: int | None = None
    """To give rates."""
    word_total_at_least: bool = False
    variants: Mapping[int, "Top"] = field(default_factory=dict)
    """By position, for a terminal to show besides."""

    def show(self, as_json: bool, out: Path | None) -> None:
        in_rows = gives_rows(as_json, out)
        if out:
            self._write_file(out)
        else:
            show = self._show_json if as_json else self._show_rows if in_rows else self._show_table
            for position, (text, answer) in enumerate(zip(self.texts, self.counts, strict=True)):
                show(position, text, answer)
        if in_rows:
            self._note_the_rest("the column at_least" if out else "--out or --json")

    def _fillers(self, position: int) -> list["Filler"]:
        return self.tops[position].top if self.tops else []

    def _rates(self, count: int) -> tuple[float, ...]:
        """One or none."""
        return () if self.word_total is None else (1e6 * count / (self.word_total or 1),)

    def _size(self) -> dict[str, int]:
        if self.word_total is None:
            return {}
        return {"word_total": self.word_total, "word_total_at_least": self.word_total_at_least}

    def _write_file(self, out: Path) -> None:
        def figures(prefix: str) -> dict[str, type[Any]]:
            rates = {f"{prefix}per_million": float} if self._rates(0) else {}
            return {f"{prefix}count": int, f"{prefix}at_least": bool, **rates}

        def rows() -> Iterator[tuple[Any, ...]]:
            for position, (text, answer) in enumerate(zip(self.texts, self.counts, strict=True)):
                row = text, answer.count, answer.at_least, *self._rates(answer.count), *size
                if self.tops is None:
                    yield row
                elif fillers := self._fillers(position):
                    for own in fillers:
                        yield (
                            *row,
                            " ".join(own.fill),
                            own.count,
                            own.at_least,
                            *self._rates(own.count),
                        )
                else:
                    yield *row, "", 0, answer.at_least, *self._rates(0)

        size = self._size().values()
        columns = {"pattern": str} | figures("")
        columns |= {name: type(value) for name, value in self._size().items()}
        if self.tops is None:
            write_rows(out, columns, rows(), len(self.texts))
        else:
            columns |= {self.listed: str} | figures(f"{self.listed}_")
            write_rows(out, columns, rows(), sum(len(top.top) or 1 for top in self.tops))

    def _note_the_rest(self, marks: str) -> None:
        texts, answers = self.texts, self.counts
        for text, answer in zip(texts, answers, strict=True):
            if answer.reason:
                note(printable(f"{text}: {answer.reason}"))
        if short := [position for position, answer in enumerate(answers) if answer.at_least]:
            first = next((position for position in short if answers[position].count), short[0])
            more = f"; {len(short) - 1:,} more may be short too, as {marks} shows" * (
                len(short) > 1
            )
            note(printable(f"{texts[first]}: {figure(answers[first].count, True)}{more}"))

    def _show_json(self, position: int, text: str, answer: "Explained") -> None:
        def fields(record: Any) -> dict[str, Any]:
            given = {name: value for name, value in record._asdict().items() if value is not None}
            given |= zip(["per_million"], self._rates(record.count), strict=False)
            return given | {"at_least": True} if record.at_least else given

        shown = {"query": text, **fields(answer), **self._size()}
        if self.tops:
            top = self.tops[position]
            shown |= {"distinct": top.distinct, "top": list(map(fields, top.top))}
        emit(as_line(shown))

    def _show_rows(self, position: int, text: str, answer: "Explained") -> None:
        print(text, answer.count, *map("{:.6g}".format, self._rates(answer.count)), sep="\t")
        for fill, count in self._fillers(position):
            if fill or count < answer.count:
                rates = map("{:.6g}".format, self._rates(count))
                print(text, count, *rates, " ".join(fill), sep="\t")

    def _show_table(self, position: int, text: str, answer: "Explained") -> None:
        def line(count: int | None, at_least: bool, words: str) -> str:
            shown = "" if count is None else figure(count, at_least)
            rates = ("" if count is None else f"{rate(own)} pmw" for own in self._rates(count or 0))
            return printable(f"{shown:>20}{''.join(f'{own:>16}' for own in rates)}  {words}")

        def listing(fillers: list["Filler"]) -> Iterator[str]:
            for own in fillers:
                if own.fill or own.count < answer.count:
                    # A share of a total that may be short would mislead.
                    share = "" if answer.at_least else f"{own.count / answer.count:>6.1%}  "
                    yield line(
                        own.count, own.at_least, f"  {share}{' '.join(own.fill) or '(nothing)'}"
                    )

        lines = [line(answer.count, answer.at_least, text)]
        if answer.tokens:
            lines.append(line(None, False, f"as {json.dumps(answer.tokens, ensure_ascii=False)}"))
        if answer.reason:
            lines.append(line(None, False, answer.reason))
        if variants := self.variants.get(position):
            lines += listing(variants.top)
            if more := variants.distinct - len(variants.top):
                lines.append(line(None, False, f"  and {more:,} more; --variants K lists K"))
            lines += [line(None, False, "filled by")] * bool(variants.top and self.tops)
        print(*lines, *listing(self._fillers(position)), sep="\n")
