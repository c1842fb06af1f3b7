"""Twenty clients on the whole stack, while an index is replaced and processes are killed."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.lab_truth import Truth
from benchmarks.stack import Stack
from headcount_client import Client, ClientError
from headcount_serving.tokens import add_token

CLIENTS = 20
MEAN_PAUSE_SECONDS = 0.5
CALLS_A_JOB = 40
FLAT = 1.1


def soak(folder: Path, old: Truth, new: Truth, seconds: float) -> bool:
    text = folder / "data" / "text" / "news.txt"
    text.parent.mkdir(parents=True)
    text.write_text(old.text, "utf-8")
    with (
        Stack(folder, BUILD_OPTIONS="--tokenized") as stack,
        ThreadPoolExecutor(CLIENTS + 1) as pool,
    ):
        tokens = [add_token(folder / "state" / "tokens.json", f"p{n}") for n in range(CLIENTS)]
        with Client(stack.counts_url, token=tokens[0]) as client:
            first = client.info().fingerprint
        end, events = time.monotonic() + seconds, {}

        def person(number: int) -> Counter[str]:
            tally, chance = Counter(), random.Random(number)
            while time.monotonic() < end:
                # A quarter of the people run one long job, which must stay with the old version.
                calls = CALLS_A_JOB if number % 4 else 10**9
                with Client(stack.counts_url, token=tokens[number]) as client:
                    while (calls := calls - 1) and time.monotonic() < end:
                        try:
                            is_old = client.info().fingerprint == first
                            tally += _call(client, old if is_old else new, chance)
                            tally["old" if is_old else "new"] += 1
                        except ClientError as error:
                            print(f"  failed: {error}")
                            tally["failed"] += 1
                        time.sleep(chance.uniform(0, 2 * MEAN_PAUSE_SECONDS))
            return tally

        def happened(event: str) -> None:
            events[event] = seconds - (end - time.monotonic())

        def disturb() -> None:
            time.sleep(0.2 * seconds)
            text.write_text(new.text, "utf-8")
            stack.run("index")
            happened("index replaced")
            time.sleep(max(0, end - 0.5 * seconds - time.monotonic()))
            _when_busy(stack.running["counts", 0].workers()[0]).kill()
            happened("worker killed")
            time.sleep(0.1 * seconds)
            _when_busy(stack.running["counts", 1].processes()[0]).kill()
            happened("replica killed")
            time.sleep(5)
            stack.start("counts", 1)  # As Docker's restart policy would.

        people, disturbing = pool.map(person, range(CLIENTS)), pool.submit(disturb)
        memory = []
        while time.monotonic() < end:
            memory.append(stack.running["counts", 0].private_megabytes())
            time.sleep(1)
        tally = sum(people, Counter())
        disturbing.result()
    fifths = [float(np.median(part)) for part in np.array_split(memory, 5)]
    print(f"Soak: {CLIENTS} clients, {seconds:.0f} s, {tally['answers']:,} answers checked")
    print(f"  {tally['old']:,} calls to the old version and {tally['new']:,} to the new")
    print(f"  {tally['wrong']} calls with a wrong count, {tally['failed']} failed calls")
    print("  one replica's own memory by fifths, MB:", *map(round, fifths))
    print("  " + ", ".join(f"{event} at {at:.0f} s" for event, at in events.items()))
    in_time = max(events.values()) < seconds and tally["new"] > 0
    is_flat = fifths[-1] <= FLAT * fifths[1]
    return in_time and not tally["wrong"] and not tally["failed"] and is_flat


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


def _when_busy(process):
    """A kill should land in the middle of a request."""
    deadline = time.monotonic() + 5
    while time.monotonic() < deadline:
        before = process.cpu_times().user
        time.sleep(0.005)
        if process.cpu_times().user > before:
            break
    return process
