"""A server's second month, with a real server that never stops."""

import json
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from headcount_client import AccessError, Client, IndexNotServedError
from tests.client.test_other_languages import ROOT, run
from tests.http.corpus import plain_http
from tests.project.test_manual import blocks
from tests.support.servers import HEADCOUNT, ServerProcess, wait_until

TODAY = datetime.now(UTC).date()


def test_the_manuals_commands_while_it_serves(tmp_path):
    if not shutil.which("rsync"):
        pytest.skip("needs rsync")
    for month, text in ("january", "The mill closed."), ("february", "The mill burnt."):
        (tmp_path / month).mkdir()
        (tmp_path / month / "news.txt").write_text(text)
    (tmp_path / "new-release").symlink_to(sys.prefix)
    environment = os.environ | {
        "PATH": f"{Path(HEADCOUNT).parent}:{os.environ['PATH']}",
        "LAB": "lab",
    }

    def do(script):
        command = ["bash", "-e", "-c", script]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def mills():
        with Client(server.url, token=token) as client:
            return client.counts(["mill"])[0]

    start, add, back, usage, backup, restore, upgrade = blocks("docs/keeping.md", "sh")
    do(start)
    lab, token = tmp_path / "lab", (tmp_path / "ada.token").read_text().strip()
    (serving,) = blocks("docs/keeping.md", "text")
    arguments = serving.replace("$LAB", str(lab)).split()[2:-1]
    with ServerProcess.counts(*arguments) as server, Client(server.url, token=token) as early:
        assert early.counts(["mill"]) == [1]
        listed = do(add).splitlines()[-2:]
        assert [line.split("\t")[2::3] for line in listed] == [
            ["kept", "january"],
            ["current", "january, february"],
        ]
        asking = f"HEADCOUNT_URL={server.url} HEADCOUNT_TOKEN={token} headcount indexes list"
        assert do(asking).splitlines() == listed
        assert (mills(), early.counts(["mill"])) == (2, [1])
        do(back)
        assert mills() == 1
        wait_until(lambda: server.log.count('"/v1/counts"') == 4)
        (tmp_path / "server.log").write_text(server.log)
        assert do(usage.replace("2027-01-01", str(TODAY - timedelta(1)))).startswith(
            "ada\tnews\t4\t4\t"
        )
        do(backup)
        shutil.rmtree((lab / "indexes/news").resolve())
        (lab / "tokens.json").unlink()
        do(f"{backup.partition('backup/')[0]}backup/ || true")
        do(restore)
        assert mills() == 1
    # tests/install installs the package.
    assert do(upgrade.partition("\n")[2]).endswith("the *\t1\n")


@pytest.fixture
def lab(headcount, make_index, tmp_path):
    """A server of `news` and `wiki`. `tokens` runs a command, and returns what it prints."""

    def tokens(*arguments):
        done = headcount("tokens", *arguments, "--tokens", tmp_path / "tokens.json")
        assert not done.error, done
        return done.out.strip()

    for name, times in ("news", 1), ("wiki", 2):
        shutil.copytree(make_index(["a mill"] * times), tmp_path / "library" / name)
    tokens("add", "keeper")
    options = "--tokens", tmp_path / "tokens.json", "--default-index", "wiki", "--workers", 1
    with ServerProcess.counts(tmp_path / "library", *options) as server:
        server.tokens = tokens
        yield server


def count(lab, token, **options):
    with Client(lab.url, token=token, **options) as client:
        return client.counts(["mill"])[0]


def test_a_default_index_and_changed_tokens(lab, tmp_path):
    ada = lab.tokens("add", "ada", "--expires", TODAY + timedelta(1))
    assert (count(lab, ada), count(lab, ada, index="news")) == (2, 1)
    with plain_http(lab.url, ada) as http:
        assert http.get("/v1/counts?q=mill").json()["index"]["name"] == "wiki"
        assert len(http.post("/v1/compare", json={"queries": ["a"]}).json()["indexes"]) == 2
    script = (
        'import { Client } from "./headcount.js"; console.log((await new Client().info()).name)'
    )
    folder = ROOT / "clients" / "javascript"
    assert run((lab.url, ada), "node", "--input-type=module", input=script, cwd=folder) == "wiki\n"

    lab.tokens("change", "ada", "--index", "news")
    assert count(lab, ada) == 1
    with plain_http(lab.url, ada) as http:
        assert "wiki" not in http.get("/v1/indexes").text
    with pytest.raises(IndexNotServedError):
        count(lab, ada, index="wiki")
    stored = json.loads((tmp_path / "tokens.json").read_text())
    assert stored["format_version"] == 2
    assert stored["people"]["ada"]["expires"] == str(TODAY + timedelta(1))

    lab.tokens("change", "ada", "--expires", yesterday := TODAY - timedelta(1))
    with pytest.raises(AccessError, match=f"expired after {yesterday}"):
        count(lab, ada)
    assert f"ada\tnews\texpired after {yesterday}" in lab.tokens("list")
    lab.tokens("change", "ada", "--expires", "never", "--all-indexes")
    assert count(lab, ada) == 2
    assert json.loads((tmp_path / "tokens.json").read_text())["format_version"] == 1


def test_no_other_index_answers_for_a_damaged_default(lab, tmp_path):
    ada = lab.tokens("add", "ada")
    shutil.rmtree(tmp_path / "library/wiki")
    with plain_http(lab.url, ada) as http:
        wait_until(lambda: http.get("/v1/counts?q=mill").status_code != 200)
    with pytest.raises(IndexNotServedError, match="named wiki"):
        count(lab, ada)


def test_usage_is_in_the_log_and_on_no_route(lab, headcount, tmp_path):
    ada, ben = lab.tokens("add", "ada"), lab.tokens("add", "ben")
    with Client(lab.url, token=ada) as client:
        client.counts(["a", "mill", "a mill"])
        client.compare(["a"])
    count(lab, ben, index="news")
    with plain_http(lab.url, ben) as http:
        assert http.post("/v1/counts", json={}).status_code == 422
        assert not any(name in http.get("/metrics").text for name in ("ada", "wiki"))
    wait_until(lambda: '"/metrics"' in lab.log)
    lines = (f"counts-1  | {line}\r\n" for line in [*lab.log.splitlines(), '{"time":"2","person"'])
    (log := tmp_path / "log").write_bytes(b"caf\xe9 \0\0\n" + "".join(lines).encode())
    rows = map(json.loads, headcount("tokens", "usage", log, "--json").out.splitlines())
    assert [list(row.values())[:4] for row in rows] == [
        ["ada", "news", 1, 1],
        ["ada", "wiki", 2, 4],
        ["ben", "", 1, 0],
        ["ben", "news", 1, 1],
    ]
    later = headcount("tokens", "usage", log, "--since", TODAY + timedelta(2))
    assert (later.out, later.error) == ("", None) and "no requests" in later.err


def test_slips_are_refused(headcount, make_index, tmp_path):
    file = "--tokens", tmp_path / "tokens.json"
    assert "2030-06-30" in headcount("tokens", "add", "ada", *file, "--expires", "6/7/30").error
    assert "has no token" in headcount("tokens", "change", "ada", *file, "--all-indexes").error
    refused = headcount("serve", make_index(["a"]), "--port", 0, "--default-index", "newz").error
    assert "'newz' is not among those served: index" in refused
