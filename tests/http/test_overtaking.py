"""Small requests are answered while a batch is held up."""

import json
import select
from contextlib import closing
from http.client import HTTPConnection

from tests.http.corpus import MANY, MANY_COUNTS, count, plain_http
from tests.support.servers import ServerProcess, wait_until


def test_small_requests_overtake_a_batch_that_cannot_go_on(news):
    with (
        ServerProcess.counts(news, "--workers", 1) as server,
        plain_http(server.url) as http,
        closing(HTTPConnection(http.base_url.host, http.base_url.port, timeout=120)) as batch,
    ):
        server.wait_until_preloaded()
        wait_until(lambda: "headcount_workers 2.0" in http.get("/metrics").text, 60)
        # The worker for batches is the one that gives way. Suspended, it finishes nothing.
        for_batches = max(server.workers(), key=lambda worker: worker.nice())
        for_batches.suspend()
        try:
            batch.request("POST", "/v1/counts", json.dumps({"queries": MANY}))
            for pattern in "raising * from", "debt", "w1 *":
                reply = http.post("/v1/counts", json={"queries": [pattern]}, timeout=30)
                assert reply.json()["counts"] == [count(pattern)]
            answered, _, _ = select.select([batch.sock], [], [], 0)
            assert not answered
        finally:
            for_batches.resume()
        assert json.load(batch.getresponse())["counts"] == MANY_COUNTS
