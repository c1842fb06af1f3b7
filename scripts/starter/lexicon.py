"""English plurals and verb forms from WordNet 3.0, for the starter's table of lemmas."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headcount_client import Client
from headcount_parser.formats.tags import Tag
from headcount_parser.network.lemmas import known_key
from headcount_parser.network.model import Network

WORDNET = Path("/usr/share/wordnet")
"""Where Debian's `wordnet-base` puts it."""
_TAGS: dict[tuple[str, str], list[Tag]] = {
    ("noun", "s"): [("NOUN", "NNS")],
    ("verb", "s"): [("VERB", "VBZ")],
    ("verb", "ing"): [("VERB", "VBG")],
    ("verb", "ed"): [("VERB", "VBD"), ("VERB", "VBN")],
}
_SHORTEST_PART = 3
_PLAIN_WORD = re.compile("[a-z]{2,}")


class _Inflection(NamedTuple):
    form: str
    ending: str
    """That of the regular form: `ed` for `sang`."""
    lemma: str


def with_wordnet(network: Network, client: Client, wordnet: Path = WORDNET) -> Network:
    """Adds inflected forms to the known words. The treebank's own lemmas stay."""
    entries = {}
    for part in ("noun", "verb"):
        for form, ending, lemma in _inflections(wordnet, part, client):
            entries |= {known_key(form, tag): lemma for tag in _TAGS[part, ending]}
    lemmas = network.classes.lemmas
    lemmas = replace(lemmas, known=dict(sorted((entries | lemmas.known).items())))
    return replace(network, classes=replace(network.classes, lemmas=lemmas))


def _inflections(wordnet: Path, part: str, client: Client) -> list[_Inflection]:
    """The irregular forms, and others that are in the counts. A form's likeliest lemma is last."""
    words, uses = {row[0] for row in _rows(wordnet / f"index.{part}")}, _uses(wordnet, part)
    irregular = {
        _Inflection(form, _ending(form, part), lemma)
        for form, *its_lemmas in _rows(wordnet / f"{part}.exc")
        for lemma in its_lemmas
        if lemma in words and lemma != form
    }
    endings = [ending for its_part, ending in _TAGS if its_part == part]
    regular = {_Inflection(_regular(word, end), end, word) for word in words for end in endings}
    # `physics` is a word itself, and seldom the plural of `physic`.
    guessed = [
        each
        for each in regular | _compounds(words, irregular)
        if uses[each.form] <= uses[each.lemma]
    ]
    # Most nouns have no plural in use, whereas any verb has all its forms.
    by_lemma = [part == "verb" and each in regular for each in guessed]
    counts = client.counts([[each.form] for each in guessed])
    counts = counts + np.where(by_lemma, client.counts([[each.lemma] for each in guessed]), 0)
    has_irregular = {(each.lemma, each.ending) for each in irregular}

    def likelihood(each: _Inflection) -> tuple[bool, int, bool, str]:
        # `tap` has `tapping`, which leaves `taping` to `tape`.
        is_usual = each in irregular or (each.lemma, each.ending) not in has_irregular
        return is_usual, uses[each.lemma], each in irregular, each.lemma

    return sorted(irregular.union(compress(guessed, counts)), key=likelihood)


def _compounds(words: set[str], irregular: set[_Inflection]) -> set[_Inflection]:
    """`schoolchildren`, by `children`."""
    by_lemma = defaultdict(list)
    for each in irregular:
        by_lemma[each.lemma].append(each)
    return {
        _Inflection(word[:cut] + each.form, each.ending, word)
        for word in words
        for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
        for each in by_lemma.get(word[cut:], ())
    }


def _regular(word: str, ending: str) -> str:
    if ending == "ing":
        return re.sub("(?<![eoy])e$", "", word) + ending
    if re.search("[^aeiou]y$", word):
        return f"{word[:-1]}ie{ending[-1]}"
    if ending == "ed":
        return word.removesuffix("e") + ending
    return word + ("es" if re.search("([sxz]|[cs]h)$", word) else "s")


def _ending(form: str, part: str) -> str:
    if part == "noun" or form.endswith("s"):
        return "s"
    return "ing" if form.endswith("ing") else "ed"


def _uses(wordnet: Path, part: str) -> Counter[str]:
    """How often each lemma occurs in the texts that WordNet's makers tagged with senses."""
    uses, number = Counter[str](), {"noun": "1", "verb": "2"}[part]
    for line in (wordnet / "cntlist.rev").read_text("ascii").splitlines():
        # abandon%2:31:00:: 5 3
        sense, _, count = line.split()
        lemma, place = sense.split("%")
        if place.startswith(number):
            uses[lemma] += int(count)
    return uses


def _rows(path: Path) -> Iterator[list[str]]:
    """Those that start with one plain word. The licence's lines start with numbers."""
    rows = map(str.split, path.read_text("ascii").splitlines())
    return (row for row in rows if _PLAIN_WORD.fullmatch(row[0]))
