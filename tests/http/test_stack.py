"""docker-compose.yml: what it declares, and its commands and nginx run as local processes."""

import json
import lzma
import re
import socket
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from headcount_client import Client
from headcount_service.starter import COUNTS_FILE
from tests.http.corpus import LINES, plain_http
from tests.support.servers import wait_until
from tests.support.stack import Stack, compose_services, missing_programs

pytestmark = pytest.mark.skipif(bool(missing_programs()), reason=f"needs {missing_programs()}")


def test_the_file_is_safe_by_default():
    services = compose_services()
    assert {port["host_ip"] for s in services.values() for port in s.get("ports", [])} == {
        "127.0.0.1"
    }
    assert compose_services(PUBLISH="192.0.2.1")["proxy"]["ports"][0]["host_ip"] == "192.0.2.1"
    for name in ("counts", "parser", "proxy"):
        assert services[name]["healthcheck"]["test"]
        assert all(volume["read_only"] for volume in services[name].get("volumes", []))
    # The clone's files may be closed to the containers' users.
    volumes = [volume for service in services.values() for volume in service.get("volumes", [])]
    assert {volume["target"] for volume in volumes if volume["type"] == "bind"} == {"/data"}


@pytest.fixture
def dockers_proxy():
    """The variables that Docker sets behind a proxy. This one refuses every connection."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        given = {"http_proxy": url, "https_proxy": url, "all_proxy": url, "no_proxy": "lab.invalid"}
        yield given | {name.upper(): value for name, value in given.items()}


def count_in_the_starters_table(pattern):
    rows = re.findall(
        f"(?m)^{pattern}\t(\\d+)$", lzma.decompress(COUNTS_FILE.read_bytes()).decode()
    )
    return sum(map(int, rows))


def test_long_addresses_are_answered_as_without_nginx(tmp_path):
    with Stack(tmp_path, REPLICAS="1") as stack:
        token, replica = stack.token, stack.addresses["counts", 0]
        places = [stack.counts_url, f"{stack.parse_url}/counts"]
        places.append(stack.counts_url.replace("127.0.0.1", replica))

        def ask(url, queries=1, header=""):
            """httpx refuses to send so long an address."""
            place = urlsplit(url)
            path = f"{place.path}/v1/counts?" + "&".join(["q=protect+*+from"] * queries)
            with closing(HTTPConnection(place.netloc)) as connection:
                headers = {"authorization": f"Bearer {token}", "x-padding": header}
                connection.request("GET", path, headers=headers)
                reply = connection.getresponse()
                body = json.load(reply)
            return reply.status, body["error"]["code"] if "error" in body else len(body["counts"])

        for url in places:
            assert ask(url, 800) == (200, 800)
            assert ask(url, 7000) == (200, 7000)
            for queries, padding in [(8000, 0), (1, 140_000), (7000, 100_000), (7000, 11_950)]:
                assert ask(url, queries, "x" * padding) == (431, "headers_too_large")

        with plain_http(stack.parse_url, token) as parser:
            moved = parser.get("/counts?q=a", headers={"host": "localhost:9"})
        assert (moved.status_code, moved.headers["location"]) == (301, "/counts/?q=a")


def test_the_stack_from_no_data_to_a_labs_own_model(tmp_path, dockers_proxy):
    environment = dockers_proxy | {"HEADCOUNT_ALLOWED_HOSTS": "lab.invalid"}
    options = {"BUILD_OPTIONS": "--tokenized", "TRAIN_OPTIONS": "--passes 1"}
    with Stack(tmp_path, environment, **options) as stack:
        token, access_log = stack.token, tmp_path / "access.log"
        with (
            plain_http(stack.counts_url, token) as counts,
            plain_http(stack.parse_url, token) as parser,
            Client(stack.counts_url, token=token, retries=0) as job,
        ):
            starter = job.info().fingerprint
            [in_starter] = job.counts(["protect * from"])
            assert in_starter == count_in_the_starters_table(r"protect \S+ from") > 0
            for host, status in {"lab.invalid": 200, "other.invalid": 400}.items():
                assert counts.get("/v1/indexes", headers={"host": host}).status_code == status
            assert counts.get("/v1/indexes", headers={"authorization": ""}).status_code == 401
            asked = parser.get(
                "/counts/v1/counts", params={"q": ["protect * from", "confidential x"]}
            )
            assert asked.json()["counts"] == [in_starter, 0]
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

            stack.start("counts", 1)
            stack.wait_until_healthy("counts", 1)
            moved = stack.addresses["counts", 1]
            wait_until(lambda: counts.get("/v1/indexes") and f"{moved}:" in access_log.read_text())

            stack.run("train")
            logs = stack.running["parser", 0].log
            stack.running["parser", 0].stop()
            down = parser.get("/v1/model")
            assert (down.status_code, down.headers["retry-after"]) == (503, "1")
            stack.start("parser")
            stack.wait_until_healthy("parser")
            wait_until(lambda: parser.get("/v1/model").is_success)
            assert parser.post("/v1/parse", json={"text": "Hi."}).json()["index"] == reply["index"]

        logs += "".join(server.log for server in stack.running.values())
        logs += access_log.read_text()
        assert logs.count(trees.headers["x-request-id"]) == 2  # In nginx's log, and the parser's.
        assert token not in logs
        assert "confidential" not in logs
