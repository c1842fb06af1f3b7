"""What a network of phrases says of sentences: their best trees, and the scores of given ones."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_client import Client
from headcount_common.kernels import kernel
from headcount_parser.arrays import Floats, Ints, offsets_of
from headcount_parser.decoding.spans import Spans, best_spans, span_number, spans_of
from headcount_parser.errors import ModelError
from headcount_parser.formats.batches import LONGEST_SENTENCE, in_batches, pieces_of
from headcount_parser.formats.tree import Phrase, Tree
from headcount_parser.learning.operators import matmul
from headcount_parser.learning.tokens import Tokens
from headcount_parser.network.classes import NO_PHRASE, chains_of
from headcount_parser.network.forward import Forward
from headcount_parser.network.onnx_layers import softmax
from headcount_parser.network.scorer import Pass, Scorer

_SPANS_AT_ONCE = 512
"""A span's hidden units take far more memory than its scores. So many fit the cache."""
_LIKELY_ENOUGH = 0.42
"""A bracket raises the expected F1 if its chance is over half of that F1."""
_UNLIKELY = 0.02
"""Rival labels may each be likely enough, but a chain of both needs a chance of its own."""
_HOPELESS = 3
"""No bracket is likely enough in a span whose every label scores so much less than none."""
_CHOICE = np.dtype([("gain", np.float32), ("best", np.int32)])
"""All zeros is no phrase."""


class _Chart(NamedTuple):
    sentence: int
    tags: list[str]
    of_spans: NDArray[Any]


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
    for sentence, tags, gains in _charts(network, tokens, passes, _over_no_phrase):
        for number, tree in enumerate(lists[scored[sentence]]):
            chains = chains_of(tree)
            spans = [span_number(start, end, len(tags)) for start, end in chains]
            chosen = [classes.get(labels, -1) for labels in chains.values()]
            totals[scored[sentence]][number] = gains[spans, chosen].sum()
    return totals


def _over_no_phrase(scores: Floats) -> Floats:
    """A last class, for labels that the network never saw together, scores as the least likely."""
    gains: Floats = np.column_stack([scores, scores.min(-1)]) - scores[:, NO_PHRASE, None]
    return gains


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
    weigh = partial(_expected_gains, has_label=has_label)
    for sentence, tags, choices in _charts(network, tokens, passes, weigh):
        spans = best_spans(choices["gain"], len(tags))
        chosen = choices["best"][spans[:, 0]].tolist()
        phrases = [
            (label, start, end)
            for (_, start, end), labels in zip(spans.tolist(), chosen, strict=True)
            for label in chains[labels]
        ]
        found[sentence] = Tree(forms[starts[sentence] : starts[sentence + 1]], tags, phrases)
    return [found[sentence] for sentence in range(len(found))]


def _expected_gains(scores: Floats, has_label: Floats) -> NDArray[Any]:
    """Each span's best class, and by how much its brackets are more than likely enough."""
    open_spans = _open_spans(scores)
    chances = softmax(scores[open_spans])
    expected = matmul(matmul(chances, has_label) - _LIKELY_ENOUGH, has_label.T)
    expected[chances < _UNLIKELY] = 0
    choices = np.zeros(len(scores), _CHOICE)
    choices["best"][open_spans] = best = expected.argmax(-1)
    choices["gain"][open_spans] = expected[np.arange(len(best)), best]
    return choices


@kernel
def _open_spans(scores: Floats) -> Ints:
    """Those that have a class of phrases that is not hopeless."""
    hopeful = np.zeros(len(scores), np.int64)
    for span, row in enumerate(scores):
        bar, above = np.float32(row[NO_PHRASE] - _HOPELESS), np.int32(0)
        for at in range(len(row)):
            above += np.int32(row[at] > bar)
        hopeful[span] = above - (row[NO_PHRASE] > bar)
    return np.flatnonzero(hopeful)


def _charts(
    network: Scorer,
    tokens: Tokens,
    passes: Iterable[Pass],
    summary: Callable[[Floats], NDArray[Any]],
) -> Iterator[_Chart]:
    """Shortest sentence first. `summary` gives what to keep of scores by [span, class]."""
    classes = network.classes
    output = "tree_tags" if classes.tree_tags else "tags"
    names = classes.tree_tags or [xpos for _, xpos in classes.tags]
    for numbers, at, forward in passes:
        tags = forward.word_scores(output).argmax(-1).tolist()
        spans = spans_of(tokens.lengths[numbers], at.shape[1])
        kept = np.concatenate([summary(scores) for scores in _span_scores(forward, spans)])
        by_sentence = np.split(kept, spans.offsets[1:-1])
        for number, best_tags, of_spans in zip(numbers.tolist(), tags, by_sentence, strict=True):
            of_words = best_tags[1 : tokens.lengths[number] + 1]
            yield _Chart(number, [names[tag] for tag in of_words], of_spans)


def _span_scores(forward: Forward, spans: Spans) -> Iterator[Floats]:
    for start in range(0, len(spans.firsts), _SPANS_AT_ONCE):
        some = slice(start, start + _SPANS_AT_ONCE)
        yield forward.span_scores(spans.firsts[some], spans.lasts[some])
