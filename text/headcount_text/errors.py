"""Errors that a user can mend. The command prints them without a traceback."""


class HeadcountError(Exception):
    """Says what was found, what was expected, and the remedy."""


class InputError(HeadcountError):
    """A fault at one line of a file."""

    def __init__(self, source: object, line: int, cause: str) -> None:
        super().__init__(str(source), line, cause)

    def __str__(self) -> str:
        return "{}, line {}: {}".format(*self.args)
