"""Models, opened together with the counts that they were trained with."""

import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from headcount.counts import Where, connect, place_of, starter_folder
from headcount_client import Client
from headcount_common.errors import HeadcountError

if TYPE_CHECKING:
    from headcount_parser import Parser, PhraseParser
    from headcount_parser.network.model import Network
    from headcount_parser.web_features.trained import TrainedCounts

log = logging.getLogger("headcount")
Model = TypeVar("Model")

STARTER_MST = "starter-mst"
_STARTER_FILES = {
    STARTER_MST: "dependency.model",
    "starter-phrases": "phrase-network.model",
    "starter-grammar": "grammar.model",
    "starter-reranker": "reranker.model",
}
"""Names that may stand in place of a path."""


def load_parser(
    model: Where | None = None,
    counts: Where | Client | None = None,
    *,
    index: str | None = None,
    other_counts: bool = False,
) -> "Parser":
    """A dependency parser; by default, the starter's network. Close it, or use it in a `with`.

    `counts` is what `connect` takes, or a client, which is left open. With `other_counts`, a
    network takes an index that it was not trained with.
    """
    from headcount_parser.dependency.parser import Parser, load_dependency_model

    loaded = load_dependency_model(model_path(model))
    opened = counts_for(loaded.web, model, counts, index=index, any_version=other_counts)
    with _kept_open(opened, counts) as client:
        if other_counts:
            loaded = with_other_counts(loaded, client)
        return Parser(loaded, client, owns_client=client is not counts)


def load_phrase_parser(
    grammar: Where | None = None,
    reranker: Where | None = None,
    counts: Where | Client | None = None,
    *,
    index: str | None = None,
    other_counts: bool = False,
) -> "PhraseParser":
    """A network of phrases, or a grammar with or without a reranker.

    By default, the starter's network. A reranker named alone gets the starter's grammar.
    """
    from headcount_parser.constituency.parser import PhraseModels, PhraseParser

    first = model_path(grammar if grammar or reranker else "starter-phrases")
    models = PhraseModels.load(first, model_path(reranker))
    opened = counts_for(
        models.web, reranker or grammar, counts, index=index, any_version=other_counts
    )
    with _kept_open(opened, counts) as client:
        if other_counts:
            models = models._replace(first=with_other_counts(models.first, client))
        return PhraseParser(*models, client, owns_client=client is not counts)


def counts_for(
    web: "TrainedCounts | None",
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
    wants_starters = not any_version and (not model or os.fspath(model) in _STARTER_FILES)
    return place_of(counts or (starter_folder() if wants_starters else None))


def with_other_counts(model: Model, client: Client | None) -> "Model | Network":
    """The model, tied to the client's index."""
    from headcount_parser.network.model import Network
    from headcount_parser.network.other_counts import tied_to

    if not client:
        return model
    if not isinstance(model, Network):
        raise HeadcountError("only a network can take other counts; train one with --network")
    return tied_to(model, client)


def model_path(where: Where | None) -> Path | None:
    from headcount_parser.learning.model_files import STARTER_FOLDER

    if where and (name := _STARTER_FILES.get(os.fspath(where))):
        return STARTER_FOLDER / name
    return Path(where).expanduser() if where else None


@contextmanager
def _kept_open(client: Client | None, given: object) -> Iterator[Client | None]:
    """Closes a client that we opened only if the block fails."""
    with ExitStack() as on_failure:
        if client and client is not given:
            on_failure.enter_context(client)
        yield client
        on_failure.pop_all()
