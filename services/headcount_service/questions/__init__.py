"""Answering batches of patterns from an index."""

from headcount_service.engine.results import Contexts, Counts, Pairs, Tops
from headcount_service.patterns.notation import Query
from headcount_service.questions.index import Index
from headcount_service.questions.warming import warm_up
from headcount_service.work import Work

__all__ = ["Contexts", "Counts", "Index", "Pairs", "Query", "Tops", "Work", "warm_up"]
