"""What a server says of an index."""

from dataclasses import dataclass, fields
from typing import Any, Self

_UNSAID: dict[str, Any] = {"made": "", "bytes": 0, "sources": ()}
"""By the server of an older release."""


@dataclass(frozen=True)
class Order:
    """The stored n-grams of one length. None has a count under `min_count`."""

    total: int
    distinct: int
    min_count: int
    exact: str
    """Which answers are exact: "all", only the counts of single n-grams "found", or "none"."""


@dataclass(frozen=True)
class Conventions:
    """How the index spells its tokens."""

    case: str = "kept"
    hyphens: str = "split"
    contractions: str = "treebank"
    quotes: str = "straight"
    brackets: str = "plain"


@dataclass(frozen=True)
class IndexInfo:
    name: str
    fingerprint: str
    orders: dict[int, Order]
    words: int
    lowercase: bool
    tokenizer: str | None
    conventions: Conventions
    has_text: bool = False
    """Then it answers patterns of any length exactly, and gives examples."""
    folded: bool = False
    """Whether it was lower-cased, or its source was."""
    layers: tuple[str, ...] = ()
    """What its tokens have beside their words, such as `lemma` and `head`."""
    fields: tuple[str, ...] = ()
    """What its documents have, for `where`."""
    current: bool = True
    made: str = ""
    """When it was built or merged, in UTC."""
    bytes: int = 0
    sources: tuple[str, ...] = ()

    @classmethod
    def from_reply(cls, reply: dict[str, Any]) -> Self:
        text = reply.get("text") or {}
        reply = {"folded": reply["lowercase"], "has_text": bool(text)} | _UNSAID | reply
        reply |= {name: tuple(text.get(name, ())) for name in ("layers", "fields")}
        reply["sources"] = tuple(reply["sources"])
        orders = {int(n): Order(**_known(Order, order)) for n, order in reply["orders"].items()}
        conventions = Conventions(**_known(Conventions, reply["conventions"]))
        return cls(**_known(cls, reply | {"orders": orders, "conventions": conventions}))

    def holds(self, length: int) -> bool:
        return self.has_text or length in self.orders

    def cut_off(self, length: int) -> int:
        """The least count above 0 for a length that it holds."""
        return 1 if self.has_text else self.orders[length].min_count


def _known(record: type, reply: dict[str, Any]) -> dict[str, Any]:
    """A newer server may send fields that this client has not heard of."""
    return {known.name: reply[known.name] for known in fields(record)}
