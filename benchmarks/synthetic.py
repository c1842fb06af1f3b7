"""One import of synthetic Zipfian rows in Web 1T's proportions, and what it implies for Web 1T.

python -m benchmarks.synthetic --work FOLDER [--rows 500000000] [--memory 4G]

The rows are unsorted, and their words independent, so they pack worse than real ones.
"""

import os
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.measure import run_measured
from headcount_common.kernels import kernel
from headcount_service.questions import warm_up
from headcount_service.questions.index import Index
from headcount_service.work import Work
from tests.support.servers import HEADCOUNT

WEB1T_ROWS = {1: 13_588_391, 2: 314_843_401, 3: 977_069_902, 4: 1_313_818_354, 5: 1_176_470_663}
WORDS, COMMON_WORDS, TAIL_EXPONENT = WEB1T_ROWS[1], 10_000, 1.7
ROWS_A_FILE = 5_000_000
# Word numbers, with -1 for a wildcard.
PROBES = [(0,), (-1, 5), (0, -1, 1), (-1, 7, -1, 0), (-1, -1, 300, 2, -1), (3, -1, -1, -1, 0)]


def main(
    work: Annotated[Path, typer.Option(help="Needs about 90 bytes a row.")],
    rows: int = 500_000_000,
    memory: str = "4G",
) -> None:
    with tempfile.TemporaryDirectory(dir=work) as temporary:
        files, built = Path(temporary, "rows"), Path(temporary, "built")
        expected = generate(files, rows)
        with DiskWatch(built) as disk:
            run = run_measured(
                [HEADCOUNT, "import", files, "--out", built / "index", "--memory", memory]
            )
        warm_up()
        with (built / "index" / "data.mdb").open("rb") as data:
            os.posix_fadvise(data.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        start = time.perf_counter()
        index = Index(built / "index")
        opening = time.perf_counter() - start
        patterns = [[None if word < 0 else spelled(word) for word in probe] for probe in PROBES]
        counts, _ = index.count(patterns, None, False, Work())
        assert counts.tolist() == [expected[probe] for probe in PROBES]
        size, text = index.manifest.data_bytes, folder_bytes(files)
        distinct = sum(order.distinct for order in index.manifest.orders.values())
    scale = sum(WEB1T_ROWS.values()) / rows
    print(
        f"Synthetic: {rows:,} rows in {text / 1e9:.1f} GB, {distinct:,} distinct, "
        f"{index.manifest.words:,} words"
    )
    print(
        f"  {run.seconds / 60:.1f} minutes ({run.cpu_seconds / 60:.1f} of CPU), "
        f"{run.peak_bytes / 1e9:.2f} GB of memory"
    )
    print(f"  index {size / 1e9:.1f} GB, disk at its peak {disk.peak / 1e9:.1f} GB")
    print(f"  opened from a cold cache in {opening:.2f} s")
    print(
        f"Estimate for Web 1T, in proportion: {scale * run.seconds / 3600:.1f} hours "
        f"({scale * run.cpu_seconds / 3600:.1f} of CPU), "
        f"index {scale * size / 1e9:.0f} GB, disk at its peak {scale * disk.peak / 1e9:.0f} GB"
    )


def generate(folder: Path, rows: int) -> Counter:
    """Writes the files, and returns each probe's count."""
    folder.mkdir()
    generator, expected = np.random.default_rng(0), Counter()
    for order, share in WEB1T_ROWS.items():
        wanted = -(-rows * share // sum(WEB1T_ROWS.values()))
        for start in range(0, wanted, ROWS_A_FILE):
            size = min(ROWS_A_FILE, wanted - start)
            words = zipfian_words(generator.random((size, order)))
            if order == 1:
                words[:, 0] = np.arange(start, start + size)
            counts = (40 / (1 - generator.random(size))).astype(np.int64)
            _format(words, counts).tofile(folder / f"{order}-{start}.tsv")
            for probe in PROBES:
                if len(probe) == order:
                    literal = np.array(probe) >= 0
                    matches = (words[:, literal] == np.array(probe)[literal]).all(axis=1)
                    expected[probe] += int(counts[matches].sum())
    return expected


@kernel
def zipfian_words(uniform: np.ndarray) -> np.ndarray:
    """As in English, frequency falls as 1 / rank for common words, and faster for the rest."""
    words, head = np.empty(uniform.shape, np.int32), np.log(COMMON_WORDS)
    tail = (1 - (WORDS / COMMON_WORDS) ** (1 - TAIL_EXPONENT)) / (TAIL_EXPONENT - 1)
    for place, share in np.ndenumerate(uniform):
        mass = share * (head + tail)
        if mass < head:
            words[place] = np.exp(mass) - 1
        else:
            left = 1 - (mass - head) * (TAIL_EXPONENT - 1)
            words[place] = COMMON_WORDS * left ** (1 / (1 - TAIL_EXPONENT)) - 1
    return words


def spelled(word: int) -> str:
    return _format(np.array([[word]], np.int32), np.ones(1, np.int64)).tobytes().decode().split()[0]


@kernel
def _format(words: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """A word is its number in base 10, in letters, lowest digit first, and then `x`."""
    text, used = np.empty(words.size * 10 + len(words) * 21, np.uint8), 0
    for row in range(len(words)):
        for word in words[row]:
            rest = np.int64(word) + 1
            while rest:
                text[used], used, rest = 97 + rest % 10, used + 1, rest // 10
            text[used], text[used + 1], used = 120, 32, used + 2
        text[used - 1], rest = 9, counts[row]
        used += int(np.log10(rest + 0.5)) + 1
        position = used
        while rest:
            position -= 1
            text[position], rest = 48 + rest % 10, rest // 10
        text[used], used = 10, used + 1
    return text[:used]


def folder_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*"))


class DiskWatch(threading.Thread):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.peak, self._folder, self._over = 0, folder, threading.Event()

    def run(self) -> None:
        while not self._over.wait(2):
            with suppress(FileNotFoundError):
                self.peak = max(self.peak, folder_bytes(self._folder))

    def __enter__(self) -> "DiskWatch":
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._over.set()
        self.join()


if __name__ == "__main__":
    typer.run(main)
