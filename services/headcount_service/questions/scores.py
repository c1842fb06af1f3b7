"""How likely texts are, and which of some choices makes one the likeliest."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from headcount_client import Answer, Choices, Column, Scores
from headcount_client.answer import objects
from headcount_service.engine.answers import listed_failures
from headcount_service.engine.cloze import best_words
from headcount_service.engine.kneser_ney import KneserNey, warm_kneser_ney
from headcount_service.engine.language_models import ROWS_A_TOKEN, LanguageModel
from headcount_service.native.interning import intern
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.native.words import decode_lines
from headcount_service.patterns.choices import OPEN_PLACE, Version, versions_of
from headcount_service.patterns.failures import Failures, PatternError
from headcount_service.questions.index import Index
from headcount_service.questions.question import AboutIndex, IndexQuestion, Most, Words
from headcount_service.questions.tokenize import limited_documents, sentences_of
from headcount_service.questions.warming import Blanks
from headcount_service.read.text.marking import as_line, between_marks, split_at_marks
from headcount_service.store.tables import MAX_ORDER
from headcount_service.store.vocabulary import UNKNOWN, spell
from headcount_service.work import Work

_Slots = Annotated[list[str | Words | None], Field(fail_fast=True)]
_ROWS_A_CHOICE = 1000
_NO_TOKEN = "a token is blank, or is a choice and `choose` is not set"


class AboutScores(AboutIndex):
    model: Literal["kneser-ney", "stupid-backoff"] = Field(
        description="Stupid Backoff is for counts that are not whole, and gives no probabilities."
    )
    order: int
    fallback_orders: list[int] = Field(
        description="Those with too few n-grams to estimate Kneser-Ney's discounts."
    )


class _Text(NamedTuple):
    """Some documents' tokens, with each sentence between its two marks."""

    words: list[str]
    numbers: Array
    ids: Array
    is_unknown: Array
    sentences: Array
    """The offsets of each one's tokens."""
    documents: Array
    """The offsets of each one's sentences. Each has one at least."""


