"""One server under a lab's load, on loopback, with every answer checked against brute force.

python -m benchmarks.lab --data FOLDER [--trial soak|fairness|bad] [--minutes 10]
"""

import argparse
import os
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import httpx
import psutil

from benchmarks.lab_fairness import fairness
from benchmarks.lab_soak import soak
from benchmarks.lab_truth import Truth, two_texts
from headcount_client import Client
from headcount_common.serving.bearer_tokens import add_token
from headcount_service.indexing import BuildSettings, build_index
from tests.support.bad_requests import bad_requests
from tests.support.servers import HEADCOUNT, ServerProcess

BAD_REQUESTS = 10_000
MEMORY_CAP = 2 << 30


def refuse_bad_requests(folder: Path, index: Path, truth: Truth) -> bool:
    token = add_token(folder / "bad-tokens.json", "tester")
    options = "--port", 0, "--workers", 1, "--tokens", folder / "bad-tokens.json"
    statuses: Counter[int] = Counter()
    with ExitStack() as stack:
        counts = stack.enter_context(ServerProcess(HEADCOUNT, "serve", index, *options))
        parser = stack.enter_context(ServerProcess(HEADCOUNT, "serve-parser", *options))
        processes = [*counts.processes(), *parser.processes()]
        for process in processes:
            process.rlimit(psutil.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
        http = stack.enter_context(httpx.Client(trust_env=False, timeout=60))
        slowest = 0.0
        for bad in bad_requests(BAD_REQUESTS):
            url = (parser if bad.path.startswith("/v1/parse") else counts).url + bad.path
            headers = {"authorization": f"Bearer {token}", **dict(bad.headers)}
            started = time.perf_counter()
            status = http.request(bad.method, url, content=bad.body, headers=headers).status_code
            slowest = max(slowest, time.perf_counter() - started)
            statuses[status] += 1
            if status // 100 != 4:
                print(status, bad.method, bad.path[:80], bad.body[:200], file=sys.stderr)
        with Client(counts.url, token=token) as client:
            right = (client.counts(truth.patterns) == truth.counts).all()
        restarts = len({*counts.processes(), *parser.processes()} - {*processes})
        peak = max(map(_peak_memory, processes))
    print(f"Bad requests: statuses {dict(sorted(statuses.items()))}, slowest {slowest:.1f} s")
    print(f"  {restarts} restarts; largest process {peak} MB under a cap of {MEMORY_CAP >> 20} MB")
    print(f"  counts afterwards are {'right' if right else 'WRONG'}")
    return right and not restarts and all(status // 100 == 4 for status in statuses)


def _peak_memory(process: psutil.Process) -> int:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) >> 10


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--data", type=Path, required=True, help="holds text/wikinews*")
    options.add_argument("--trial", choices=["soak", "fairness", "bad"], action="append")
    options.add_argument("--minutes", type=float, default=10, help="of the soak")
    arguments = options.parse_args()
    trials, met = arguments.trial or ["soak", "fairness", "bad"], []
    old, new = two_texts(next((arguments.data / "text").glob("wikinews*")))
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} at the start")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        versions = {folder / "news": old, folder / "newer": new}
        for index, truth in versions.items():
            (folder / "news.txt").write_text(truth.text, "utf-8")
            build_index([folder / "news.txt"], index, BuildSettings(tokenized=True))
        if "soak" in trials:
            met.append(soak(folder, versions, arguments.minutes * 60))
        if "fairness" in trials:
            met.append(fairness(folder, folder / "news", old))
        if "bad" in trials:
            met.append(refuse_bad_requests(folder, folder / "news", old))
    sys.exit(0 if all(met) else "A target was missed.")


if __name__ == "__main__":
    main()
