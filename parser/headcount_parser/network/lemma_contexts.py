"""Words whose lemma depends on their place in the tree: `'s` is `have` in `he's taken a job`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from headcount_common.text.characters import index_spelling
from headcount_parser.formats.conllu import Annotation, Sentence
from headcount_parser.formats.tags import ROOT, coarse_tag, fine_tag
from headcount_parser.learning.tokens import Tokens

Contexts = dict[str, dict[str, str]]
"""For each word that has several lemmas, the lemma in each context that settles it."""

_LEAST_USES = 3
_LEAST_SHARE = 0.9


def learn_contexts(sentences: Sequence[Sentence]) -> Contexts:
    uses: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        parse = Annotation(sentence.tags, sentence.heads, sentence.labels)
        for word, (form, lemma) in enumerate(zip(sentence.forms, sentence.lemmas, strict=True)):
            if lemma != "_":
                kind, context = coarse_tag(parse.tags[word]), _context(parse, word, word + 1)
                uses[index_spelling(form), kind, context][lemma] += 1
    settled: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for (form, kind, context), lemmas in uses.items():
        [(lemma, count)] = lemmas.most_common(1)
        if count >= max(_LEAST_USES, _LEAST_SHARE * lemmas.total()):
            settled[form, kind][context] = lemma
    contexts: Contexts = {}
    for (form, _), lemma_in in settled.items():
        if len({lemma.lower() for lemma in lemma_in.values()}) > 1:
            contexts.setdefault(form, {}).update(lemma_in)
    return contexts


def settled_by_context(
    contexts: Contexts, tokens: Tokens, parse: Annotation
) -> Iterator[tuple[int, str]]:
    """Some of a batch's words, by their numbers, with their lemmas."""
    tables = [contexts.get(index_spelling(form), {}) for form in tokens.types]
    types, places = tokens.type_of[tokens.words], tokens.place[tokens.words]
    is_ambiguous = np.array(list(map(bool, tables)), bool)
    for word in np.flatnonzero(is_ambiguous[types]).tolist():
        if lemma := tables[types[word]].get(_context(parse, word, int(places[word]))):
            yield word, lemma


def _context(parse: Annotation, word: int, place: int) -> str:
    """The word's coarse tag, its relation, and the fine tag of the word that it goes with.

    That is its head, unless another of its own kind stands between them: the `'d` of
    `she'd have left` goes with `have`. Its own fine tag is left out, being as hard as its lemma.
    """
    tags, heads = parse.tags, parse.heads
    kind, partner = coarse_tag(tags[word]), ROOT
    if heads[word]:
        head = word + heads[word] - place
        step = 1 if head > word else -1
        siblings = (at for at in range(word + step, head, step) if heads[at] == heads[word])
        nearest = next((at for at in siblings if coarse_tag(tags[at]) == kind), head)
        partner = fine_tag(tags[nearest])
    return f"{kind}\t{parse.labels[word]}\t{partner}"
