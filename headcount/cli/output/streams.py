"""Results go to standard output, and notes to standard error."""

import json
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
