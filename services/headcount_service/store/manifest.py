"""The manifest: what an index holds, and how it was made."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, Self

import orjson
from pydantic import BaseModel, Field, ValidationError, model_validator

from headcount_service.errors import UnusableIndexError
from headcount_service.store.exactness import Exact

FORMAT_VERSION = 2
MANIFEST_FILE = "manifest.json"


class Order(BaseModel):
    """The stored n-grams of one length."""

    total: int
    distinct: int
    min_count: int = Field(description="No stored n-gram is rarer.")
    exact: Exact = Field(Exact.NONE, description="Which answers are exact, and not lower bounds.")


class Conventions(BaseModel):
    """How a source spells its tokens, so that a parser can spell its queries to match."""

    case: Literal["kept", "lower"] = "kept"
    hyphens: Literal["split", "joined"] = "split"
    """`door - handle`, or `door-handle`."""
    contractions: Literal["treebank", "joined", "expanded", "web1t"] = "treebank"
    """`do n't`, `don't`, or `do not`. Web 1T has `do not`, but `I 'm` as the treebanks do."""
    quotes: Literal["straight", "curly", "treebank"] = "straight"
    """The double quote as `"`, as `“` and `”`, or as two backticks and two apostrophes."""
    brackets: Literal["plain", "treebank"] = "plain"
    """`(`, or `-LRB-`."""


class Reading(BaseModel):
    """The options with which a source's text was read, for reading more of it."""

    tokenized: bool = False
    lines: str | None = None
    fields: tuple[str, ...] = ()
    id_field: str | None = None
    meta: tuple[str, ...] = ()
    split_by: str | None = None


class Source(BaseModel):
    name: str
    format: str
    bytes: int
    conventions: Conventions
    years: tuple[int, int] | None = None
    """The first and last year that were summed, if not all."""
    part: str | None = None
    """The value by which its documents were chosen, if not all. Empty for those with none."""
    digest: str | None = None
    """Of all the words that were read from it. Releases up to 0.2.0 did not record it."""
    file_digests: dict[str, int] = {}
    """The same for each of its largest files, with that file's number of tokens."""
    reading: Reading | None = None
    """None for counts, and up to release 0.2.0."""


class KeptText(BaseModel):
    tokens: int = Field(description="With the sentence marks.")
    sentences: int
    fields: list[str] = Field([], description="The names of its documents' fields.")
    layers: dict[str, list[str]] = Field(
        {}, description="For each, where its values came from: `input`, or a parser's model."
    )


class Contents(BaseModel):
    """The part of the manifest that the data file holds too, so that an edit is noticed."""

    format_version: int = FORMAT_VERSION
    fingerprint: str
    orders: dict[int, Order]
    words: int
    lowercase: bool
    turkic: bool = False
    """Whether case folds as in Turkish: I to ı, and İ to i."""
    tokenizer: str | None
    """None where the input came already split into tokens."""
    conventions: Conventions
    sources: list[Source]
    text: KeptText | None = None
    text_digest: str | None = None
    """Its sentences' share of the fingerprint, which releases up to 0.2.0 did not record."""
    arcs: bool = False
    """Whether the trigrams are a head, a relation and its dependent, and no running text."""
    smoothed: int | None = None
    """The order up to which it gives Kneser-Ney. Releases up to 0.2.0 stored nothing for that."""

    @property
    def source_names(self) -> list[str]:
        return [source.name for source in self.sources]

    @property
    def answered_orders(self) -> dict[int, Order]:
        """As queries find them: kept text makes up for a cut-off."""
        whole = {"min_count": 1, "exact": Exact.ALL} if self.text else {}
        return {length: order.model_copy(update=whole) for length, order in self.orders.items()}

    @model_validator(mode="after")
    def _infer_exactness(self) -> Self:
        """Release 0.1.0 did not record it."""
        for length, order in self.orders.items():
            if "exact" not in order.model_fields_set:
                order.exact = _inferred_exactness(self, length)
                if order.total < order.distinct * order.min_count:
                    order.min_count = 1
        return self

    @model_validator(mode="after")
    def _infer_arcs(self) -> Self:
        """Release 0.2.0 did not record it."""
        if "arcs" not in self.model_fields_set:
            self.arcs = _shows_arcs(self)
        return self


