"""The function word that opens each word's phrase, going by universal tags alone.

That is `from` for `debt` in `from the national debt`, and `to` for `win` in `to not win`.
"""

import numpy as np

from headcount_parser.arrays import Ints
from headcount_parser.learning.features import Column, symbols

_OPENERS = ("ADP", "SCONJ", "PART", "CCONJ")
_JOINERS = ("-", "$", "'s", "'", '"', "not", "n't")
"""Words that neither open nor end a phrase, whatever their tags."""
# The tags of a phrase's head, and of what may stand between its opener and that head.
_PHRASES = (
    (
        ("NOUN", "PROPN", "PRON", "NUM", "ADJ", "SYM", "DET", "ADV"),
        ("DET", "ADJ", "NUM", "NOUN", "PROPN", "PRON", "ADV"),
    ),
    (("VERB", "AUX"), ("ADV", "AUX", "PRON", "DET", "ADJ", "NOUN", "PROPN")),
)


def find_leads(word: Column, pos: Column, nowhere: int) -> Ints:
    """For each position of a batch, that of its leading word, or `nowhere`."""
    joiner = np.isin(word, symbols(_JOINERS))
    opener = np.isin(pos, symbols(_OPENERS)) & ~joiner
    leads = np.full(len(pos), nowhere)
    for heads, inside in _PHRASES:
        stops = np.where(np.isin(pos, symbols(inside)) | joiner, 0, np.arange(len(pos)))
        before = np.roll(np.maximum.accumulate(stops), 1)
        found = np.isin(pos, symbols(heads)) & opener[before]
        leads[found] = before[found]
    return leads
