"""Results go to standard output, and notes to standard error."""

import json
import math
import sys
from collections.abc import Iterable
from itertools import islice
from typing import Any

from headcount_common.errors import HeadcountError

# More would bury the first.
MOST_NOTES = 10
_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str)


def emit(text: str) -> None:
    sys.stdout.write(text)


def as_line(value: Any) -> str:
    """JSON has no NaN or infinity, so null stands for them."""
    try:
        return _JSON.encode(value) + "\n"
    except ValueError:
        loose = json.dumps(value, default=str)
        return _JSON.encode(json.loads(loose, parse_constant=lambda _: None)) + "\n"


def note(message: str) -> None:
    print(message, file=sys.stderr)


def note_fallback(orders: list[int]) -> None:
    if orders:
        note(
            f"The corpus has too few n-grams of length {', '.join(map(str, orders))} to estimate "
            "Kneser-Ney's discounts, so those are 0.5, 1 and 1.5"
        )


def stop_for_failures(causes: Iterable[str], failed: int, rows: int) -> None:
    for cause in islice(causes, MOST_NOTES):
        note(printable(cause))
    if failed:
        more = "; --out or --json gives every cause" if failed > MOST_NOTES else ""
        raise HeadcountError(f"{failed:,} of {rows:,} row{'s' if rows > 1 else ''} failed{more}")


def figure(count: int, at_least: bool) -> str:
    return f"at least {count:,}" if at_least else f"{count:,}"


def rate(value: float) -> str:
    """Two decimals, or as many as show two digits."""
    if abs(value) >= 0.1 or not value:
        return f"{value:,.2f}"
    return f"{value:.{1 - math.floor(math.log10(abs(value)))}f}"


def printable(text: str) -> str:
    """A word from the corpus must not be able to steer the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
