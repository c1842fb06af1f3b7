"""`nlp.add_pipe("headcount")`, which spaCy finds by the package's entry point.

spaCy imports this module for every pipeline, so the parser is imported only when it is added.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from spacy.language import Language
from spacy.util import minibatch

from headcount_parser.formats.noun_chunks import ChunksByLabels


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
        from headcount.parsers import load_parser
        from headcount_common.corpora import CorpusSettings

        self._settings = CorpusSettings.checked(lines=lines, language=language)
        self.parser = load_parser(model, counts, other_counts=other_counts)

    def __call__(self, doc: Any) -> Any:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Any], *, batch_size: int = 256) -> Iterator[Any]:
        from headcount_parser.formats.spacy_docs import fill_doc, sentences_of_doc

        for batch in minibatch(docs, batch_size):
            split = [sentences_of_doc(doc, self._settings) for doc in batch]
            parsed = self.parser.parse(each.sentence for each in chain.from_iterable(split))
            for doc, own in zip(batch, split, strict=True):
                fill_doc(doc, [each.places for each in own], list(islice(parsed, len(own))))
                # The Doc may be older than this component, or have another pipeline's vocabulary.
                doc.noun_chunks_iterator = with_ud_chunks(doc.vocab).get_noun_chunks
                yield doc


def with_ud_chunks(vocab: Any) -> Any:
    """The same vocabulary. If it is English, its later Docs are chunked by their own labels."""
    if vocab.lang == "en" and not isinstance(vocab.get_noun_chunks, ChunksByLabels):
        vocab.get_noun_chunks = ChunksByLabels(vocab.get_noun_chunks)
    return vocab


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
    with_ud_chunks(nlp.vocab)
    return Component(nlp.lang, model, counts, lines, other_counts)
