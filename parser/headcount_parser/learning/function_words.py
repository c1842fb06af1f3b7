"""Function words and the words that they introduce, going by tags alone.

They are `from` and `debt` in `from the national debt`, and `to` and `win` in `to not win`.
"""

import numpy as np

from headcount_parser.arrays import Ints
from headcount_parser.learning.features import Column, symbol, symbols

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

# The same in the coarse forms of the Penn Treebank's tags.
_PREPOSITIONS, _OBJECTS = ("IN", "TO"), ("NN", "PR", "CD")
_BEFORE_OBJECTS = ("DT", "PD", "JJ", "RB", "PO", "$", "HY", "``")
_NEVER_AFTER_NOUNS = ("DT", "PD", "PR", "RB")


def find_leads(word: Column, pos: Column, nowhere: int) -> Ints:
    """With universal tags: for each position, that of its leading word, or `nowhere`."""
    joiner = np.isin(word, symbols(_JOINERS))
    opener = np.isin(pos, symbols(_OPENERS)) & ~joiner
    leads = np.full(len(pos), nowhere)
    for heads, inside in _PHRASES:
        stops = np.where(np.isin(pos, symbols(inside)) | joiner, 0, np.arange(len(pos)))
        before = np.roll(np.maximum.accumulate(stops), 1)
        found = np.isin(pos, symbols(heads)) & opener[before]
        leads[found] = before[found]
    return leads


def find_objects(pos: Column, nowhere: int) -> Ints:
    """With Penn tags: for each preposition, the position of its object; elsewhere `nowhere`.

    That is the last noun of the words after it or, if they have none, the verb that follows them.
    """
    position, objects = np.arange(len(pos)), np.full(len(pos), nowhere)
    is_noun = np.isin(pos, symbols(_OBJECTS))
    opens_another = np.roll(is_noun, 1) & np.isin(pos, symbols(_NEVER_AFTER_NOUNS))
    stops = np.flatnonzero(~(is_noun | np.isin(pos, symbols(_BEFORE_OBJECTS))) | opens_another)
    prepositions = np.flatnonzero(np.isin(pos, symbols(_PREPOSITIONS)))
    stop = stops[np.searchsorted(stops, prepositions, "right")]
    noun = np.maximum.accumulate(np.where(is_noun, position, 0))[stop]
    verb = np.where(pos[stop] == symbol("VB"), stop, nowhere)
    objects[prepositions] = np.where(noun > prepositions, noun, verb)
    return objects
