"""Two texts, and their counts by brute force, against which the lab's trials check each answer."""

import random
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from headcount_common.files.passages import read_passages
from headcount_common.serving.settings import Limits
from headcount_common.text.tokenizer import tokenize_passage

CHARACTERS = 6_000_000
COMMON_WORDS = 1500


class Truth:
    """Counts of the common words' pairs at each gap, and of what follows each common word."""

    def __init__(self, text: str, words: list[str]) -> None:
        self.text, self.words = text, words
        number = {word: place for place, word in enumerate(words)}
        self.gaps = np.zeros((len(words), len(words), 4), np.int64)
        following = defaultdict(Counter)
        for line in text.split("\n")[:-1]:
            tokens = [*line.split(" "), "</S>"]
            for start, word in enumerate(tokens):
                if word in number:
                    following[word][tokens[start + 1]] += 1
                    for gap, last in enumerate(tokens[start + 1 : start + 5]):
                        if last in number:
                            self.gaps[number[word], number[last], gap] += 1
        self.top = {
            f"{word} *": sorted((([w], n) for w, n in after.items()), key=lambda f: (-f[1], f[0]))[
                :20
            ]
            for word, after in following.items()
        }
        cells = random.Random(1).sample(range(300 * 300 * 4), Limits().max_queries)
        first, second, gap = np.unravel_index(cells, (300, 300, 4))
        self.patterns = [
            f"{words[one]} {'* ' * between}{words[other]}"
            for one, other, between in zip(first, second, gap, strict=True)
        ]
        self.counts = self.gaps[first, second, gap]


def two_texts(path: Path) -> tuple[Truth, Truth]:
    """The same questions, with different answers."""
    passages = read_passages(path, size=CHARACTERS)
    texts = [tokenize_passage(next(passages).text) for _ in range(2)]
    old, new = (Counter(text.replace("\n", " ").split(" ")) for text in texts)
    words = [word for word, _ in (old & new).most_common() if word.isalpha()][:COMMON_WORDS]
    return Truth(texts[0], words), Truth(texts[1], words)
