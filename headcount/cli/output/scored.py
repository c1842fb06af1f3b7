"""Tables of scores: a row for each token, sentence, document or choice."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount.cli.output.pages import Page
from headcount.cli.output.tables import Table, UserColumns
from headcount.scoring import Passage
from headcount_client import Choices, Scores
from headcount_client.answer import objects

Array = NDArray[Any]
UNITS = ("token", "sentence", "document")
_SUMMED = ("sentences", "tokens", "unknown", "log10", "failed")


@dataclass
class ScoreTables:
    """Takes the answers in turn, each for the sentences of some passages."""

    unit: str
    whole: Counter[str] = field(default_factory=Counter)
    """The sums over all that was scored."""
    failures: list[str] = field(default_factory=list)
    _numbered: int = 0
    """The sentences so far of the document under way."""
    _unfinished: tuple[Passage, Array] | None = None

    def of_scores(self, passages: Sequence[Passage], scores: Scores) -> Page:
        numbers = self._number(passages, scores)
        sizes = np.diff(scores.offsets)
        unknown = np.diff(np.append(0, scores.unknown.cumsum())[scores.offsets])
        sums = np.stack(
            [sizes > 0, (sizes - 1).clip(0), unknown, np.where(sizes, scores.total, 0), sizes == 0]
        )
        self.whole.update(dict(zip(_SUMMED, sums.sum(axis=1).tolist(), strict=True)))
        if self.unit == "document":
            return self._of_documents(passages, sums, scores)
        if self.unit == "token":
            table = Table.of(scores)
            left_out = {"sentence", "total", "perplexity"}
            return self._placed(
                passages, numbers, table.columns([n for n in table.kinds if n not in left_out])
            )
        texts = objects([sentence for passage in passages for sentence in passage.sentences])
        errors = np.full(len(texts), None)
        for failure in scores.errors:
            errors[failure.position] = failure.message
        figures = _figures(sums, scores)
        del figures["sentences"]
        return self._placed(
            passages, numbers, Table.of_cells({"text": texts} | figures | {"error": errors})
        )

    def of_choices(self, passages: Sequence[Passage], choices: Choices) -> Page:
        numbers = self._number(passages, choices)
        return self._placed(passages, numbers, Table.of(choices).renamed({"sentence": "text"}))

    def last_pages(self, scores: Scores) -> Iterator[Page]:
        if self._unfinished:
            passage, sums = self._unfinished
            yield _page_of_documents([passage], sums[:, None], scores)

    def _number(self, passages: Sequence[Passage], answer: Scores | Choices) -> Array:
        """Each sentence's number in its document. Notes those that failed."""
        numbers: list[int] = []
        for passage in passages:
            first = 1 if passage.is_new else self._numbered + 1
            self._numbered = first + len(passage.sentences) - 1
            numbers += range(first, self._numbered + 1)
        self.whole["asked"] += answer.size
        if answer.errors:
            names = [passage.name for passage in passages for _ in passage.sentences]
            self.failures += [
                f"{names[at]}, sentence {numbers[at]}: {cause}" for at, _, cause in answer.errors
            ]
        return np.array(numbers, np.int64)

    def _placed(self, passages: Sequence[Passage], numbers: Array, table: Table) -> Page:
        """From rows by sentence. A document without any gets one row of nulls."""
        sizes = np.array([len(passage.sentences) for passage in passages], np.int64)
        table = table.after({"sentence": numbers[table.positions]})
        owners = np.arange(len(passages)).repeat(sizes)[table.positions]
        table = Table(table.kinds, table.cells, owners, table.is_bare)
        if len(empty := np.flatnonzero(sizes == 0)):
            table = Table.interleaved([table, Table({}, {}, empty, np.zeros(len(empty), np.bool_))])
        names = objects([passage.name for passage in passages])
        return Page(table.after({"document": names[table.positions]}), _user_columns(passages))

    def _of_documents(self, passages: Sequence[Passage], sums: Array, scores: Scores) -> Page:
        """The last one may go on, and so waits for the next answer."""
        sizes = [len(passage.sentences) for passage in passages]
        owners = np.cumsum([passage.is_new for passage in passages], dtype=np.int64).repeat(sizes)
        documents = [passage for passage in passages if passage.is_new]
        totals = np.array([np.bincount(owners, row, len(documents) + 1) for row in sums], float)
        if self._unfinished:
            documents.insert(0, self._unfinished[0])
            totals[:, 0] += self._unfinished[1]
        else:
            totals = totals[:, 1:]
        self._unfinished = (documents[-1], totals[:, -1]) if documents else None
        return _page_of_documents(documents[:-1], totals[:, :-1], scores)


def perplexity(sums: Mapping[str, Any]) -> Any:
    """Each sentence's end counts as a token, as in KenLM."""
    return 10 ** (-sums["log10"] / np.maximum(sums["tokens"] + sums["sentences"], 1))


def _page_of_documents(documents: Sequence[Passage], sums: Array, scores: Scores) -> Page:
    names = objects([document.name for document in documents])
    return Page(
        Table.of_cells({"document": names} | _figures(sums, scores)), _user_columns(documents)
    )


def _figures(sums: Array, scores: Scores) -> dict[str, Array]:
    """What has no sentence has no score, and nor has what has one that failed."""
    summed = dict(zip(_SUMMED, sums, strict=True))
    figures = {"log10": summed["log10"]} | scores.in_bits(summed["log10"])
    if scores.are_probabilities:
        figures["perplexity"] = perplexity(summed)
    masked: Any = np.ma.MaskedArray
    has_none = (summed["sentences"] == 0) | (summed["failed"] > 0)
    return (
        {name: summed[name].astype(np.int64) for name in _SUMMED[:3]}
        | {name: masked(values, has_none) for name, values in figures.items()}
        | {"model": objects([scores.model] * sums.shape[1])}
    )


def _user_columns(passages: Sequence[Passage]) -> UserColumns:
    names = dict.fromkeys(name for passage in passages for name in passage.cells)
    return UserColumns(
        [(name, [passage.cells.get(name) for passage in passages]) for name in names]
    )
