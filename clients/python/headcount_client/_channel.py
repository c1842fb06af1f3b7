"""How a batch reaches the server: in chunks, all to one fingerprint."""

import os
from collections.abc import Callable, Iterable
from typing import Any, TypedDict

from headcount_client import _batches, _inputs, columns
from headcount_client._batches import Distinct, Reply
from headcount_client._errors import ClientError, IndexNotServedError, LimitError, QueryError
from headcount_client._exchange import Server, Steps
from headcount_client._results import IndexInfo, Query

Progress = Callable[[int, int], object]
"""Called after each chunk with the distinct queries answered, and their number in all."""

_NAMES_SHOWN = 50


class Options(TypedDict, total=False):
    ignore_case: bool
    tokenize: bool | None
    progress: Progress | None


class Channel:
    def __init__(self, server: Server, index: str | None, fingerprint: str | None) -> None:
        self._server = server
        self._name = index or server.url.params.get("index")
        self._fingerprint = fingerprint or server.url.params.get("fingerprint")
        if not self._name and not self._fingerprint:
            self._name = os.environ.get("HEADCOUNT_INDEX")
        self._pinned: list[IndexInfo] = []
        self._met: dict[str, str] = {}
        self._refused: dict[str, str] = {}
        self.limits: dict[str, int] = {}

    def info(self) -> Steps[IndexInfo]:
        if not self._pinned:
            served = yield from self.served()
            try:
                info = IndexInfo.from_reply(self._choose(served))
            except KeyError as missing:
                raise ClientError(
                    f"{self._server.url} describes its index without {missing}; "
                    "upgrade the server to this client's release"
                ) from None
            # Of threads that race to be first, the first to append decides for all.
            self._pinned.append(info)
        return self._pinned[0]

    def served(self) -> Steps[list[Reply]]:
        reply = yield from self._server.ask("/v1/indexes")
        if not {"indexes", "limits"} <= reply.keys():
            raise ClientError(f"{self._server.url} does not answer like a count service")
        self.limits, self._refused = reply["limits"], reply.get("refused", {})
        return list(reply["indexes"])

    def _choose(self, served: list[Reply]) -> Reply:
        for name, cause in self._refused.items():
            is_wanted = name == self._name or not (self._name or served)
            if is_wanted and not any(entry["name"] == name for entry in served):
                raise IndexNotServedError(cause)
        found = [
            entry
            for entry in served
            if (not self._name or entry["name"] == self._name)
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
        named = f" named {self._name}" if self._name else ""
        marked = f" with the fingerprint {self._fingerprint}" if self._fingerprint else ""
        raise IndexNotServedError(f"found no index{named}{marked}; served: {listed}")

    def ask_queries(
        self, path: str, queries: Iterable[Query], options: Options, **fields: Any
    ) -> Steps[tuple[list[Query], list[Reply], Distinct]]:
        given = _inputs.queries(queries)
        settings = yield from self.settings(fields | without_progress(options))
        progress, each = options.get("progress"), fields.get("k", 0)
        replies, distinct = yield from self.send_queries(path, given, progress, settings, each)
        return given, replies, distinct

    def send_queries(
        self,
        path: str,
        queries: list[Query],
        progress: Progress | None,
        settings: Reply,
        fillers_each: int,
    ) -> Steps[tuple[list[Reply], Distinct]]:
        sent, distinct = _batches.distinct_queries(queries)

        def ask(chunk: slice) -> Steps[Reply]:
            part = sent if chunk == slice(0, len(sent)) else sent[chunk]
            return self._server.ask(path, columns.dump_json({"queries": part} | settings))

        size = self.chunk_size(self.limits["max_queries"], fillers_each)
        return (yield from self.in_chunks(ask, distinct, size, progress)), distinct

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
        ask: Callable[[slice], Steps[Reply]],
        distinct: Distinct,
        most: int,
        progress: Progress | None,
    ) -> Steps[list[Reply]]:
        """Halve a chunk that passes one of the server's limits, and grow it back afterwards."""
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
                at = None if error.position is None else distinct.position(done + error.position)
                raise type(error)(at, error.cause) from None
            if "index" in reply:
                asked, answered = self._pinned[0].fingerprint, reply["index"]["fingerprint"]
                if answered != asked:
                    raise IndexNotServedError(f"asked the index {asked}, and {answered} answered")
            replies.append(reply)
            done += size
            size = min(most, size + size // 4 + 1)
            if progress:
                progress(done, distinct.size)
        return replies


def without_progress(options: Options) -> Reply:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    return {name: value for name, value in options.items() if name != "progress"}
