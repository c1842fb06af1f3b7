"""Models, opened together with the counts that they were trained with."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from headcount.counts import Where, connect, starter_folder
from headcount_client import Client
from headcount_common.errors import HeadcountError

if TYPE_CHECKING:
    from headcount_parser import Parser, PhraseParser
    from headcount_parser.network.model import Network
    from headcount_parser.web_features.trained import TrainedCounts

log = logging.getLogger("headcount")


def load_parser(
    model: Where | None = None, counts: Where | Client | None = None, *, other_counts: bool = False
) -> "Parser":
    """A dependency parser; by default, the starter. Close it, or use it in a `with`.

    `counts` is what `connect` takes, or a client, which is left open. With `other_counts`, a
    network takes an index that it was not trained with.
    """
    from headcount_parser.dependency.parser import Parser, load_dependency_model

    loaded = load_dependency_model(_path(model))
    with _kept_open(
        counts_for(loaded.web, model, counts, any_version=other_counts), counts
    ) as client:
        if other_counts and client:
            loaded = _with_other_counts(loaded, client)
        return Parser(loaded, client, owns_client=client is not counts)


def load_phrase_parser(
    grammar: Where | None = None,
    reranker: Where | None = None,
    counts: Where | Client | None = None,
    *,
    other_counts: bool = False,
) -> "PhraseParser":
    """A grammar and its reranker; by default, the starter's. A grammar named alone works alone.

    In place of both, it takes a network that was trained on phrases.
    """
    from headcount_parser.constituency.grammar.model import Grammar
    from headcount_parser.constituency.parser import PhraseParser
    from headcount_parser.constituency.rerank.model import Reranker
    from headcount_parser.learning.model_files import kind_of
    from headcount_parser.network.model import KIND, Network

    path = _path(grammar)
    first = Network.load(path) if path and kind_of(path) == KIND else Grammar.load(path)
    second = Reranker.load(_path(reranker)) if reranker or not grammar else None
    web = second.extractor.web if second else first.web if isinstance(first, Network) else None
    opened = counts_for(web, reranker or grammar, counts, any_version=other_counts)
    with _kept_open(opened, counts) as client:
        if other_counts and client:
            first = _with_other_counts(first, client)
        return PhraseParser(first, second, client, owns_client=client is not counts)


def counts_for(
    web: "TrainedCounts | None",
    model: Where | None,
    counts: Where | Client | None,
    *,
    processes: int = 0,
    any_version: bool = False,
) -> Client | None:
    """A client for a model's features, if it has any. The starter's models take its own counts.

    It asks by fingerprint, so a server that has moved on still answers from the model's version.
    """
    if not web:
        if counts:
            log.warning("%s was trained without counts, and does not use %s", model, counts)
        return None
    if isinstance(counts, Client):
        return counts
    where = counts or (None if model else starter_folder())
    return connect(where, fingerprint=None if any_version else web.fingerprint, processes=processes)


def _with_other_counts(model: object, client: Client) -> "Network":
    from headcount_parser.network.model import Network
    from headcount_parser.network.other_counts import with_other_counts

    if not isinstance(model, Network):
        raise HeadcountError("only a network can take other counts; train one with --network")
    return with_other_counts(model, client)


@contextmanager
def _kept_open(client: Client | None, given: object) -> Iterator[Client | None]:
    """Closes a client that we opened only if the block fails."""
    with ExitStack() as on_failure:
        if client and client is not given:
            on_failure.enter_context(client)
        yield client
        on_failure.pop_all()


def _path(where: Where | None) -> Path | None:
    return Path(where).expanduser() if where else None
