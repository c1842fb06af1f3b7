"""How a batch reaches the server: in chunks, all to one fingerprint."""

import os
from collections.abc import Callable, Iterable
from typing import Literal, TypedDict

from headcount_client import _inputs
from headcount_client._batches import Distinct, Reply
from headcount_client._errors import ClientError, IndexNotServedError, LimitError, QueryError
from headcount_client._exchange import Server, Steps
from headcount_client._info import IndexInfo
from headcount_client.answer import Answer

Progress = Callable[[int, int], object]
"""Called after each chunk with the distinct queries answered, and their number in all."""

_NAMES_SHOWN = 50


class BatchOptions(TypedDict, total=False):
    errors: Literal["raise", "report"]
    progress: Progress | None


class PartOptions(BatchOptions, total=False):
    where: _inputs.Where | None


class Options(PartOptions, total=False):
    ignore_case: bool
    tokenize: bool | None


class Batch:
    """What one call does with its failures and its progress."""

    def __init__(self, options: BatchOptions, known: type = Options) -> None:
        if unknown := options.keys() - known.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        if (errors := options.get("errors", "raise")) not in ("raise", "report"):
            raise QueryError(None, f'errors is {errors!r}, and must be "raise" or "report"')
        self.reports_errors = errors == "report"
        self.refused: _inputs.Refused = {} if self.reports_errors else None
        self.progress = options.get("progress")
        self.fields: Reply = {name: value for name, value in options.items() if name != "progress"}
        """The options that are for the server."""
        if (where := self.fields.pop("where", None)) is not None:
            self.fields["where"] = _inputs.where(where)

    def finish(self, answer: Answer, given: object) -> None:
        answer.labels = _inputs.labels(given)
        if self.refused is not None:
            answer.report(self.refused)


class Channel:
    def __init__(self, server: Server, index: str | None, fingerprint: str | None) -> None:
        self.server = server
        self._name = index or server.url.params.get("index")
        self._fingerprint = fingerprint or server.url.params.get("fingerprint")
        if not self._name and not self._fingerprint:
            self._name = os.environ.get("HEADCOUNT_INDEX")
        self._pinned: list[IndexInfo] = []
        self._met: dict[str, str] = {}
        self._refused: dict[str, str] = {}
        self._default: str | None = None
        self.limits: dict[str, int] = {}

    def info(self) -> Steps[IndexInfo]:
        if not self._pinned:
            served = yield from self.served()
            try:
                info = IndexInfo.from_reply(self._choose(served))
            except KeyError as missing:
                raise ClientError(
                    f"{self.server.url} describes its index without {missing}; "
                    "upgrade the server to this client's release"
                ) from None
            # Of threads that race to be first, the first to append decides for all.
            self._pinned.append(info)
        return self._pinned[0]

    def served(self) -> Steps[list[Reply]]:
        reply = yield from self.server.ask("/v1/indexes")
        if not {"indexes", "limits"} <= reply.keys():
            raise ClientError(f"{self.server.url} does not answer like a count service")
        self.limits, self._refused = reply["limits"], reply.get("refused", {})
        self._default = reply.get("default")
        return list(reply["indexes"])

    def _choose(self, served: list[Reply]) -> Reply:
        wanted = self._name or (None if self._fingerprint else self._default)
        for name, cause in self._refused.items():
            is_wanted = name == wanted or not (wanted or served)
            if is_wanted and not any(entry["name"] == name for entry in served):
                raise IndexNotServedError(cause)
        found = [
            entry
            for entry in served
            if (not wanted or entry["name"] == wanted)
            and (
                entry["fingerprint"] == self._fingerprint if self._fingerprint else entry["current"]
            )
        ]
        if len(found) == 1 or (found and self._fingerprint):
            return found[0]
        if self._fingerprint:
            names = [f"{entry['name']} ({entry['fingerprint']})" for entry in served]
        else:
            names = sorted(entry["name"] for entry in served if entry["current"])
        listed = ", ".join(names[:_NAMES_SHOWN]) or "none"
        if len(names) > _NAMES_SHOWN:
            listed += f" and {len(names) - _NAMES_SHOWN:,} more"
        if found:
            raise IndexNotServedError(
                f"there are several indexes: {listed}. Choose one with --index NAME or, "
                'in Python, index="NAME"'
            )
        named = f" named {wanted}" if wanted else ""
        marked = f" with the fingerprint {self._fingerprint}" if self._fingerprint else ""
        raise IndexNotServedError(f"found no index{named}{marked}; served: {listed}")

    def versions(self, names: Iterable[str] | None) -> Steps[list[str]]:
        """NAME@FINGERPRINT for each. A name keeps the fingerprint that it first had."""
        served = [entry for entry in (yield from self.served()) if entry["current"]]
        for entry in served:
            self._met.setdefault(entry["name"], entry["fingerprint"])
        met = self._met | {info.name: info.fingerprint for info in self._pinned[:1]}
        if self._name and self._fingerprint:
            met[self._name] = self._fingerprint
        names = sorted(entry["name"] for entry in served) if names is None else list(names)
        if not names:
            raise IndexNotServedError("found no index to compare")
        return [f"{name}@{met[name]}" if name in met else name for name in names]

    def settings(self, options: Reply) -> Steps[Reply]:
        index = yield from self.info()
        if options.get("among") is not None:
            options["among"] = _inputs.words(options["among"], "among")
        given = {name: value for name, value in options.items() if value is not None}
        return given | {"index": index.name, "fingerprint": index.fingerprint}

    def chunk_size(self, most: int, fillers_each: int) -> int:
        return max(1, min(most, self.limits["max_fillers"] // max(1, fillers_each)))

    def in_chunks(
        self,
        ask: Callable[[slice | None], Steps[Reply]],
        distinct: Distinct,
        most: int,
        batch: Batch,
    ) -> Steps[list[Reply]]:
        """Halve a chunk that passes one of the server's limits, and grow it back afterwards.

        `ask(None)` asks one blank, whose reply holds the place of an item that is too much alone.
        """
        replies: list[Reply] = []
        done, size = 0, most
        while done < distinct.size or not replies:
            size = min(size, distinct.size - done)
            try:
                reply = yield from ask(slice(done, done + size))
            except QueryError as error:
                if isinstance(error, LimitError) and size > 1:
                    size //= 2
                    continue
                if not (isinstance(error, LimitError) and size and batch.reports_errors):
                    position = error.position
                    at = None if position is None else distinct.position(done + position)
                    raise type(error)(at, error.cause, error.code) from None
                reply = yield from ask(None)
                reply["errors"] = [{"position": 0, "code": error.code, "message": error.cause}]
            if "index" in reply:
                asked, answered = self._pinned[0].fingerprint, reply["index"]["fingerprint"]
                if answered != asked:
                    raise IndexNotServedError(f"asked the index {asked}, and {answered} answered")
            for failure in reply.get("errors", ()):
                failure["position"] += done
            replies.append(reply)
            done += size
            size = min(most, size + size // 4 + 1)
            if batch.progress:
                batch.progress(done, distinct.size)
        return replies
