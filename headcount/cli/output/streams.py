"""Results go to standard output, and notes to standard error."""

import json
import math
import sys
from typing import Any


def emit(text: str) -> None:
    sys.stdout.write(text)


def as_line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False) + "\n"


def note(message: str) -> None:
    print(message, file=sys.stderr)


def figure(count: int, at_least: bool) -> str:
    return f"at least {count:,}" if at_least else f"{count:,}"


def rate(value: float) -> str:
    """Two decimals, or as many as show two digits."""
    return (
        f"{value:,.2f}"
        if abs(value) >= 0.1 or not value
        else f"{value:.{1 - math.floor(math.log10(abs(value)))}f}"
    )


def printable(text: str) -> str:
    """A word from the corpus must not be able to steer the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
