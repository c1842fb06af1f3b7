"""The truth that the service is tested against: a dictionary and a loop."""

import random
from collections import Counter

from headcount_service.read.tables.exporting import export_rows

WORDS = [
    "the",
    "The",
    "THE",
    "of",
    "*",
    "\\*",
    "é",
    "É",
    "ς",
    "Σ",
    "internationally",
    "international",
]
WORDS += [f"w{number}" for number in range(25)]


def zipfian_sentences(size, words=WORDS, seed=0):
    generator, weights = random.Random(seed), [1 / rank for rank in range(1, len(words) + 1)]
    return [
        " ".join(generator.choices(words, weights, k=generator.randint(1, 9))) for _ in range(size)
    ]


def count_ngrams(sentences, order=5):
    counts = Counter()
    for sentence in sentences:
        words = ["<S>", *sentence.split(" "), "</S>"]
        for n in range(1, order + 1):
            counts.update(zip(*(words[start:] for start in range(n)), strict=False))
    return counts


def fillers(counts, pattern, fold=str):
    """Every filler of the pattern with its count, in the documented order."""
    slots = [
        None
        if slot is None
        else {fold(word) for word in ([slot] if isinstance(slot, str) else slot)}
        for slot in pattern
    ]
    found = Counter()
    for ngram, count in counts.items():
        if len(ngram) == len(slots) and all(
            slot is None or fold(word) in slot for word, slot in zip(ngram, slots, strict=True)
        ):
            found[tuple(w for w, slot in zip(ngram, slots, strict=True) if slot is None)] += count
    return sorted(found.items(), key=lambda item: (-item[1], item[0]))


def count(counts, pattern, fold=str):
    return sum(count for _, count in fillers(counts, pattern, fold))


def listed(tops, query):
    """One query's fillers in an index's answer, in the form of `fillers`."""
    return [
        (tuple(tops.words[word] for word in tops.fill[row] if word >= 0), tops.counts[row])
        for row in range(tops.offsets[query], tops.offsets[query + 1])
    ]


def stored(folder):
    rows = (row.rstrip("\n").split("\t") for row in export_rows(folder))
    return {tuple(ngram.split(" ")): int(count) for ngram, count in rows}
