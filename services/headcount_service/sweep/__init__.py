"""Answering queries in one pass over count files, with no index."""

from headcount_service.sweep.one_pass import Swept, sweep

__all__ = ["Swept", "sweep"]
