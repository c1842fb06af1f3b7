"""The count service over HTTP."""

from headcount_service.http.app import private_service, serve

__all__ = ["private_service", "serve"]
