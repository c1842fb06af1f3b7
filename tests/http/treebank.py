"""A small invented treebank with fields, and what a pattern matches in it, by brute force."""

import random
from typing import NamedTuple

from headcount.annotator import ParsingAnnotator
from headcount_service.indexing import BuildSettings, build_index


class Token(NamedTuple):
    word: str
    lemma: str
    upos: str
    head: int
    deprel: str


class Sentence(NamedTuple):
    genre: str
    year: int
    tokens: list[Token]

    @property
    def words(self):
        return [token.word for token in self.tokens]


_VERBS = [("raise", "raise"), ("raised", "raise"), ("raises", "raise"), ("lost", "lose")]
_NOUNS = [("money", "money"), ("fund", "fund"), ("funds", "fund"), ("C++", "C++"), ("*", "*")]
_random = random.Random(3)


def _tokens():
    subject = _random.choice(["They", "they", "We", "Banks"])
    adjectives = _random.sample(["new", "old", "big"], _random.randrange(3))
    noun = 3 + len(adjectives)
    return [
        Token(subject, subject.lower(), "PRON", 2, "nsubj"),
        Token(*_random.choice(_VERBS), "VERB", 0, "root"),
        *(Token(word, word, "ADJ", noun, "amod") for word in adjectives),
        Token(*_random.choice(_NOUNS), "NOUN", 2, "obj"),
        Token(*[_random.choice(".!")] * 2, "PUNCT", 2, "punct"),
    ]


SENTENCES = [
    Sentence(genre, year, _tokens())
    for genre in ("news", "blog", "<b>law</b>")
    for year in (1975, 1984, 1991, 1996)
    for _ in range(_random.randint(20, 40))
]


def build_treebank(folder):
    lines = []
    for number, (genre, year, tokens) in enumerate(SENTENCES):
        lines += [f"# newdoc id = d{number}", f"# genre = {genre}", f"# year = {year}"]
        for place, (word, lemma, upos, head, deprel) in enumerate(tokens, 1):
            lines.append(f"{place}\t{word}\t{lemma}\t{upos}\t_\t_\t{head}\t{deprel}\t_\t_")
        lines.append("")
    (source := folder / "bank.conllu").write_text("\n".join(lines) + "\n")
    annotator = ParsingAnnotator.of(None, None, None)
    settings = BuildSettings(keep_text=True, annotator=annotator, order=3)
    build_index([source], folder / "bank", settings)
    return folder / "bank"


def word_total(sentences):
    return sum(any(map(str.isalnum, word)) for sentence in sentences for word in sentence.words)
