"""Answering queries in one pass over count files, with no index."""

from headcount_service.sweep.passing import Swept, sweep

__all__ = ["Swept", "sweep"]
