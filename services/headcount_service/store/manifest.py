"""The manifest: what an index holds, and how it was made."""

from pathlib import Path
from typing import Literal

import orjson
from pydantic import BaseModel, ValidationError

from headcount_service.errors import UnusableIndexError

FORMAT_VERSION = 1
MANIFEST_FILE = "manifest.json"


class Order(BaseModel):
    """The stored n-grams of one length."""

    total: int
    distinct: int
    min_count: int


class Conventions(BaseModel):
    """How a source spells its tokens, so that a parser can spell its queries to match."""

    case: Literal["kept", "lower"] = "kept"
    hyphens: Literal["split", "joined"] = "split"
    """`door - handle`, or `door-handle`."""
    contractions: Literal["treebank", "joined", "expanded"] = "treebank"
    """`do n't`, `don't`, or `do not`."""
    quotes: Literal["straight", "curly", "treebank"] = "straight"
    """The double quote as `"`, as `“` and `”`, or as two backticks and two apostrophes."""
    brackets: Literal["plain", "treebank"] = "plain"
    """`(`, or `-LRB-`."""


class Source(BaseModel):
    name: str
    format: str
    bytes: int
    conventions: Conventions


class Contents(BaseModel):
    """The part of the manifest that the data file holds too, so that an edit is noticed."""

    format_version: int = FORMAT_VERSION
    fingerprint: str
    orders: dict[int, Order]
    words: int
    lowercase: bool
    tokenizer: str | None
    """None where the input came already split into tokens."""
    conventions: Conventions
    sources: list[Source]


class Manifest(Contents):
    data_bytes: int
    checksums_sha256: str


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    try:
        fields = orjson.loads(path.read_bytes())
        if isinstance(fields, dict) and fields.get("format_version") != FORMAT_VERSION:
            raise UnusableIndexError(
                f"{folder} has index format version {fields.get('format_version')}, and this "
                f"Headcount reads version {FORMAT_VERSION}; upgrade Headcount"
            )
        return Manifest.model_validate(fields)
    except (FileNotFoundError, NotADirectoryError):
        raise UnusableIndexError(
            f"{folder} is not a finished index: it has no {MANIFEST_FILE}. "
            "Make one with `headcount build` or `headcount import`"
        ) from None
    except (orjson.JSONDecodeError, ValidationError):
        raise UnusableIndexError(f"{path} is damaged; restore or rebuild the index") from None
