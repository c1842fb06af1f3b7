from tests.http.conftest import news, pruned, service

__all__ = ["news", "pruned", "service"]
