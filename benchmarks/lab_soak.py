"""A hundred clients on the whole stack, while mishaps follow one another."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from benchmarks.lab_mishaps import Mishaps
from benchmarks.lab_truth import Truth
from headcount_client import Client, ClientError
from headcount_common.serving.bearer_tokens import add_token
from headcount_service.store.manifest import read_manifest
from tests.support.stack import Stack

CLIENTS = 100
MEAN_PAUSE_SECONDS = 0.5
CALLS_A_JOB = 40
FLAT = 1.1


def soak(folder: Path, versions: dict[Path, Truth], seconds: float) -> bool:
    truths = {read_manifest(index).fingerprint: truth for index, truth in versions.items()}
    with Stack(folder) as stack, ThreadPoolExecutor(CLIENTS + 1) as pool:
        tokens = [add_token(folder / "state" / "tokens.json", f"p{n}") for n in range(CLIENTS)]
        mishaps = Mishaps(stack, [*versions])
        watched = [stack.running["counts", 0].processes()[0], *mishaps.spared]
        end = time.monotonic() + seconds

        def person(number: int) -> Counter[str]:
            tally, chance = Counter(), random.Random(number)
            while time.monotonic() < end:
                # A quarter of the people run one long job, which must stay with its version.
                calls = CALLS_A_JOB if number % 4 else 10**9
                with Client(stack.counts_url, token=tokens[number]) as client:
                    while (calls := calls - 1) and time.monotonic() < end:
                        try:
                            fingerprint = client.info().fingerprint
                            tally += _call(client, truths[fingerprint], chance)
                            tally[fingerprint] += 1
                        except ClientError as error:
                            print(f"  failed: {error}")
                            tally["failed"] += 1
                        time.sleep(chance.uniform(0, 2 * MEAN_PAUSE_SECONDS))
            return tally

        people = pool.map(person, range(CLIENTS))
        happening = pool.submit(mishaps.happen_until, end)
        memory = []
        while time.monotonic() < end:
            memory.append([*map(_own_megabytes, watched)])
            time.sleep(1)
        tally, happened = sum(people, Counter()), happening.result()
        cpu_seconds = [process.cpu_times().user for process in watched]
    fifths = np.array([np.median(part, axis=0) for part in np.array_split(memory, 5)]).T
    calls = " and ".join(f"{tally[fingerprint]:,}" for fingerprint in truths)
    print(f"Soak: {CLIENTS} clients, {seconds:.0f} s, {tally['answers']:,} answers checked")
    print(f"  {calls} calls to the two versions")
    print(f"  {tally['wrong']} calls with a wrong count, {tally['failed']} failed calls")
    print("  " + ", ".join(f"{times} {name}" for name, times in happened.items()))
    names = "front", "worker for small requests", "worker for batches"
    for name, own, cpu in zip(names, fifths, cpu_seconds, strict=True):
        print(f"  the {name}: {cpu:.0f} CPU seconds, and by fifths", *map(round, own), "MB")
    is_flat = (fifths[:, -1] <= FLAT * fifths[:, 1]).all()
    return all(map(tally.get, truths)) and not tally["wrong"] and not tally["failed"] and is_flat


def _own_megabytes(process: psutil.Process) -> float:
    """Without mapped files, which the system can take back."""
    assert process.status() != psutil.STATUS_ZOMBIE
    memory = process.memory_info()
    return (memory.rss - memory.shared) / 2**20


def _call(client: Client, truth: Truth, chance: random.Random) -> Counter[str]:
    kind = chance.choices(["counts", "top", "pairs"], [6, 2, 2])[0]
    if kind == "counts":
        size = chance.choice([1, 1, 1, 30, 1000, 10_000])
        start = chance.randrange(len(truth.patterns) - size)
        found = client.counts(truth.patterns[start : start + size])
        right = (found == truth.counts[start : start + size]).all()
    elif kind == "top":
        patterns = chance.sample(list(truth.top), size := chance.choice([1, 100]))
        right = [top.top for top in client.top(patterns, 20)] == [truth.top[p] for p in patterns]
    else:
        size = chance.choice([300, 30_000])
        generator = np.random.default_rng(chance.getrandbits(32))
        first, second = generator.integers(len(truth.words), size=(2, size))
        found = client.pairs(first, second, words=truth.words).gaps
        right = (found == truth.gaps[first, second]).all()
    return Counter(answers=size, wrong=int(not right))
