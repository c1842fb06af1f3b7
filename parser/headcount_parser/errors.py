"""What can go wrong with a model, with the counts that it needs, or with a call."""

from headcount_common.errors import HeadcountError


class ModelError(HeadcountError):
    """The file is no model, is damaged, or is of another kind or format version."""


class WrongCountsError(HeadcountError):
    """The counts are missing, are not the model's own, or lack an order that features need."""


def refuse_text(words: object, call_for_text: str) -> None:
    """A string is a sequence too, and each of its letters would pass for a word."""
    if isinstance(words, str | bytes):
        raise TypeError(f"expected a list of words, not a string; for text, call {call_for_text}")
