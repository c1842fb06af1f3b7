"""The truth that scores are tested against: both models, straight from their formulas."""

import math
from collections import Counter, defaultdict

from tests.service.brute_force import count_ngrams


class KneserNey:
    def __init__(self, sentences, order):
        self.order, counts = order, count_ngrams(sentences, order)
        self.words = {ngram[0] for ngram in counts} - {"<S>"} | {"<UNK>"}
        before = Counter(ngram[1:] for ngram in counts)
        self.following = defaultdict(dict)
        seen = defaultdict(Counter)
        for ngram, count in counts.items():
            if ngram != ("<S>",):
                weight = count if len(ngram) == order or ngram[0] == "<S>" else before[ngram]
                self.following[ngram[:-1]][ngram[-1]] = weight
                seen[len(ngram)][weight] += 1
        self.discounts = {n: _discounts(seen[n]) for n in range(1, order + 1)}

    def chance(self, context, word):
        following, discounts = self.following.get(context), self.discounts[len(context) + 1]
        shorter = self.chance(context[1:], word) if context else 1 / len(self.words)
        if not following:
            return shorter
        left_over = sum(discounts[min(weight, 3)] for weight in following.values())
        weight = following.get(word, 0)
        return (weight - discounts[min(weight, 3)] + left_over * shorter) / sum(following.values())

    def entries(self, tokens):
        """The log10 score and the length for each token, and for the end."""
        known = [token if token in self.words else "<UNK>" for token in tokens]
        for *context, word in _ngrams(known, self.order):
            found = (
                n for n in range(len(context)) if word in self.following.get(tuple(context[n:]), ())
            )
            yield (
                math.log10(self.chance(tuple(context), word)),
                len(context) + 1 - next(found, len(context)),
            )


def _discounts(seen):
    if seen[1] and seen[2] and seen[3]:
        ratio = seen[1] / (seen[1] + 2 * seen[2])
        amounts = [k - (k + 1) * ratio * seen[k + 1] / seen[k] for k in (1, 2, 3)]
        if min(amounts) > 0:
            return [0, *amounts]
    return [0, 0.5, 1, 1.5]


class StupidBackoff:
    def __init__(self, counts, order):
        self.order, self.counts = order, dict(counts)
        self.words = {ngram[0] for ngram in counts if len(ngram) == 1} - {"<S>"}
        self.counts[()] = sum(counts[word,] for word in self.words)

    def entries(self, tokens):
        for ngram in _ngrams(tokens, self.order):
            lacking = next(n for n in range(len(ngram) + 1) if ngram[n:] in self.counts)
            found = ngram[lacking:]
            ratio = self.counts[found] / self.counts[found[:-1]] if found else 1 / self.counts[()]
            yield math.log10(0.4**lacking * ratio), max(len(found), 1)


def _ngrams(tokens, order):
    marked = ["<S>", *tokens, "</S>"]
    return [tuple(marked[max(0, end - order) : end]) for end in range(2, len(marked) + 1)]


def total(model, tokens):
    return sum(log10 for log10, _ in model.entries(tokens))
