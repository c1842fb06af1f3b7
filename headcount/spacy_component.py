"""`nlp.add_pipe("headcount")`, which spaCy finds by the package's entry point.

spaCy imports this module for every pipeline, so the parser is imported only when it is added.
"""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.util import minibatch

if TYPE_CHECKING:
    from headcount_parser import Parser


class Component:
    """Fills in a Doc's sentences, tags, lemmas, heads and labels. Its tokens stay as they are."""

    def __init__(
        self,
        language: str,
        model: str | None,
        counts: str | None,
        lines: str | None,
        other_counts: bool,
    ) -> None:
        from headcount_common.corpora import CorpusSettings

        self._model, self._counts, self._other_counts = model, counts, other_counts
        self._settings = CorpusSettings.checked(lines=lines, language=language)
        # A forked process must not share its parent's connections, so each loads its own.
        self._parsers = {os.getpid(): self._load()}

    @property
    def parser(self) -> "Parser":
        if os.getpid() not in self._parsers:
            self._parsers[os.getpid()] = self._load()
        return self._parsers[os.getpid()]

    def __call__(self, doc: Any) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Any], *, batch_size: int = 256) -> Iterator[Any]:
        from headcount_parser.formats.spacy_docs import fill_doc, sentences_of_doc

        for batch in minibatch(docs, batch_size):
            split = [sentences_of_doc(doc, self._settings) for doc in batch]
            parsed = self.parser.parse(each.sentence for each in chain.from_iterable(split))
            for doc, own in zip(batch, split, strict=True):
                fill_doc(doc, [each.places for each in own], list(islice(parsed, len(own))))
                yield doc

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_parsers": {}}

    def _load(self) -> "Parser":
        from headcount.parsers import load_parser

        return load_parser(self._model, self._counts, other_counts=self._other_counts)


@Language.factory(  # type: ignore[untyped-decorator]
    "headcount",
    default_config={"model": None, "counts": None, "lines": None, "other_counts": False},
    assigns=[
        "token.tag",
        "token.pos",
        "token.lemma",
        "token.morph",
        "token.head",
        "token.dep",
        "token.is_sent_start",
        "doc.sents",
    ],
)
def make_component(
    nlp: Any,
    name: str,
    model: str | None,
    counts: str | None,
    lines: str | None,
    other_counts: bool,
) -> Component:
    from headcount_parser.formats.spacy_docs import noun_chunks

    if nlp.lang == "en":
        nlp.vocab.get_noun_chunks = noun_chunks
    return Component(nlp.lang, model, counts, lines, other_counts)
