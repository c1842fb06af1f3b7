"""Wildcard n-gram counts from a Headcount server, as numpy arrays."""

from headcount_client._client import AsyncClient, Client
from headcount_client._errors import (
    AccessError,
    ClientError,
    IndexNotServedError,
    LimitError,
    QueryError,
    UnavailableError,
)
from headcount_client._results import (
    Contexts,
    Conventions,
    Counts,
    Explained,
    Explanations,
    Filler,
    IndexInfo,
    Order,
    Pairs,
    Query,
    Top,
    Tops,
)

__all__ = [
    "AccessError",
    "AsyncClient",
    "Client",
    "ClientError",
    "Contexts",
    "Conventions",
    "Counts",
    "Explained",
    "Explanations",
    "Filler",
    "IndexInfo",
    "IndexNotServedError",
    "LimitError",
    "Order",
    "Pairs",
    "Query",
    "QueryError",
    "Top",
    "Tops",
    "UnavailableError",
]
