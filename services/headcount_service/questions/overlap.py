"""How much of some documents the index's text has."""

from itertools import chain
from typing import Annotated

import numpy as np
from pydantic import Field

from headcount_client import Overlaps
from headcount_client.answer import objects
from headcount_service.engine.overlap import find_overlaps, overlap_batch
from headcount_service.native.rows import offsets_of
from headcount_service.questions.index import Index
from headcount_service.questions.question import Documents, IndexQuestion, Words
from headcount_service.questions.tokenize import limited_documents, tokens_of
from headcount_service.questions.warming import Blanks
from headcount_service.store.documents import EVERYTHING
from headcount_service.work import Work


class OverlapQuestion(IndexQuestion):
    """How much of each document the index's text has."""

    ANSWER = Overlaps
    BATCH = ("sentences",)

    sentences: Annotated[list[str | Words], Field(fail_fast=True)] = Field(
        description="Each is a whole document: a list of tokens, or a text to be split as the "
        "index's was. N-grams run over the ends of its sentences and lines.",
        examples=[["They are raising money from debt."]],
    )
    n: int = Field(13, ge=1, le=256, description="The length of the n-grams.")
    where: Documents = None

    def ask(self, index: Index, work: Work) -> Overlaps:
        index.check_text("overlaps")
        selection = index.part(self.where, work).selection
        with limited_documents(work):
            texts = [given for given in self.sentences if isinstance(given, str)]
            split = iter(tokens_of(texts, index, work))
            documents = [
                next(split) if isinstance(given, str) else given for given in self.sentences
            ]
            offsets = offsets_of(np.array([*map(len, documents)], np.int64))
            _, ids = index.find_words(list(chain.from_iterable(documents)), False, work)
            found = find_overlaps(index.store, selection, offsets, ids, self.n, work)
        spans = zip(documents, found["start"].tolist(), found["longest"].tolist(), strict=True)
        matches = [tokens[start : start + length] for tokens, start, length in spans]
        return Overlaps(found | {"match": objects(matches)})

    @staticmethod
    def warm(blanks: Blanks) -> None:
        overlap_batch(
            blanks.reader, EVERYTHING, blanks.row, blanks.row, 0, blanks.rows, *blanks.part
        )