class ScoresQuestion(IndexQuestion):
    """Each token's log10 score under the index's language model, or the best of some choices."""

    ANSWER = Scores
    ABOUT = AboutScores
    IN_COLUMNS = True
    BATCH = ("sentences",)

    sentences: Annotated[list[str | _Slots], Field(fail_fast=True)] = Field(
        description="Each is a list of tokens, or a text of one sentence or more, to be split as "
        "the index's was.",
        examples=[["The mill closed."]],
    )
    order: int | None = Field(None, ge=1, le=MAX_ORDER, description="By default, the highest.")
    tokenize: bool | None = Field(
        None,
        description="`false` splits a text only at spaces, with a sentence on each line. `true` "
        "splits it by the rules also against an index of tokenized text.",
    )
    choose: bool = Field(
        False, description="Rank each sentence's choices: `their|there`, `(a|the old)` or `*`."
    )
    k: Most = Field(10, description="With `choose`: how many words to list for a `*`.")

    @classmethod
    def declared(cls) -> tuple[Column, ...]:
        return *Scores.DECLARED, *Choices.DECLARED

    def ask(self, index: Index, work: Work) -> Answer:
        model, failures = (
            index.models.of_order(self.order),
            Failures(report=self.errors == "report"),
        )
        with limited_documents(work):
            find = self._choices if self.choose else self._scores
            answer = find(index, model, failures, work)
        smoothing = model.smoothing
        fallback = smoothing.fallback_orders if isinstance(smoothing, KneserNey) else []
        answer.about = {"model": smoothing.NAME, "order": model.order, "fallback_orders": fallback}
        answer.errors, answer.queries = listed_failures(failures), self.sentences
        return answer

    def _scores(self, index: Index, model: LanguageModel, failures: Failures, work: Work) -> Answer:
        text = self._read(self.sentences, range(len(self.sentences)), index, failures, work)
        reach = model.reach(np.diff(text.sentences))
        log10, lengths = model.score(model.modelled(text.ids), reach, work)
        totals, sizes = _sums(log10, text.sentences), np.diff(text.sentences[text.documents])
        # A sentence's start has no entry, and a failed document has none at all.
        is_answered = ~np.isin(np.arange(len(sizes)), list(failures))
        has_entry, sentences = is_answered.repeat(sizes), np.diff(text.documents)
        has_entry[text.sentences[:-1]] = False
        is_token, entries = has_entry.copy(), (sizes - sentences) * is_answered
        is_token[text.sentences[text.documents[1:]] - 1] = False
        work.check_room(entries.cumsum() - entries.max(initial=0), work.fillers)
        values = {
            "token_offsets": offsets_of(entries - is_answered),
            "tokens": text.numbers[is_token],
            "offsets": offsets_of(entries),
            "log10": log10[has_entry],
            "length": lengths[has_entry],
            "unknown": (text.is_unknown & (reach > 0))[has_entry],
            "sentence_offsets": offsets_of(sentences * is_answered),
            "totals": totals[is_answered.repeat(sentences)],
            "total": _sums(totals, text.documents),
        }
        if model.gives_probabilities:
            values["perplexity"] = 10 ** (-values["total"] / entries.clip(1))
        return Scores(values, words=text.words)

    def _choices(
        self, index: Index, model: LanguageModel, failures: Failures, work: Work
    ) -> Answer:
        versions, owners = list[Version](), list[int]()
        for position, sentence in enumerate(self.sentences):
            try:
                for version in versions_of(sentence):
                    work.charge(_ROWS_A_CHOICE + ROWS_A_TOKEN * version.size, position)
                    versions.append(version)
                    owners.append(position)
            except PatternError as error:
                failures.add(position, error.cause)
        text = self._read([version.text for version in versions], owners, index, failures, work)
        ids, reach = model.modelled(text.ids), model.reach(np.diff(text.sentences))
        bounds = text.sentences[text.documents]
        totals = _sums(model.score(ids, reach, work)[0], bounds).tolist()
        is_open = np.array([word == OPEN_PLACE for word in text.words], np.bool_)[text.numbers]
        unknown = _sums(text.is_unknown & (reach > 0) & ~is_open, bounds).tolist()
        ranked: list[list[tuple[float, list[str], int]]] = [[] for _ in self.sentences]
        for number, (start, end) in enumerate(pairwise(bounds.tolist())):
            fill, owner = versions[number].fill, owners[number]
            if OPEN_PLACE not in fill:
                ranked[owner].append((totals[number], fill, unknown[number]))
                continue
            if not is_open[start:end].any():
                failures.add(owner, "its * does not stand as a word of its own")
                continue
            place = start + int(is_open[start:end].argmax())
            words, gains = best_words(model, index.whole, ids, reach, place, self.k, work)
            with index.store.reader() as reader:
                spelled = decode_lines(spell(reader, words))
            work.charge(_ROWS_A_CHOICE * len(words) * len(fill), owner)
            for word, gain in zip(spelled, gains.tolist(), strict=True):
                filled = [word if chosen == OPEN_PLACE else chosen for chosen in fill]
                ranked[owner].append((totals[number] + gain, filled, unknown[number]))
        for position, choices in enumerate(ranked):
            choices.sort(key=lambda choice: -choice[0])
            if position in failures:
                choices.clear()
        return _listed(ranked, work)

    def _read(
        self,
        documents: Sequence[str | Sequence[object]],
        owners: Sequence[int],
        index: Index,
        failures: Failures,
        work: Work,
    ) -> _Text:
        strings = [document for document in documents if isinstance(document, str)]
        is_split = not index.manifest.tokenizer if self.tokenize is None else not self.tokenize
        texts = (
            [f"{text}\n" for text in strings] if is_split else sentences_of(strings, index, work)
        )
        if len(texts) < len(documents):
            split, texts = iter(texts), []
            for owner, document in zip(owners, documents, strict=True):
                if (
                    line := next(split) if isinstance(document, str) else as_line(document)
                ) is None:
                    failures.add(owner, _NO_TOKEN)
                texts.append(line or "\n")
        tokens, lengths, of_sentence = between_marks(split_at_marks(texts), keeps_empty=True)
        distinct, numbers = intern(tokens)
        words = distinct.strings()
        ids = index.find_words(words, False, work)[1].take(numbers)
        starts = of_sentence.searchsorted(np.arange(len(texts) + 1))
        return _Text(words, numbers, ids, ids == UNKNOWN, offsets_of(lengths), starts)

    @staticmethod
    def warm(blanks: Blanks) -> None:
        between_marks([])
        warm_kneser_ney(blanks.reader, blanks.meter)


def _sums(values: Array, offsets: Array) -> Array:
    """Of runs that are not empty."""
    return np.add.reduceat(values, offsets[:-1], dtype=np.result_type(values, np.int64))


def _listed(ranked: list[list[tuple[float, list[str], int]]], work: Work) -> Choices:
    sizes = np.array([*map(len, ranked)], np.int64)
    work.check_room(sizes.cumsum(), work.fillers)
    rows = [choice for choices in ranked for choice in choices]
    return Choices(
        {
            "listed": sizes,
            "offsets": offsets_of(sizes),
            "fill": objects([fill for _, fill, _ in rows]),
            "total": np.array([total for total, _, _ in rows], np.float64),
            "unknown": np.array([unknown for _, _, unknown in rows], np.int64),
        }
    )
