"""Errors that a user can mend. The command prints them without a traceback."""


class HeadcountError(Exception):
    """Says what was found, what was expected, and the remedy."""


class InputError(HeadcountError):
    """A fault in a file: at one line, or with None in the file as a whole."""

    def __init__(self, source: object, line: int | None, cause: str) -> None:
        super().__init__(str(source), line, cause)

    def __str__(self) -> str:
        source, line, cause = self.args
        return f"{source}: {cause}" if line is None else f"{source}, line {line}: {cause}"
