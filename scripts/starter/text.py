"""Choosing the sentences that the teacher is to parse."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from benchmarks.treebanks import data_file, treebank
from headcount_common.files.passages import read_lines
from headcount_common.text.characters import index_spelling
from headcount_parser.formats.raw_text import RawText
from headcount_parser.formats.treebanks import read_treebank

SOURCES = {
    "oanc": 2_600_000,
    "wikinews": 2_200_000,
    "gutenberg": 1_100_000,
    "wikipedia-core": 1_000_000,
    "wikipedia-featured": 800_000,
    "openstax": 800_000,
    "state-of-the-union": 600_000,
    "wikipedia-simple": 600_000,
}
"""The words to take from each. The training treebanks' words come on top."""
_TRAINING = [("ewt-train", "conllu"), ("masc-train", "mrg")]
_HELD_OUT = [
    *((name, "conllu") for name in ("ewt-dev", "ewt-test", "gum-dev")),
    *((name, "mrg") for name in ("masc-dev", "masc-test")),
]
_LONGEST_SENTENCE, _SHARED_RUN = 70, 8
_PERSONAL = re.compile(r"\b(?:you|your|we|my|me)\b|\?", re.IGNORECASE)
_MOST_PERSONAL = 0.4
_WITHOUT_STOP, _WITHOUT_COMMAS = 0.06, 0.04


class HeldOut:
    """Holds a sentence that is a dev or test one, or shares a long run of words with one."""

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        plain = list(map(_plain, sentences))
        self._wholes = set(map("".join, plain))
        self._runs = set(chain.from_iterable(map(_runs, plain)))

    def __contains__(self, sentence: Sequence[str]) -> bool:
        plain = _plain(sentence)
        return "".join(plain) in self._wholes or not self._runs.isdisjoint(_runs(plain))


def _plain(sentence: Sequence[str]) -> list[str]:
    """Letter case and punctuation make no other sentence."""
    return re.findall(r"\w+", " ".join(sentence).lower())


def _runs(words: Sequence[str]) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(_SHARED_RUN)), strict=False)


def chosen_sentences(data: Path) -> list[list[str]]:
    """In a random order, so that any stretch of them has every genre."""
    chance, held_out = random.Random(1), HeldOut(_treebank_sentences(data, _HELD_OUT))
    chosen = [words for words in _treebank_sentences(data, _TRAINING) if words not in held_out]
    for source, wanted in SOURCES.items():
        paragraphs = [line for _, line in read_lines(data_file(data, f"text/{source}"))]
        for words in _sentences(_personal_first(paragraphs, wanted, chance)):
            if len(words) <= _LONGEST_SENTENCE and words not in held_out:
                chosen.append(_carelessly_punctuated(words, chance))
                if (wanted := wanted - len(chosen[-1])) <= 0:
                    break
    distinct = list({" ".join(map(index_spelling, words)): words for words in chosen}.values())
    chance.shuffle(distinct)
    return distinct


def _treebank_sentences(data: Path, names: Sequence[tuple[str, str]]) -> list[list[str]]:
    sentences, trees = read_treebank(*(treebank(data, *name) for name in names))
    found = [*(each.forms for each in sentences or ()), *(list(t.words) for t in trees or ())]
    return [words for words in found if words]


def _personal_first(paragraphs: list[str], wanted: int, chance: random.Random) -> list[str]:
    """Published text is short of questions and of `you` and `me`, which people's own is full of."""
    chance.shuffle(paragraphs)
    first, rest, room = [], [], _MOST_PERSONAL * wanted
    for paragraph in paragraphs:
        if room > 0 and _PERSONAL.search(paragraph):
            first.append(paragraph)
            room -= len(paragraph.split())
        else:
            rest.append(paragraph)
    return first + rest


def _sentences(paragraphs: Sequence[str]) -> Iterator[list[str]]:
    for paragraph in paragraphs:
        yield from (sentence.forms for sentence in RawText(paragraph))


def _carelessly_punctuated(words: list[str], chance: random.Random) -> list[str]:
    kept = words
    if chance.random() < _WITHOUT_COMMAS:
        kept = [word for word in kept if word != ","]
    if chance.random() < _WITHOUT_STOP and kept[-1:] == ["."]:
        kept = kept[:-1]
    return kept or words
