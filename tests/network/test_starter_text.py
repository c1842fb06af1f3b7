"""Keeping the dev and test sentences out of the starter's silver text."""

import pytest

from scripts.starter.text import HeldOut

LONG = "The miller sold his two old boats to a man from the town ."


@pytest.mark.parametrize(
    ("sentence", "is_held"),
    [
        (LONG, True),
        (f"They say that {LONG.lower()}", True),
        ("Her son , too , sold his two old boats to a man .", True),
        ("Her son sold his two old boats to a woman .", False),
        ("DON'T row", True),
        ("Do n't row here !", False),
    ],
)
def test_a_sentence_is_held_out_if_it_is_one_or_shares_eight_words(sentence, is_held):
    held_out = HeldOut([LONG.split(), ["Do", "n't", "row", "!"]])
    assert (sentence.split() in held_out) == is_held
