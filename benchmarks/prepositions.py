"""Prepositional phrases: accuracy, the kinds of error, and what counts of triples could add.

python -m benchmarks.prepositions --data FOLDER [--model MODEL] [--index INDEX]
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer

import headcount
from benchmarks.treebanks import treebank
from headcount_client import Client
from headcount_parser import Parser, Sentence, read_conllu

CONTRASTS = Path(__file__).with_name("contrasts.txt")
_CLASSES = {"VERB": "verb", "NOUN": "noun", "PROPN": "noun", "PRON": "noun", "NUM": "noun"}
_GAPS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (2, 0))


class Phrase(NamedTuple):
    """An `nmod` or `obl` word, other than a possessor. Words are numbered from 1."""

    gold: Sentence
    word: int
    preposition: int | None
    parsed_heads: list[int]

    @property
    def heads(self) -> tuple[int, int]:
        """The right one, and the parser's."""
        return self.gold.heads[self.word - 1], self.parsed_heads[self.word - 1]

    @property
    def error(self) -> str | None:
        if len(set(self.heads)) == 1:
            return None
        if not self.preposition:
            return "no preposition"
        if self.parsed_heads[self.preposition - 1] != self.word:
            return "wrong object"
        right, chosen = (_CLASSES.get(self.gold.tags[h - 1][0]) if h else None for h in self.heads)
        return f"{chosen} for {right}" if right and chosen else "other heads"

    def triples(self, head: int) -> list[list[str | None]]:
        first, middle, last = (
            self.gold.forms[at - 1] for at in (head, self.preposition, self.word)
        )
        return [[first, *[None] * a, middle, *[None] * b, last] for a, b in _GAPS]


def main(
    data: Annotated[Path, typer.Option(help="A folder with treebanks/.")],
    model: Annotated[Path | None, typer.Option(help="Default: the starter.")] = None,
    index: Annotated[Path | None, typer.Option(help="The model's index.")] = None,
) -> None:
    with headcount.load_parser(model, index) as parser:
        for name in ("ewt-dev", "gum-dev"):
            phrases = list(_phrases(parser, list(read_conllu(treebank(data, name)))))
            errors = Counter(filter(None, (phrase.error for phrase in phrases)))
            print(f"{name}: {1 - errors.total() / len(phrases):.2%} of {len(phrases):,} are right")
            print("  Errors:", ", ".join(f"{kind} {n}" for kind, n in errors.most_common()))
            if parser.client:
                _weigh_triples(phrases, parser.client)
        right = np.array(list(_contrasts(parser))).reshape(-1, 2)
    verbs, nouns = right.sum(axis=0)
    both = right.all(axis=1).sum()
    print(f"Of {len(right)} contrasts: {verbs} verbs, {nouns} nouns and {both} pairs are right")


def _phrases(parser: Parser, gold: list[Sentence]) -> Iterator[Phrase]:
    for sentence, parsed in zip(gold, parser.parse(map(Sentence.copy, gold)), strict=True):
        arcs = list(enumerate(zip(sentence.heads, sentence.labels, strict=True), 1))
        prepositions = {head: word for word, (head, label) in arcs if label == "case"}
        for word, (_, label) in arcs:
            if label.startswith(("nmod", "obl")) and label != "nmod:poss":
                yield Phrase(sentence, word, prepositions.get(word), parsed.heads)


def _weigh_triples(phrases: list[Phrase], client: Client) -> None:
    """Counts of head, preposition and object, for the right head and for the parser's."""
    wrong = [phrase for phrase in phrases if phrase.error and phrase.preposition]
    wrong = [phrase for phrase in wrong if all(phrase.heads)]
    queries = [query for each in wrong for head in each.heads for query in each.triples(head)]
    counts = client.counts(queries, ignore_case=True).reshape(len(wrong), 2, -1)
    right, chosen = counts.sum(axis=-1).T
    print(
        f"  Of {len(wrong)} errors with a preposition, the triples favour the right head in "
        f"{(right > chosen).sum()} and the wrong one in {(right < chosen).sum()}"
    )


def _contrasts(parser: Parser) -> Iterator[bool]:
    for line in CONTRASTS.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            marked = line.split()
            head, word = ([token[0] for token in marked].index(mark) for mark in "{[")
            parsed = parser.parse_tokens([token.strip("{}[]") for token in marked])
            yield parsed.heads[word] == head + 1


if __name__ == "__main__":
    typer.run(main)
