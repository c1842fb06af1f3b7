"""One person's single queries, alone and while another sends all the batches allowed."""

import multiprocessing
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import orjson

from benchmarks.lab_truth import Truth
from headcount_client import Client, columns
from headcount_common.serving.bearer_tokens import add_token
from headcount_common.serving.settings import Limits
from tests.support.servers import ServerProcess

ROUNDS, SECONDS_A_PHASE = 3, 7
MEAN_PAUSE_SECONDS = 0.01
IN_FLIGHT = Limits().max_requests_each
TARGET = 10


def fairness(folder: Path, index: Path, truth: Truth) -> bool:
    tokens = folder / "fair-tokens.json"
    typist, trainer = add_token(tokens, "typist"), add_token(tokens, "trainer")
    idle, busy = [], []
    with ServerProcess.counts(index, "--tokens", tokens) as server:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        heavy = context.Process(
            target=_send_largest, args=(server.url, trainer, truth, theirs), daemon=True
        )
        heavy.start()
        theirs.close()
        batches = ours.recv()
        with Client(server.url, token=typist) as client:
            client.counts(truth.patterns[:1])
            # The phases alternate, so that other load on the machine falls on both alike.
            for _ in range(ROUNDS):
                idle += _time_singles(client, truth)
                ours.send("start")
                busy += _time_singles(client, truth)
                ours.send("stop")
                batches = ours.recv()
        ours.send("end")
        heavy.join()
    (idle_median, idle_tail), (median, tail) = (np.percentile(t, [50, 99]) for t in (idle, busy))
    print(f"Fairness: single queries in ms, at a load of {os.getloadavg()[0]:.1f}")
    print(f"  alone: median {idle_median:.1f}, 99th percentile {idle_tail:.1f} ({len(idle):,})")
    print(f"  beside {batches} largest batches, {IN_FLIGHT} at a time: ", end="")
    print(f"{median:.1f} and {tail:.1f} ({len(busy):,})")
    print(f"  ratio {tail / idle_tail:.1f}, target {TARGET} or less")
    return tail <= TARGET * idle_tail


def _time_singles(client: Client, truth: Truth) -> list[float]:
    """A query that falls due during a stall counts its wait, so a stall is not one sample."""
    pauses = np.random.default_rng(1).uniform(
        MEAN_PAUSE_SECONDS / 2, MEAN_PAUSE_SECONDS * 1.5, int(SECONDS_A_PHASE / MEAN_PAUSE_SECONDS)
    )
    times = []
    for number, due in enumerate(time.perf_counter() + pauses.cumsum()):
        if (early := due - time.perf_counter()) > 0:
            time.sleep(early)
            due = time.perf_counter()
        [count] = client.counts([truth.patterns[number]])
        times.append(1000 * (time.perf_counter() - due))
        assert count == truth.counts[number]
    return times


def _largest_batches(truth: Truth):
    """Each batch's path, body and media type, and a check of its reply."""
    limits = Limits()
    first, second = np.random.default_rng(1).integers(len(truth.words), size=(2, limits.max_pairs))
    pairs = {"words": truth.words, "first": first, "second": second}
    tops = [*truth.top] * (limits.max_queries // len(truth.top) + 1)
    tops = tops[: limits.max_queries]

    def gaps_are_right(reply):
        return np.array_equal(reply["gaps"], truth.gaps[first, second])

    def counts_are_right(reply):
        return np.array_equal(reply["counts"], truth.counts)

    def tops_are_right(reply):
        listed = ([(f["fill"], f["count"]) for f in result["top"]] for result in reply["results"])
        return all(found == truth.top[query] for found, query in zip(listed, tops, strict=True))

    json = "application/json"
    return [
        ("/v1/pairs", columns.encode(pairs), columns.MEDIA_TYPE, gaps_are_right),
        ("/v1/counts", orjson.dumps({"queries": truth.patterns}), json, counts_are_right),
        ("/v1/pairs", orjson.dumps(pairs, np.ndarray.tolist), json, gaps_are_right),
        ("/v1/top", orjson.dumps({"queries": tops, "k": 20}), json, tops_are_right),
    ]


def _send_largest(url: str, token: str, truth: Truth, orders) -> None:
    """Check each kind of reply once in full; later ones must equal it byte for byte."""
    headers = {"authorization": f"Bearer {token}"}
    with httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=300) as http:

        def post(path: str, body: bytes, kind: str) -> bytes:
            response = http.post(path, content=body, headers={"content-type": kind, "accept": kind})
            return response.raise_for_status().content

        checked = []
        for *request, is_right in _largest_batches(truth):
            reply = post(*request)
            assert is_right((orjson.loads if "json" in request[2] else columns.decode)(reply))
            checked.append((request, reply))

        def keep_one_in_flight(first: int) -> int:
            turn = first
            while not orders.poll():
                request, reply = checked[turn % len(checked)]
                assert post(*request) == reply
                turn += 1
            return turn - first

        orders.send(sent := 0)
        with ThreadPoolExecutor(IN_FLIGHT) as pool:
            while orders.recv() == "start":
                sent += sum(pool.map(keep_one_in_flight, range(IN_FLIGHT)))
                orders.recv()
                orders.send(sent)
