"""Answering batches of patterns from an index."""

from headcount_service.query.index import Index
from headcount_service.query.notation import Query
from headcount_service.query.results import Contexts, Counts, Pairs, Tops
from headcount_service.query.warming import warm_up
from headcount_service.query.work import Work

__all__ = ["Contexts", "Counts", "Index", "Pairs", "Query", "Tops", "Work", "warm_up"]
