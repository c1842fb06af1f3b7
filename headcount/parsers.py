"""Models, opened together with the counts that they were trained with."""

import logging
import os
from contextlib import ExitStack
from typing import Any, TypeVar

from headcount.counts import Where, connect, place_of, starter_folder
from headcount_client import Client
from headcount_parser import Parser, PhraseParser
from headcount_parser.learning.model_files import STARTER_MODELS
from headcount_parser.models import Model
from headcount_parser.parsing.base import BaseParser
from headcount_parser.parsing.loading import load_dependency_model, load_phrase_model
from headcount_parser.web_features.trained import TrainedCounts

log = logging.getLogger("headcount")
AnyParser = TypeVar("AnyParser", bound=BaseParser[Any])


def load_parser(
    model: Where | None = None,
    counts: Where | Client | None = None,
    *,
    index: str | None = None,
    other_counts: bool = False,
) -> Parser:
    """A dependency parser; by default, the starter's network. Close it, or use it in a `with`.

    `counts` is what `connect` takes, or a client, which is left open. With `other_counts`, a
    network takes an index that it was not trained with.
    """
    return _with_counts(Parser, load_dependency_model(model), model, counts, index, other_counts)


def load_phrase_parser(
    grammar: Where | None = None,
    reranker: Where | None = None,
    counts: Where | Client | None = None,
    *,
    index: str | None = None,
    other_counts: bool = False,
) -> PhraseParser:
    """A network of phrases, or a grammar with or without a reranker.

    By default, the starter's network. A reranker named alone gets the starter's grammar.
    """
    loaded = load_phrase_model(grammar, reranker)
    return _with_counts(PhraseParser, loaded, reranker or grammar, counts, index, other_counts)


def _with_counts(
    parser_class: type[AnyParser],
    model: Model,
    name: Where | None,
    counts: Where | Client | None,
    index: str | None,
    other_counts: bool,
) -> AnyParser:
    client = counts_for(model.web, name, counts, index=index, any_version=other_counts)
    owns_client = client is not counts
    with ExitStack() as on_failure:
        if client and owns_client:
            on_failure.enter_context(client)
        parser = parser_class(model, client, other_counts=other_counts, owns_client=owns_client)
        on_failure.pop_all()
    return parser


def counts_for(
    web: TrainedCounts | None,
    model: Where | None,
    counts: Where | Client | None,
    *,
    index: str | None = None,
    processes: int = 0,
    any_version: bool = False,
) -> Client | None:
    """A client for a model's features, if it has any.

    It asks by fingerprint, so a server that has moved on still answers from the model's version.
    """
    if not web:
        if counts:
            log.warning("%s was trained without counts, and does not use %s", model, counts)
        return None
    if isinstance(counts, Client):
        return counts
    where = place_of_counts(model, counts, any_version=any_version)
    fingerprint = None if any_version else web.fingerprint
    return connect(where, index=index, fingerprint=fingerprint, processes=processes)


def place_of_counts(model: Where | None, counts: Where | None, *, any_version: bool) -> str:
    """The starter's models take its own counts, whatever HEADCOUNT_URL says."""
    wants_starters = not any_version and (not model or os.fspath(model) in STARTER_MODELS)
    return place_of(counts or (starter_folder() if wants_starters else None))
