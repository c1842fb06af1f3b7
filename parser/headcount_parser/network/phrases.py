"""What a network of phrases says of sentences: their best trees, and the scores of given ones."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from headcount_client import Client
from headcount_parser.arrays import Floats, Ints, offsets_of
from headcount_parser.decoding.spans import Spans, best_spans, span_number, spans_of
from headcount_parser.errors import ModelError
from headcount_parser.formats.batches import LONGEST_SENTENCE, in_batches, pieces_of
from headcount_parser.formats.tree import Phrase, Tree
from headcount_parser.learning.operators import matmul
from headcount_parser.learning.tokens import Tokens
from headcount_parser.network.classes import NO_PHRASE, chains_of
from headcount_parser.network.forward import Forward
from headcount_parser.network.scorer import Pass, Scorer

_SPANS_AT_ONCE = 512
"""A span's hidden units take far more memory than its scores. So many fit the cache."""
_LIKELY_ENOUGH = 0.42
"""A bracket raises the expected F1 if its chance is over half of that F1."""
_HOPELESS = 3
"""No bracket is likely enough in a span whose every label scores so much less than none."""


class _Chart(NamedTuple):
    sentence: int
    tags: list[str]
    scores: Floats
    """[span, class]"""


def check_phrases(network: Scorer) -> None:
    if not network.classes.phrases:
        raise ModelError("this network was trained on dependencies, not on phrases")


def best_trees(
    network: Scorer, batch: Sequence[Sequence[str]], client: Client | None
) -> Iterator[Tree]:
    """The pieces of a long sentence lie side by side under the root."""
    pieces = [[words[piece] for piece in pieces_of(words)] for words in batch]
    runs = in_batches(chain.from_iterable(pieces), len, network.words_at_once)
    trees = chain.from_iterable(_whole_trees(network, run, client) for run in runs)
    for words, its_pieces in zip(batch, pieces, strict=True):
        tags, phrases = list[str](), list[Phrase]()
        for tree in islice(trees, len(its_pieces)):
            phrases += [(label, len(tags) + i, len(tags) + j) for label, i, j in tree.phrases]
            tags += tree.tags
        yield Tree(words, tags, phrases)


def tree_scores(
    network: Scorer, lists: Sequence[Sequence[Tree]], client: Client | None
) -> list[Floats]:
    """Each tree's log-probability, up to a constant for its list. All 0 in too long a sentence."""
    classes = {labels: number for number, labels in enumerate(network.classes.phrases)}
    totals: list[Floats] = [np.zeros(len(trees), np.float32) for trees in lists]
    scored = [at for at, trees in enumerate(lists) if 0 < len(trees[0].words) <= LONGEST_SENTENCE]
    if not scored:
        return totals
    tokens = Tokens([lists[at][0].words for at in scored])
    passes = network.passes(tokens, network.count(tokens, client))
    for sentence, tags, scores in _charts(network, tokens, passes):
        # Labels that the network never saw together score as its least likely ones.
        gains = np.column_stack([scores, scores.min(-1)]) - scores[:, NO_PHRASE, None]
        for number, tree in enumerate(lists[scored[sentence]]):
            chains = chains_of(tree)
            spans = [span_number(start, end, len(tags)) for start, end in chains]
            chosen = [classes.get(labels, -1) for labels in chains.values()]
            totals[scored[sentence]][number] = gains[spans, chosen].sum()
    return totals


def _whole_trees(
    network: Scorer, sentences: Sequence[Sequence[str]], client: Client | None
) -> list[Tree]:
    tokens = Tokens(sentences)
    return trees_of(network, tokens, network.passes(tokens, network.count(tokens, client)))


def trees_of(network: Scorer, tokens: Tokens, passes: Iterable[Pass]) -> list[Tree]:
    forms, starts = tokens.forms, offsets_of(tokens.lengths).tolist()
    found, chains = {}, network.classes.phrases
    names = sorted({label for labels in chains for label in labels})
    has_label = np.array([[name in labels for name in names] for labels in chains], np.float32)
    for sentence, tags, scores in _charts(network, tokens, passes):
        gains, best = _expected_gains(scores, has_label)
        spans = best_spans(gains, len(tags))
        chosen = best[spans[:, 0]].tolist()
        phrases = [
            (label, start, end)
            for (_, start, end), labels in zip(spans.tolist(), chosen, strict=True)
            for label in chains[labels]
        ]
        found[sentence] = Tree(forms[starts[sentence] : starts[sentence + 1]], tags, phrases)
    return [found[sentence] for sentence in range(len(found))]


def _expected_gains(scores: Floats, has_label: Floats) -> tuple[Floats, Ints]:
    """Each span's best class, and by how much its brackets are more than likely enough."""
    open_spans = np.flatnonzero(
        scores[:, NO_PHRASE + 1 :].max(-1) > scores[:, NO_PHRASE] - _HOPELESS
    )
    odds = np.exp(scores[open_spans] - scores[open_spans].max(-1, keepdims=True))
    label_chances = matmul(odds / odds.sum(-1, keepdims=True), has_label)
    expected = matmul(label_chances - _LIKELY_ENOUGH, has_label.T)
    gains, best = np.zeros(len(scores), np.float32), np.full(len(scores), NO_PHRASE)
    gains[open_spans], best[open_spans] = expected.max(-1), expected.argmax(-1)
    return gains, best


def _charts(network: Scorer, tokens: Tokens, passes: Iterable[Pass]) -> Iterator[_Chart]:
    """Shortest sentence first."""
    classes = network.classes
    output = "tree_tags" if classes.tree_tags else "tags"
    names = classes.tree_tags or [xpos for _, xpos in classes.tags]
    for numbers, at, forward in passes:
        tags = forward.word_scores(output).argmax(-1).tolist()
        spans = spans_of(tokens.lengths[numbers], at.shape[1])
        scores = np.split(_span_scores(network, forward, spans), spans.offsets[1:-1])
        for number, best_tags, of_spans in zip(numbers.tolist(), tags, scores, strict=True):
            of_words = best_tags[1 : tokens.lengths[number] + 1]
            yield _Chart(number, [names[tag] for tag in of_words], of_spans)


def _span_scores(network: Scorer, forward: Forward, spans: Spans) -> Floats:
    scores = np.empty((len(spans.firsts), network.sizes.phrases), np.float32)
    for start in range(0, len(scores), _SPANS_AT_ONCE):
        some = slice(start, start + _SPANS_AT_ONCE)
        scores[some] = forward.span_scores(spans.firsts[some], spans.lasts[some])
    return scores
