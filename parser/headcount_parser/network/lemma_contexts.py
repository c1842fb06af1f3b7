"""Words whose lemma depends on their place in the tree: `'s` is `have` in `he's taken a job`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from headcount_common.text.characters import index_spelling
from headcount_parser.formats.conllu import Annotation, Sentence
from headcount_parser.formats.tags import ROOT, coarse_tag
from headcount_parser.learning.tokens import Tokens

Contexts = dict[str, dict[str, str]]
"""For each word that has several lemmas, the lemma in each context that settles it."""

_OBJECT = "obj"
_LEAST_USES = 3
_LEAST_SHARE = 0.9


def learn_contexts(sentences: Sequence[Sentence]) -> Contexts:
    uses: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        parse = Annotation(sentence.tags, sentence.heads, sentence.labels)
        for word, (form, lemma) in enumerate(zip(sentence.forms, sentence.lemmas, strict=True)):
            for context in _contexts(parse, word) if lemma != "_" else ():
                uses[index_spelling(form), coarse_tag(parse.tags[word]), context][lemma] += 1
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
    is_ambiguous = np.array(list(map(bool, tables)), bool)
    for word in np.flatnonzero(is_ambiguous[tokens.type_of[tokens.words]]).tolist():
        position = tokens.words[word]
        start = word + 1 - int(tokens.place[position])
        span = slice(start, start + tokens.lengths[tokens.sentence[position]])
        sentence = Annotation(parse.tags[span], parse.heads[span], parse.labels[span])
        table = tables[tokens.type_of[position]]
        if lemmas := [table[each] for each in _contexts(sentence, word - start) if each in table]:
            yield word, lemmas[0]


def _contexts(sentence: Annotation, word: int) -> tuple[str, str]:
    """The word's coarse tag and the tags of its partner, with one of two more facts.

    Whether its head has an object comes first. Its own relation is less sure, being about as hard
    to tell as its lemma, and its own fine tag is left out for that reason.
    """
    tags, heads, labels = sentence.tags, sentence.heads, sentence.labels
    kind, partner = coarse_tag(tags[word]), (ROOT, ROOT)
    if head := heads[word]:
        # The partner is the head, or a nearer word of the same kind: `have` in `I'd have left`.
        between = range(word, head - 1, 1 if head > word else -1)[1:]
        siblings = (at for at in between if heads[at] == head and coarse_tag(tags[at]) == kind)
        partner = tags[next(siblings, head - 1)]
    has_object = (head, _OBJECT) in zip(heads, labels, strict=True)
    both = "\t".join((kind, *partner))
    return f"{both}\t{has_object}", f"{both}\t{labels[word]}"