class Manifest(Contents):
    data_bytes: int
    """As it was written. A compacted copy may be smaller."""
    made: str = ""
    """When it was, in UTC. Releases up to 0.2.0 did not record that, so there it is this file's."""
    checksums_sha256: str | None = None
    """Of format 1's file of checksums."""


def _inferred_exactness(contents: Contents, length: int) -> Exact:
    """The most that holds for every history that could have left this manifest."""
    formats = {source.format for source in contents.sources}
    if "coca" in formats or ("text" in formats and not contents.tokenizer):
        return Exact.NONE
    if contents.orders[length].min_count == 1:
        is_text = formats <= {"text", "tokenized"}
        return Exact.NONE if is_text and _lacks_a_part(contents.orders, length) else Exact.ALL
    folded_late = contents.lowercase and any(
        source.conventions.case == "kept" or source.format in ("web1t", "books")
        for source in contents.sources
    )
    return Exact.NONE if folded_late or len(contents.sources) > 1 else Exact.FOUND


def _lacks_a_part(orders: dict[int, Order], length: int) -> bool:
    """Whether the totals show a merge with an index whose n-grams were all shorter than this.

    From order n to the next, a text's total falls by its number of sentences with n tokens or more.
    That number never rises with n, and with its two marks every sentence has three tokens.
    """
    falls = {
        n: orders[n].total - orders[n + 1].total
        for n in orders
        if n + 1 in orders and orders[n].min_count == orders[n + 1].min_count == 1
    }
    if length > 1 and {1, 2} <= falls.keys() and falls[1] > falls[2]:
        return True
    return any(falls[n] > falls[n - 1] for n in range(2, length) if {n - 1, n} <= falls.keys())


def _shows_arcs(contents: Contents) -> bool:
    """Whether the totals are such as no running text could have left.

    Text has one bigram fewer than words for each sentence, and one trigram fewer again.
    An arc is counted as one trigram and two bigrams.
    """
    orders = contents.orders
    is_tokenized = all(source.format == "tokenized" for source in contents.sources)
    if contents.format_version == 1 or not is_tokenized or set(orders) not in ({1, 2}, {1, 2, 3}):
        return False
    words, pairs = orders[1], orders[2]
    if 3 in orders and all(order.exact is Exact.ALL for order in orders.values()):
        return words.total - pairs.total != pairs.total - orders[3].total
    has_each_pairs_words = words.exact is Exact.ALL or (
        words.exact is Exact.FOUND and words.min_count <= pairs.min_count
    )
    return has_each_pairs_words and pairs.total >= words.total > 0


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST_FILE
    try:
        fields = orjson.loads(path.read_bytes())
        if isinstance(fields, dict) and fields.get("format_version") not in (1, FORMAT_VERSION):
            raise UnusableIndexError(
                f"{folder} has index format version {fields.get('format_version')}, and this "
                f"Headcount reads those up to version {FORMAT_VERSION}; upgrade Headcount"
            )
        manifest = Manifest.model_validate(fields)
        manifest.made = manifest.made or written_time(path.stat().st_mtime)
        return manifest
    except (FileNotFoundError, NotADirectoryError):
        raise UnusableIndexError(_why_no_index(folder)) from None
    except (orjson.JSONDecodeError, ValidationError):
        raise UnusableIndexError(f"{path} is damaged; restore or rebuild the index") from None


def written_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


def _why_no_index(folder: Path) -> str:
    if inside := sorted(folder.glob(f"[!.]*/{MANIFEST_FILE}")):
        return f"{folder} is a library; name one of its indexes, such as {inside[0].parent}"
    return (
        f"{folder} is not a finished index: it has no {MANIFEST_FILE}. "
        "Make one with `headcount build` or `headcount import`"
    )
