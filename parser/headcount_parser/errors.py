"""What can go wrong with a model or with the counts that it needs."""

from headcount_text.errors import HeadcountError


class ModelError(HeadcountError):
    """The file is no model, is damaged, or is of another kind or format version."""


class WrongCountsError(HeadcountError):
    """The counts are missing, are not the model's own, or lack an order that features need."""
