"""Our parser, as a build's tasks call it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from headcount.parallel import ParseJob, load_in_worker
from headcount_common.corpora.layers import HEAD, PARSED
from headcount_parser import Parser, Sentence
from headcount_parser.formats.conllu import LEMMA
from headcount_parser.learning.model_files import STARTER_NETWORK, model_path

# A batch's arrays and the counts that it reads, and a model as it is once unpacked.
_WORKING_BYTES, _BYTES_A_STORED_BYTE = 300 << 20, 6
_DIGITS_SHOWN = 12


@dataclass(frozen=True)
class ParsingAnnotator:
    job: ParseJob
    name: str
    """The model's file, and the start of its SHA-256."""
    memory: int

    @classmethod
    def of(cls, model: Path | None, counts: str | None, index: str | None) -> Self:
        """A model that can't be used with its counts is refused now, and not by the first task."""
        job = ParseJob(model, counts, index)
        if model or counts:
            job.load().close()
        path = model_path(model or STARTER_NETWORK)
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:_DIGITS_SHOWN]
        name = f"{model.name if model else 'starter'}@{digest}"
        return cls(job, name, _WORKING_BYTES + _BYTES_A_STORED_BYTE * path.stat().st_size)

    @property
    def is_for_english(self) -> bool:
        return not self.job.model

    def parse(self, sentences: Sequence[Sequence[str]]) -> dict[str, Sequence[str]]:
        parser = load_in_worker(self.job)
        assert isinstance(parser, Parser)
        cells: dict[str, list[str]] = {name: [] for name in PARSED}
        for sentence in parser.parse(map(Sentence.of, sentences)):
            columns = dict(
                zip(PARSED, list(zip(*sentence.words, strict=True))[LEMMA:], strict=False)
            )
            heads = enumerate(sentence.heads, 1)
            columns[HEAD] = tuple(str(head and head - place) for place, head in heads)
            for name, column in columns.items():
                cells[name] += column
        return dict(cells)
