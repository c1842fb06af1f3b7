"""What a call can raise."""


class ClientError(Exception):
    """The root of every error that the client raises."""


class UnavailableError(ClientError):
    """No answer came, even after the retries."""


class AccessError(ClientError):
    """The token is missing, wrong or revoked."""


class IndexNotServedError(ClientError):
    """The server has no such name or fingerprint for this token, or needs one to be named."""


class QueryError(ClientError):
    """A refused query. `position` counts from 0 in the caller's batch; None means all of it."""

    def __init__(self, position: int | None, cause: str, code: str = "bad_query") -> None:
        super().__init__(position, cause, code)
        self.code = code
        self.position = position
        self.cause = cause

    def __str__(self) -> str:
        return self.cause if self.position is None else f"query {self.position}: {self.cause}"


class LimitError(QueryError):
    """Even alone, the query needs more work or space than the server allows one request."""
