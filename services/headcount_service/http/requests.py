"""From a request's bytes to its question."""

import re
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from pydantic import TypeAdapter, ValidationError

from headcount_client import columns
from headcount_common.serving.bodies import load_json, validate
from headcount_common.serving.problems import Problem
from headcount_common.serving.settings import Limits
from headcount_service.http.replies import JSON
from headcount_service.patterns.queries import Queries
from headcount_service.questions import QUESTIONS
from headcount_service.questions.question import Question

_LONGEST_OPENING = 1000
_UP_TO_QUERIES = re.compile(
    rb'\s*\{(?:\s*"(?!queries)\w+"\s*:\s*(?:"[^"\\]*"|\w+)\s*,)*\s*"queries"\s*:\s*(?=\[)'
)


class Request(NamedTuple):
    question: Question
    malformed: dict[int, str]
    """Where errors are reported: the items of the wrong form, for which others stand in."""

    @property
    def items(self) -> int:
        batch = self.question.BATCH
        return len(getattr(self.question, batch[0])) if batch else 0


def read_request(route: str, body: bytes, body_type: str, limits: Limits) -> Request:
    kind, are_pairs = QUESTIONS[route], route == "pairs"
    # Patterns take many times their size once split, and far longer to read than numbers.
    if not are_pairs and len(body) > limits.max_query_bytes:
        cause = f"the body has over {limits.max_query_bytes:,} bytes (max_query_bytes)"
        raise Problem("too_large", cause)
    document, unparsed = _load(kind, body, body_type, limits)
    most, items = (limits.max_pairs, "pairs") if are_pairs else (limits.max_queries, "queries")
    for name in kind.BATCH if isinstance(document, dict) else ():
        if are_pairs and isinstance(document.get(name), np.ndarray):
            unparsed[name], document[name] = document[name], []
        _check_length(unparsed.get(name, document.get(name)), most, items)
    malformed = {}
    try:
        question = validate(kind, document)
    except Problem as problem:
        if problem.position is None or document.get("errors") != "report":
            raise
        malformed = _replace_malformed(kind, document)
        question = validate(kind, document)
    fields = vars(question)  # pydantic is slow to set an attribute, or to find one missing.
    fields.update(unparsed)
    if fields.get("k", 0) > limits.max_k:
        raise Problem("bad_field", f"k may be {limits.max_k:,} at most (max_k)")
    return Request(question, malformed)


def _load(
    kind: type[Question], body: bytes, body_type: str, limits: Limits
) -> tuple[Any, dict[str, Any]]:
    """The fields, and apart from them any well-formed queries, which never become objects."""
    if body_type != JSON:
        try:
            return columns.decode(body, partial(load_json, limits=limits), columns.INTEGERS), {}
        except ValueError as error:
            raise Problem("bad_request", f"the body is not {columns.MEDIA_TYPE}: {error}") from None
    if "queries" in kind.BATCH and (opening := _UP_TO_QUERIES.match(body, 0, _LONGEST_OPENING)):
        with suppress(ValueError):
            queries = Queries(body, opening.end())
            if b'"queries"' not in (rest := body[queries.end :]):
                return load_json(b"%b[]%b" % (opening[0], rest), limits), {"queries": queries}
    return load_json(body, limits), {}


def _check_length(batch: object, most: int, items: str) -> None:
    if isinstance(batch, (Queries, list, np.ndarray)):
        size = batch.size if isinstance(batch, np.ndarray) else len(batch)
        if size > most:
            cause = f"{size:,} {items} came, and a request may have {most:,} (max_{items})"
            raise Problem("too_large", cause)


def _replace_malformed(kind: type[Question], document: dict[str, Any]) -> dict[int, str]:
    causes: dict[int, str] = {}
    for name in kind.BATCH:
        form, blank = kind.item_form(document)
        adapter, expected = TypeAdapter(form), kind.model_fields[name].description
        batch = document.get(name)
        for position, item in enumerate(batch if isinstance(batch, list) else ()):
            try:
                adapter.validate_python([item], strict=True)
            except ValidationError:
                document[name][position] = blank
                causes.setdefault(position, f"it has the wrong form. {expected}")
    return causes
