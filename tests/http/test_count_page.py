import csv
import json
import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.http.browser import PHONE, fits_the_screen, sign_in
from tests.http.corpus import NGRAMS, WORDS, served
from tests.support.servers import wait_until


@pytest.fixture(scope="module")
def site(news, pruned):
    with served(news, pruned) as service:
        yield service


@pytest.fixture
def opened(page, site):
    page.goto(site[0])
    sign_in(page, site[1])
    expect(page.locator("#about")).to_contain_text("news:")
    return page


def ask(page, *patterns):
    page.get_by_label("Patterns").fill("\n".join(patterns))
    page.keyboard.press("Enter")


def spreadsheet(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download spreadsheet").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_by_keyboard_from_token_to_chart(page, site):
    page.goto(site[0])
    sign_in(page, "wrong")
    expect(page.get_by_role("dialog")).to_contain_text("wrong, or was revoked")
    sign_in(page, site[1])
    expect(page.locator("#about")).to_contain_text("news:")
    page.keyboard.type("raising * from\n")
    expect(page.locator(".total")).to_have_text("8")
    expect(page.locator("#charts tbody tr").first).to_have_text("money337.5%")
    money, funds, *_ = (bar.bounding_box()["width"] for bar in page.locator(".bar").all())
    assert funds / money == pytest.approx(2 / 3, abs=0.01)
    assert site[1] not in page.url


def test_the_address_holds_the_query_and_the_index(opened):
    ask(opened, "raising * from")
    expect(opened.locator(".total")).to_have_text("8")
    opened.get_by_label("Index").select_option("pruned")
    expect(opened.locator(".total")).to_have_text("3")
    opened.reload()
    expect(opened.locator(".total")).to_have_text("3")
    opened.go_back()
    expect(opened.locator(".total")).to_have_text("8")
    expect(opened.get_by_label("Index")).to_have_value("news")


def test_comparing_patterns_and_why_one_is_zero(opened):
    ask(opened, "raising money", "", "i am", "door-handle")
    rows = opened.locator("#comparison tbody tr")
    expect(rows).to_contain_text(["3", "ignoring case, it counts 1", "“door - handle”"])
    opened.get_by_label("Ignore case").check()
    opened.get_by_label("Tokenize").check()
    expect(rows).to_have_text(["raising money3", "i am1", "door-handle1"])
    ask(opened, "raising", "", "a b c d e f")
    expect(opened.get_by_role("alert")).to_contain_text("Line 3, “a b c d e f”")
    expect(opened.locator("#results")).to_be_hidden()


def test_raw_text_is_asked_as_typed_unless_literally(page, make_index):
    with served(make_index(["The women's team."], tokenized=False)) as (url, token):
        page.goto(url + "/?q=women's")
        sign_in(page, token)
        expect(page.locator(".total")).to_have_text("1")
        expect(page.get_by_label("Tokenize")).to_be_hidden()
        page.get_by_label("Literal").check()
        expect(page.locator(".total")).to_have_text("0")
        page.get_by_role("button", name="Copy as Python").click()
        expect(page.locator("#code")).to_contain_text("tokenize=False")


def test_a_long_pasted_list_survives_a_reload_and_downloads_whole(opened):
    bigrams = [(one, other) for one in WORDS for other in WORDS]
    cells = "".join("\t".join(bigram) + " \r\n" for bigram in bigrams)
    opened.evaluate("text => navigator.clipboard.writeText(text)", cells)
    wait_until(lambda: opened.evaluate("navigator.clipboard.readText()").startswith("w0\tw0"))
    opened.get_by_label("Patterns").press("ControlOrMeta+V")
    expect(opened.get_by_label("Patterns")).not_to_be_empty()
    opened.keyboard.press("Enter")
    expect(opened.locator("#comparison h2")).to_have_text("1,600 patterns")
    opened.reload()
    expect(opened.locator("#comparison h2")).to_have_text("1,600 patterns")
    rows = spreadsheet(opened)[1:]
    assert [row[:2] for row in rows] == [[" ".join(b), str(NGRAMS[2][b])] for b in bigrams]


def test_tokens_stay_text(opened):
    ask(opened, "raising * from", "=1+1", '<img src=x onerror="alert(1)">', "the café")
    expect(opened.locator("#charts")).to_contain_text("<script>alert(1)</script>")
    assert opened.locator("#results img, #results script").count() == 0
    cells = {cell for row in spreadsheet(opened) for cell in row}
    assert {"'=1+1", "<script>alert(1)</script>", "the café"} <= cells
    assert not any(cell.startswith("=") for cell in cells)


def test_copied_requests_run(opened, site, tmp_path):
    ask(opened, "RAISING * from", "it's $(date) \"\\* `x`")
    opened.get_by_label("Ignore case").check()
    expect(opened.locator(".total")).to_have_text("8")

    def run(button, *program):
        opened.get_by_role("button", name=button).click()
        expect(opened.locator("#copied")).to_have_text("Copied.")
        code = opened.evaluate("navigator.clipboard.readText()")
        assert site[1] not in code
        env = os.environ | {"HEADCOUNT_TOKEN": site[1]}
        return subprocess.check_output([*program, "-c", code], env=env, cwd=tmp_path, text=True)

    reply = json.loads(run("Copy as curl", "sh"))
    assert reply["results"][0]["total"] == 8
    assert set(reply["unknown"]) == {"it's", "$(date)", '"*', "`x`"}
    assert run("Copy as Python", sys.executable).splitlines()[1] == "it's $(date) \"\\* `x` 0 []"


def test_on_a_phone(opened):
    opened.set_viewport_size(PHONE)
    ask(opened, "raising * from")
    opened.get_by_role("button", name="Add a pattern").click()
    opened.keyboard.insert_text("x" * 200)
    opened.get_by_role("button", name="Count", exact=True).click()
    expect(opened.locator("#comparison tbody tr")).to_have_count(2)
    opened.get_by_role("button", name="Copy as curl").click()
    assert fits_the_screen(opened)
