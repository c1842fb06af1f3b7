"""A sentence with choices, such as `said that their|there|they're is no`, and its versions."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from headcount_service.patterns.failures import PatternError

Slot = str | list[str] | None
OPEN_PLACE = "qzqanywordqzq"
"""Stands for `*` until the text has been split. Any tokenizer takes it for one word."""
MOST_PLACES, MOST_VERSIONS = 64, 4096

# An apostrophe may be part of a word, as in `dog's|dogs'`.
_BEFORE, _AFTER = '"“‘([', '.,;:!?"”)]'
_CHOICE = re.compile(
    r"\\(?P<escaped>[*|\\(])"
    r"|\((?P<group>[^()|\n]*+\|[^()\n]*+)\)"
    r"|(?<![^\s\"'“‘(\[])(?P<star>\*)(?![^\s.,;:!?\"'”’)\]])"
    r"|(?<![^\s—–])(?![^\s(|—–]*+\([^()\n]*+\))"
    r"(?P<words>[^\s|\\—–]++(?:\|[^\s|\\—–]++)++)(?![^\s—–])"
)


class Version(NamedTuple):
    text: str | list[str]
    fill: list[str]
    """What was chosen in each place."""

    @property
    def size(self) -> int:
        return len(self.text if isinstance(self.text, str) else " ".join(self.text))


def versions_of(sentence: str | Sequence[Slot]) -> Iterator[Version]:
    """One for each way to choose among the alternatives. Raises PatternError."""
    slots = _slots_of(sentence) if isinstance(sentence, str) else sentence
    places = [place for place, slot in enumerate(slots) if not isinstance(slot, str)]
    choices = [
        [OPEN_PLACE] if (slot := slots[at]) is None else [*dict.fromkeys(slot)] for at in places
    ]
    if not places:
        raise PatternError(None, "it has no choice; write alternatives as their|there, or a *")
    if len(places) > MOST_PLACES:
        raise PatternError(None, f"it has choices in over {MOST_PLACES} places")
    if choices.count([OPEN_PLACE]) > 1:
        raise PatternError(None, "only one * can be filled at a time")
    if not 0 < math.prod(map(len, choices)) <= MOST_VERSIONS:
        raise PatternError(None, f"its alternatives must combine in 1 to {MOST_VERSIONS:,} ways")
    for fill in product(*choices):
        chosen = dict(zip(places, fill, strict=True))
        parts = [chosen.get(place, str(slot)) for place, slot in enumerate(slots)]
        tokens = [part for place, part in enumerate(parts) if part or place not in chosen]
        yield Version("".join(parts) if isinstance(sentence, str) else tokens, [*fill])


def _slots_of(sentence: str) -> list[Slot]:
    """The choices, and the text between them."""
    slots, done = list[Slot](), 0
    for found in _CHOICE.finditer(sentence):
        slots.append(sentence[done : found.start()])
        if found["words"]:
            slots += _without_punctuation(found["words"].split("|"))
        elif found["group"]:
            slots.append([choice.strip() for choice in found["group"].split("|")])
        else:
            slots.append(found["escaped"])
        done = found.end()
    return [*slots, sentence[done:]]


def _without_punctuation(words: list[str]) -> list[Slot]:
    """The full stop of `here|there.` ends the sentence, and those of `Mr.|Mrs.` do not."""
    before = after = ""
    if (bare := words[0].lstrip(_BEFORE)) and not any(w[0] in _BEFORE for w in words[1:]):
        before, words[0] = words[0].removesuffix(bare), bare
    if (bare := words[-1].rstrip(_AFTER)) and not any(w[-1] in _AFTER for w in words[:-1]):
        after, words[-1] = words[-1].removeprefix(bare), bare
    return [before, words, after]
