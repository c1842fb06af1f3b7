"""Replies and URL parameters, as OpenAPI describes them. Those of a question follow from it."""

from functools import cache
from typing import Any

from pydantic import BaseModel, Field, create_model

from headcount_client import Column
from headcount_common.serving.problems import Fault
from headcount_common.serving.settings import Limits
from headcount_service.questions.question import Count, IndexName, Question
from headcount_service.store.manifest import Conventions, KeptText, Order

_Fields = dict[str, Any]


class IndexDescription(IndexName):
    current: bool = Field(description="False for an older version, reached by its fingerprint.")
    orders: dict[int, Order]
    words: int
    lowercase: bool
    tokenizer: str | None
    conventions: Conventions
    text: KeptText | None = Field(description="Null unless it was built with --keep-text.")
    folded: bool = Field(description="It was lower-cased, or its source was.")
    made: str = Field(description="When it was built or merged, in UTC.")
    bytes: int
    sources: list[str] = Field(description="The names of the files and folders that it counts.")


class IndexesReply(BaseModel):
    indexes: list[IndexDescription]
    default: str | None = Field(description="The one that answers a request that names none.")
    refused: dict[str, str] = Field(description="Names that can't be served, each with the cause.")
    limits: Limits


@cache
def reply_model(question: type[Question]) -> type[BaseModel]:
    """The JSON that `replies.py` makes of the answer's columns."""
    name = question.__name__.removesuffix("Question")
    reply: _Fields = {}
    result: _Fields = {}
    row: _Fields = {}
    results = rows = ""
    for column in question.declared():
        *outer, field = column.json.split(".")
        if len(outer) == 2:
            rows, row[field] = outer[1], _described(column, _type_of(column))
        elif outer:
            results, result[field] = outer[0], _described(column, _type_of(column))
        elif field:
            reply[field] = _described(column, _list_of(_type_of(column)))
            if column.rows:
                meaning = "Query i has the rows from offsets[i] up to offsets[i + 1]."
                reply[column.rows] = list[int], Field([], description=meaning)
    if row:
        result[rows] = _list_of(create_model(f"{name}Row", **row)), Field(default_factory=list)
    if result:
        reply[results] = _list_of(create_model(f"{name}Result", **result)), ...
    if question.BATCH:
        reply["errors"] = list[Fault], Field([], description="Where errors are reported.")
    return create_model(f"{name}Reply", __base__=question.ABOUT, **reply)


@cache
def parameters_model(question: type[Question]) -> type[BaseModel]:
    """The request's single values, and its patterns as `q`."""
    fields: _Fields = {
        name: (field.annotation, field)
        for name, field in question.model_fields.items()
        if name not in ("queries", "among", "where")
    }
    meaning = "A pattern; repeat it for more."
    fields["q"] = list[str], Field(description=meaning, examples=[["raising * from"]])
    return create_model("Parameters", __config__=question.model_config, **fields)


def _type_of(column: Column) -> Any:
    """Any value of a query that failed is null. Rows that lie flat have numbers for their words."""
    value: Any = Count if column.type is int else column.type
    if column.is_listed:
        return _list_of(value)
    if column.rows:
        return value if "." in column.json else Count
    if column.wide:
        return _list_of(value | None) | None
    return value | None


def _list_of(item: Any) -> Any:
    return list[item]


def _described(column: Column, kind: Any) -> tuple[Any, Any]:
    """None is required, since a request's options decide which columns its reply has."""
    return kind, Field(default_factory=list, description=column.meaning or None)
