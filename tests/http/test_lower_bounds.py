"""A count that may be short says so: in replies, both clients, the command and the page."""

import json
import os
import pickle
import pty
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from headcount_client import Client, columns
from headcount_service.indexing import BuildSettings, import_counts
from tests.http.browser import cells, saved, sign_in
from tests.http.corpus import plain_http, served
from tests.support.servers import HEADCOUNT

QUERIES = ["raising money", "raising *", "raising funds", ["raising", ["money", "it"]]]
SHORT = {
    "news": [False, False, False, False],
    "pruned": [False, True, True, True],
    "merged": [True, True, True, True],
}


@pytest.fixture(scope="module")
def merged(pruned, make_index, tmp_path_factory):
    other = make_index(["raising money from us"] * 3, min_count=3, lowercase=True, order=3)
    folder = tmp_path_factory.mktemp("indexes") / "merged"
    import_counts([pruned, other], folder, BuildSettings())
    return folder


@pytest.fixture(scope="module")
def site(news, pruned, merged):
    with served(news, pruned, merged, max_queries=3) as service:
        yield service


def test_replies_in_json_and_in_columns(site):
    request = {"queries": QUERIES[:3], "index": "pruned"}
    with plain_http(*site) as http:
        for route in ("/v1/counts", "/v1/top"):
            reply = http.post(route, json=request).json()
            binary = http.post(route, json=request, headers={"accept": columns.MEDIA_TYPE})
            assert reply["at_least"] == [False, True, True]
            assert columns.decode(binary.content)["at_least"].tolist() == [0, 1, 1]
            assert reply["exact"] == {"1": "found", "2": "found", "3": "found"}
        assert reply["fillers_at_least"] == [False] * 3


@pytest.mark.parametrize("name", SHORT)
def test_the_python_client_through_repeats_and_chunks(site, name):
    queries, short = QUERIES * 2, SHORT[name] * 2
    with Client(site[0], token=site[1], index=name) as client:
        counts, at_least = client.counts_with_bounds(queries)
        assert (counts.tolist(), at_least.tolist()) == (client.counts(queries).tolist(), short)
        assert [answer.at_least for answer in client.explain(queries)] == short
        tops = client.top(queries, 2)
        assert [top.at_least for top in tops] == short
        assert tops[1].top[0].at_least == (name == "merged")
        assert pickle.loads(pickle.dumps(tops[1])).at_least == short[1]
        assert ("at_least=True" in repr(tops[1])) == short[1]
        pairs = client.pairs(["raising", "raising"], ["money", "funds"], max_gap=1)
        assert pairs.gaps_at_least.tolist() == [short[:2], [short[2], short[1]]]


def test_the_javascript_client(site):
    if not shutil.which("node"):
        pytest.skip("needs node")
    module = Path(__file__).parents[2] / "clients/javascript/headcount.js"
    script = f"""
        import {{ Client }} from {json.dumps(module.as_uri())};
        const client = new Client({json.dumps(site[0])}, {{ index: "pruned" }});
        const queries = {json.dumps(QUERIES)};
        console.log(JSON.stringify([
          await client.countsWithBounds(queries),
          await client.explain(queries),
          await client.top(queries, 1),
          await client.pairs([["raising", "money"]], {{ maxGap: 1 }}),
        ]));"""
    env = os.environ | {"HEADCOUNT_TOKEN": site[1]}
    printed = subprocess.check_output(["node", "--input-type=module", "-e", script], env=env)
    *calls, [pair] = json.loads(printed)
    for results in calls:
        assert [result.get("atLeast", False) for result in results] == SHORT["pruned"]
    assert calls[2][1]["top"] == [{"fill": ["money"], "count": 3}]
    assert pair["atLeast"] == {"gaps": [False, True], "firstCount": False, "secondCount": False}


def test_a_zero_after_a_merge_blames_no_cut_off(site):
    with Client(site[0], token=site[1], index="merged") as client:
        for answer in client.explain(["money raising", "funds"]):
            assert "the text may still have this" in answer.reason
            assert "seen under" not in answer.reason


def test_the_command_on_a_terminal_in_a_pipe_and_as_json(site):
    env = os.environ | {"HEADCOUNT_URL": f"{site[0]}/?index=pruned", "HEADCOUNT_TOKEN": site[1]}
    command = [HEADCOUNT, "query", "raising * from", "raising money", "--top", "1"]
    screen, terminal = pty.openpty()
    subprocess.run(command, stdout=terminal, env=env, check=True)
    lines = [" ".join(line.split()) for line in os.read(screen, 4096).decode().splitlines()]
    os.close(screen)
    os.close(terminal)
    assert lines == ["at least 3 raising * from", "3 money", "3 raising money"]
    piped = subprocess.run(command, env=env, capture_output=True, text=True)
    assert piped.stdout == "raising * from\t3\nraising * from\t3\tmoney\nraising money\t3\n"
    assert piped.stderr == "raising * from: at least 3\n"
    objects = map(json.loads, subprocess.check_output([*command, "--json"], env=env).splitlines())
    assert [fields.get("at_least") for fields in objects] == [True, None]


def test_the_page(page, site, tmp_path):
    page.goto(f"{site[0]}/?q=raising+*+from&q=raising+money&index=pruned")
    sign_in(page, site[1])
    rows = page.locator("#overview tbody tr")
    expect(rows).to_have_text(
        [re.compile("^raising . fromat least 3"), re.compile("^raising money3")]
    )
    expect(page.locator("#cards")).to_contain_text("at least 3 in pruned")
    expect(page.locator("#cards")).to_contain_text("1 of at least 1 different fillers")
    expect(page.locator("#cards tbody td:nth-child(3)")).to_have_text(["3"])
    assert "%" not in page.locator("#cards").text_content()
    rows = cells(saved(page, "patterns", "Spreadsheet", tmp_path))[1:]
    assert [[row[2], row[7]] for row in rows] == [["at least", "exact"], ["exact", None]]
    page.get_by_label("Index").select_option("merged")
    expect(page.locator("#cards tbody td:nth-child(3)")).to_have_text(["at least 6"])
    expect(page.locator("#about")).not_to_contain_text("cut-off")
