"""docker-compose.yml: what it declares, and its commands and nginx run as local processes."""

import pytest

from benchmarks.stack import ROOT, Stack, compose_services, missing_programs
from headcount_client import Client
from tests.http.corpus import LINES, plain_http

pytestmark = pytest.mark.skipif(bool(missing_programs()), reason=f"needs {missing_programs()}")


def test_the_file_is_safe_by_default():
    services = compose_services()
    assert {port["host_ip"] for s in services.values() for port in s.get("ports", [])} == {
        "127.0.0.1"
    }
    assert compose_services(PUBLISH="192.0.2.1")["proxy"]["ports"][0]["host_ip"] == "192.0.2.1"
    for name in ("counts", "parser", "proxy"):
        assert services[name]["healthcheck"]["test"]
        assert all(volume["read_only"] for volume in services[name]["volumes"])
    assert services["proxy"]["user"] == "101"
    assert "USER 10001" in (ROOT / "Dockerfile").read_text()


def test_the_stack_from_no_data_to_a_labs_own_model(tmp_path):
    with Stack(tmp_path, BUILD_OPTIONS="--tokenized", TRAIN_OPTIONS="--passes 1") as stack:
        token = stack.token
        with (
            plain_http(stack.counts_url, token) as counts,
            plain_http(stack.parse_url, token) as parser,
            Client(stack.counts_url, token=token, retries=0) as job,
        ):
            starter = job.info().fingerprint
            [in_starter] = job.counts(["protect * from"])
            assert in_starter > 0
            assert counts.get("/v1/indexes", headers={"authorization": ""}).status_code == 401
            assert parser.get("/counts/v1/counts?q=confidential").json()["counts"]
            assert (
                counts.post("/v1/top", content=bytes(65 << 20)).json()["error"]["code"]
                == "too_large"
            )
            text = "\n".join(LINES[:7] * 3)
            trees = parser.post("/v1/parse", json={"text": text, "format": "conllu"})

            (tmp_path / "data" / "text").mkdir()
            (tmp_path / "data" / "text" / "news.txt").write_text("\n".join(LINES))
            (tmp_path / "data" / "train.conllu").write_text(trees.raise_for_status().text)
            stack.run("index")
            reply = counts.get("/v1/counts", params={"q": "raising * from"}).json()
            assert reply["counts"] == [8]
            assert stack.run("index").stdout == ""  # Nothing has changed, so nothing is built.
            assert stack.token == token
            assert (
                parser.post("/v1/parse", json={"text": "Hi."}).json()["index"]["fingerprint"]
                == starter
            )

            stack.running["counts", 1].process.kill()
            assert [job.counts(["protect * from"])[0] for _ in range(6)] == [in_starter] * 6

            stack.run("train")
            logs = stack.running["parser", 0].log
            stack.running["parser", 0].stop()
            down = parser.get("/v1/model")
            assert (down.status_code, down.headers["retry-after"]) == (503, "1")
            stack.start("parser")
            stack.wait_until_healthy("parser")
            assert parser.post("/v1/parse", json={"text": "Hi."}).json()["index"] == reply["index"]

        logs += "".join(server.log for server in stack.running.values())
        logs += (tmp_path / "access.log").read_text()
        assert logs.count(trees.headers["x-request-id"]) == 2  # In nginx's log, and the parser's.
        assert token not in logs
        assert "confidential" not in logs
