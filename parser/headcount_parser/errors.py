"""What can go wrong with a model, with the counts that it needs, or with a call."""

from headcount_common.errors import HeadcountError


class ModelError(HeadcountError):
    """The file is no model, is damaged, or is of another kind or format version."""


class WrongCountsError(HeadcountError):
    """The counts are missing, are not the model's own, or lack an order that features need."""


class ArgumentError(HeadcountError, TypeError):
    """A call was given something other than the text, words or tags that it takes."""
