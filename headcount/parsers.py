"""Models, opened together with the counts that they were trained with."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from headcount.counts import Where, connect, starter_folder
from headcount_client import Client

if TYPE_CHECKING:
    from headcount_parser import Parser, PhraseParser
    from headcount_parser.web_features.features import WebFeatures

log = logging.getLogger("headcount")


def load_parser(model: Where | None = None, counts: Where | Client | None = None) -> "Parser":
    """A dependency parser; by default, the starter. Close it, or use it in a `with`.

    `counts` is what `connect` takes, or a client, which is left open.
    """
    from headcount_parser.dependency.model import DependencyModel
    from headcount_parser.dependency.parser import Parser

    loaded = DependencyModel.load(_path(model))
    with _kept_open(counts_for(loaded.web, model, counts), counts) as client:
        return Parser(loaded, client, owns_client=client is not counts)


def load_phrase_parser(
    grammar: Where | None = None,
    reranker: Where | None = None,
    counts: Where | Client | None = None,
) -> "PhraseParser":
    """A grammar and its reranker; by default, the starter's. A grammar named alone works alone."""
    from headcount_parser.constituency.grammar.model import Grammar
    from headcount_parser.constituency.parser import PhraseParser
    from headcount_parser.constituency.rerank.model import Reranker

    rules = Grammar.load(_path(grammar))
    if grammar and not reranker:
        return PhraseParser(rules)
    loaded = Reranker.load(_path(reranker))
    with _kept_open(counts_for(loaded.extractor.web, reranker, counts), counts) as client:
        return PhraseParser(rules, loaded, client, owns_client=client is not counts)


def counts_for(
    web: "WebFeatures | None",
    model: Where | None,
    counts: Where | Client | None,
    *,
    processes: int = 0,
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
    return connect(where, fingerprint=web.fingerprint, processes=processes)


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
