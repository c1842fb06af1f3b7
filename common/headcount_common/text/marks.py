"""What `sentences.py` writes among the tokens, for a later step to settle.

Marks are control characters that count as white space, so no chunk holds one.
"""

WORD_JOINT = "\x1f"
"""Stands between the words of one token, where a space stands between tokens."""
ENDS = "\x1c"
ENDS_UNLESS_LOWER_CASE = "\x1d"
ENDS_BEFORE_OPENER = "\x1e"
PERIOD_UNLESS_NUMBER = "\x0b"
AFTER_NOTES = "\x0c"
"""Stands before a mark that belongs after the bracketed notes which follow it."""
MAY_BE_LABEL = "\r"
"""Stands before a chunk such as `2.)`, which may number an item of a list."""

SURE_ENDS = ENDS + ENDS_UNLESS_LOWER_CASE
ALL_ENDS = SURE_ENDS + ENDS_BEFORE_OPENER
