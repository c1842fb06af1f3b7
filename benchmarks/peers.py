"""The peers. All run in this process on one thread, and are handed word ids for free."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import lmdb
import numpy as np

from benchmarks.workloads import Pattern
from headcount_service.read.formats import Format
from headcount_service.read.indexes import index_pieces
from headcount_service.read.inputs import ReadSettings, find_inputs, read_pieces
from headcount_service.read.lines import take_lines
from headcount_service.read.tokens import number_tokens


class Timer:
    seconds = 0.0

    @contextmanager
    def running(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds += time.perf_counter() - start


class Corpus:
    """The text as ids, frequent words first. Peers count it anew, which checks our build."""

    def __init__(self, text: Path, work: Path) -> None:
        self.path, vocabulary = work / "tokens.u32", work / "words.txt"
        if not vocabulary.exists():
            vocabulary.write_bytes("\n".join(self._tokenize(text)).encode())
        self.words = vocabulary.read_bytes().decode().split("\n")
        self.ids = defaultdict(lambda: len(self.words), {w: n for n, w in enumerate(self.words)})

    def _tokenize(self, text: Path) -> list[str]:
        settings, ids, parts = ReadSettings(format=Format.TEXT, order=None), {}, []
        files = find_inputs([text], Format.TEXT)
        pieces = (piece for file in files for piece in read_pieces(file, settings))
        while taken := take_lines(pieces, 64 << 20):
            tokens = number_tokens(taken[0], Format.TEXT, lowercase=True)
            numbers = [ids.setdefault(word, len(ids)) for word in tokens.words.strings()]
            parts.append(np.array(numbers, np.uint32)[tokens.numbers])
        stream = np.concatenate(parts)
        by_frequency = np.argsort(-np.bincount(stream), kind="stable")
        np.argsort(by_frequency).astype(np.uint32)[stream].tofile(self.path)
        return np.array(list(ids), object)[by_frequency].tolist()


class DuckDbPeer:
    """One sorted table of integer ids for each order; one join for each shape in a batch."""

    def __init__(self, corpus: Corpus, work: Path) -> None:
        self._corpus, path = corpus, work / "ngrams.duckdb"
        if not path.exists():
            self._load(work / "loading.duckdb").rename(path)
        self._database = duckdb.connect(path, read_only=True, config={"threads": 1})

    def _load(self, path: Path) -> Path:
        path.unlink(missing_ok=True)
        stream = np.fromfile(self._corpus.path, np.int32)
        with duckdb.connect(path, config={"memory_limit": "8GB"}) as database:
            for order in range(2, 6):
                names = [f"w{n}" for n in range(order)]
                windows = {w: stream[n : len(stream) - order + 1 + n] for n, w in enumerate(names)}
                inside = " AND ".join(f"{w} != {self._corpus.ids['</S>']}" for w in names[:-1])
                database.register("windows", windows)
                database.execute(
                    f"CREATE TABLE grams{order} AS SELECT {', '.join(names)}, count(*) AS n "
                    f"FROM windows WHERE {inside} GROUP BY ALL ORDER BY ALL"
                )
        return path

    def counts(self, patterns: list[Pattern], timer: Timer) -> np.ndarray:
        counts = np.zeros(len(patterns), np.int64)
        for _, join in self._joins(patterns, timer):
            with timer.running():
                found = self._database.sql(
                    f"SELECT q, sum(n)::BIGINT AS n {join} GROUP BY q"
                ).fetchnumpy()
                counts[found["q"]] = found["n"]
        return counts

    def top(self, patterns: list[Pattern], k: int, timer: Timer) -> list[tuple[int, list]]:
        """Each pattern's total and its top (word, count). Ties break in any order."""
        tops: list[tuple[int, list]] = [(0, [])] * len(patterns)
        for shape, join in self._joins(patterns, timer):
            fill = f"w{shape.index(False)}"
            with timer.running():
                found = self._database.sql(
                    f"SELECT q, sum(n)::BIGINT AS total, max_by({fill}, n, {k}) AS fill, "
                    f"max(n, {k}) AS n {join} GROUP BY q"
                ).fetchnumpy()
            for query, total, ids, counts in zip(*found.values(), strict=True):
                words = [self._corpus.words[word] for word in ids]
                tops[query] = total, list(zip(words, counts, strict=True))
        return tops

    def _joins(self, patterns: list[Pattern], timer: Timer) -> Iterator[tuple[tuple, str]]:
        by_shape = defaultdict(list)
        for query, pattern in enumerate(patterns):
            ids = [self._corpus.ids[word] for word in pattern if word is not None]
            by_shape[tuple(word is not None for word in pattern)].append([query, *ids])
        for shape, rows in by_shape.items():
            names = [f"w{n}" for n, is_word in enumerate(shape) if is_word]
            columns = dict(zip(["q", *names], np.array(rows, np.int32).T.copy(), strict=True))
            with timer.running():
                self._database.register("asked", columns)
            yield shape, f"FROM grams{len(shape)} JOIN asked USING ({', '.join(names)})"


class LmdbPeer:
    """A text key for each bigram, and a bare loop of `get` calls with ready-made keys."""

    def __init__(self, index: Path, work: Path) -> None:
        path = work / "bigrams.lmdb"
        if not path.exists():
            self._load(index, work / "loading.lmdb").rename(path)
        self._environment = lmdb.open(str(path), readonly=True, lock=False, subdir=False)

    def _load(self, index: Path, path: Path) -> Path:
        rows = []
        for lines in (read_piece() for read_piece in index_pieces(index, 2)):
            if lines.lengths[0] == 2:
                words = lines.words.strings()
                for first, second, count in zip(
                    words[::2], words[1::2], lines.counts.tolist(), strict=True
                ):
                    rows.append((f"{first} {second}".encode()[:511], count.to_bytes(8)))
        path.unlink(missing_ok=True)
        with (
            lmdb.open(str(path), map_size=1 << 36, lock=False, subdir=False) as environment,
            environment.begin(write=True) as transaction,
        ):
            transaction.cursor().putmulti(sorted(rows), append=True)
        return path

    def counts(self, patterns: list[Pattern], timer: Timer) -> np.ndarray:
        keys = [" ".join(pattern).encode()[:511] for pattern in patterns]
        with timer.running(), self._environment.begin() as transaction:
            get, from_bytes = transaction.get, int.from_bytes
            counts = [from_bytes(get(key, b"")) for key in keys]
        return np.array(counts)


class TokengramsPeer:
    """A suffix array. It counts exact n-grams only."""

    def __init__(self, corpus: Corpus, work: Path) -> None:
        from tokengrams import MemmapIndex

        self._corpus, path, size = corpus, work / "suffixes", len(corpus.words) + 1
        if not path.exists():
            MemmapIndex.build(str(corpus.path), str(work / "loading"), size)
            (work / "loading").rename(path)
        self._index = MemmapIndex(str(corpus.path), str(path), size)

    def counts(self, patterns: list[Pattern], timer: Timer) -> np.ndarray:
        queries = [[self._corpus.ids[word] for word in pattern] for pattern in patterns]
        with timer.running():
            counts = list(map(self._index.count, queries))
        return np.array(counts)
