import json
import re
import shutil
import sys
from functools import partial

import pytest
from playwright.sync_api import expect

from headcount.annotator import ParsingAnnotator
from headcount_common.serving.bearer_tokens import add_token, revoke_token
from headcount_service.library.versions import install, retire
from tests.http.browser import (
    PHONE,
    cells,
    fits_the_screen,
    picture_texts,
    proxied,
    saved,
    sign_in,
    through_libreoffice,
)
from tests.http.corpus import LINES, NGRAMS, WORDS, plain_http, served
from tests.http.count_page import ask, box, follow, labels, run_copied
from tests.support.servers import ServerProcess


@pytest.fixture(scope="module")
def site(news, pruned, make_index, tmp_path_factory):
    lines, annotator = [*LINES, *["They raise money ."] * 25], ParsingAnnotator.of(None, None, None)
    text = make_index(lines, keep_text=True, annotator=annotator, lowercase=True, order=2)
    with served(
        news, pruned, shutil.copytree(text, tmp_path_factory.mktemp("site") / "text")
    ) as service:
        yield service


@pytest.fixture
def opened(page, site):
    page.goto(site[0])
    sign_in(page, site[1])
    expect(page.locator("#about")).to_contain_text("news:")
    return page


def test_by_keyboard_from_token_to_chart(page, site, tmp_path):
    page.goto(site[0])
    sign_in(page, "wrong")
    expect(page.get_by_role("dialog")).to_contain_text("wrong, or was revoked")
    sign_in(page, site[1])
    expect(page.locator("#about")).to_contain_text("news:")
    page.keyboard.type("raising * from\n")
    expect(page.locator(".total")).to_have_text("8")
    expect(page.locator("#cards tbody tr").first).to_contain_text("money337.5%")
    expect(page.locator("#cards .heading")).to_contain_text("in news · 7")
    expect(page.locator("#about")).to_contain_text("rates are per million of 11,")
    money, funds, *_ = (bar.bounding_box()["width"] for bar in page.locator(".bar").all())
    assert funds / money == pytest.approx(2 / 3, abs=0.01)
    assert site[1] not in page.url
    assert {"raising * from", "money", "=1+1"} <= set(picture_texts(page, "fillers", tmp_path))


def test_enter_between_phrases_makes_a_list(opened):
    opened.keyboard.type("raising money\nraising funds\nraising it\n")
    expect(opened.locator("#overview tbody th")).to_have_text(
        ["raising money", "raising funds", "raising it"]
    )
    box(opened).evaluate("box => box.setSelectionRange(13, 13)")
    opened.keyboard.type("\nraising\n")
    expect(opened.locator("#overview tbody th").nth(1)).to_have_text("raising")
    expect(box(opened)).to_have_value("raising money\nraising\nraising funds\nraising it\n")


def test_the_address_holds_all_that_is_shown(opened):
    ask(opened, "raising * from")
    expect(opened.locator(".total")).to_have_text("8")
    opened.get_by_label("Index").select_option("pruned")
    expect(opened.locator("#cards .heading")).to_contain_text("at least 3 in pruned")
    opened.reload()
    expect(opened.locator(".total")).to_have_text("3")
    opened.evaluate("history.back()")
    expect(opened.locator(".total")).to_have_text("8")
    expect(opened.get_by_label("Index")).to_have_value("news")


def test_a_link_keeps_its_index_through_a_dismissed_prompt_and_an_example(page, site):
    page.goto(f"{site[0]}/?index=pruned")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("alert")).to_contain_text("needs a token")
    ask(page, "raising")
    sign_in(page, site[1])
    expect(page.locator("#cards .heading")).to_contain_text("in pruned")
    follow(page, "rais*")
    expect(page.locator("#cards .heading")).to_contain_text("rais*at least 8 in pruned")


def test_a_draft_outlives_a_reload_and_a_link(opened):
    box(opened).fill("half a thought")
    opened.reload()
    expect(box(opened)).to_have_value("half a thought")
    follow(opened, "rais*")
    expect(box(opened)).to_have_value("rais*")
    opened.evaluate("history.back()")
    expect(box(opened)).to_have_value("half a thought")
    follow(opened, "rais*")
    box(opened).fill("rais* more")
    follow(opened, "Variants")
    expect(box(opened)).to_have_value("rais* more")
    follow(opened, "rais*")
    expect(box(opened)).to_have_value("rais*")
    opened.evaluate("history.back()")
    expect(box(opened)).to_have_value("rais* more")


def test_a_zero_offers_its_remedy_as_a_link(opened):
    ask(opened, "raising money", "", "i am", "door-handle", "raising ... from")
    counts = opened.locator("#overview td:nth-child(3)")
    expect(counts).to_have_text(["3", "0", "0", "0"])
    for remedy in "Count door - handle", "Count raising *{0,3} from", "Ignore case":
        follow(opened, remedy)
    expect(counts).to_have_text(["3", "1", "1", "8"])


def test_a_zero_among_several_patterns_leads_across_corpora(opened):
    ask(opened, "raising money", "raise money")
    opened.locator("#overview").get_by_role("link", name="Across corpora").click()
    expect(opened.locator(".wide h2")).to_have_text("raise money")
    expect(opened.locator(".wide td:nth-child(4)")).to_have_text(["0", "at least 0", "25"])


def test_the_window_of_collocates_allows_for_alternatives_of_several_tokens(page, make_index):
    lines = ["So we can't go home now.", "So we won't go home now."] * 3
    with served(make_index(lines, tokenized=False)) as (url, token):
        page.goto(url + "/?q=can't|won't go&view=collocates")
        sign_in(page, token)
        expect(page.locator("#cards td:nth-child(4)")).to_have_text(["6"] * 4)
        assert set(labels(page).all_text_contents()) == {"So", "we", "home", "now"}
        expect(page.get_by_label("Words after").locator("option")).to_have_text(["0", "1", "2"])


def test_the_default_index_is_chosen_unless_the_address_names_one(opened, site):
    def with_a_default(route):
        route.fulfill(json=listed | {"default": "pruned"})

    with plain_http(*site) as http:
        listed = http.get("/v1/indexes").json()
    opened.route("**/v1/indexes", with_a_default)
    for address, name in ("", "pruned"), ("?index=text", "text"):
        opened.goto(f"{site[0]}/{address}")
        expect(opened.get_by_label("Index")).to_have_value(name)


def test_raw_text_is_asked_as_typed_unless_literally(page, make_index):
    with served(make_index(["The women's team."], tokenized=False)) as (url, token):
        page.goto(url + "/?q=women's")
        sign_in(page, token)
        expect(page.locator(".total")).to_have_text("1")
        expect(page.get_by_label("Tokenize")).to_be_hidden()
        page.get_by_label("Literal").check()
        expect(page.locator(".total")).to_have_text("0")
        page.get_by_role("button", name="Copy as Python").click()
        expect(page.locator("pre:visible")).to_contain_text("tokenize=False")


def test_a_long_list_with_bad_rows_is_counted_and_saved_row_for_row(opened, tmp_path):
    bigrams = [(one, other) for one in WORDS for other in WORDS]
    lines, counts = ["\t".join(own) + " " for own in bigrams], [NGRAMS[2][own] for own in bigrams]
    for place, line in (7, "a b c d e f"), (9, ""), (1500, "a *{3,1}"):
        lines[place], counts[place] = line, None
    ask(opened, *lines)
    expect(opened.locator("#overview h2")).to_have_text("1,599 patterns in news")
    opened.reload()
    expect(opened.locator("#overview .notice")).to_have_text(
        "2 could not be counted. See lines 8, 1501."
    )
    expect(opened.locator("#overview .reason").last).to_contain_text("Line 1501: the gap")
    expect(opened.get_by_role("button", name="Spreadsheet")).to_be_in_viewport()
    rows = cells(saved(opened, "patterns", "Spreadsheet", tmp_path))[1:]
    assert [row[:2] for row in rows] == [
        [" ".join(own.split()) or None, n] for own, n in zip(lines, counts, strict=True)
    ]
    assert "length 6" in rows[7][4]
    follow(opened, "1501")
    expect(opened.locator("#cards .reason")).to_be_in_viewport()
    opened.get_by_role("button", name="Edit line 1501").click()
    opened.keyboard.type("raising\n")
    expect(opened.locator("#overview .notice")).to_have_text("1 could not be counted. See line 8.")
    follow(opened, "w0 w1")
    expect(opened.locator("#cards h2")).to_have_text("w0 w1")


def test_text_stays_text_on_the_page_and_in_libreoffice(opened, tmp_path):
    patterns = [
        "raising * from",
        "=1+1",
        "007",
        "1/2",
        "1e5",
        "TRUE",
        "_x0041_ & <img src=x>",
        "the café",
    ]
    ask(opened, *patterns)
    expect(opened.locator("#cards")).to_contain_text("<script>alert(1)</script>")
    assert opened.locator("#results img, #results script").count() == 0
    assert patterns[-2] in picture_texts(opened, "patterns", tmp_path)
    resaved = through_libreoffice(saved(opened, "patterns", "Spreadsheet", tmp_path), "csv")
    assert [
        line.split(",")[0] for line in resaved.read_text("utf-8", "replace").splitlines()[1:-1]
    ] == patterns[:-1]
    rows = cells(through_libreoffice(tmp_path / "patterns.xlsx", "xlsx"))
    assert [row[0] for row in rows[1:6]] == patterns[:5] and rows[-1][:2] == ["the café", 1]
    assert rows[1][8:10] == ["money", 3] and "=1+1" in rows[1]


def test_one_click_leads_to_variants_collocates_and_examples(opened, tmp_path):
    opened.get_by_label("Index").select_option("text")
    ask(opened, "rais* *{0,1} money|funds")
    follow(opened, "Variants")
    expect(labels(opened)).to_have_text(["raise money", "raising money", "raising funds"])
    follow(opened, "Collocates")
    expect(labels(opened)).to_have_text(["they", ".", "are", "from"])
    opened.get_by_label("Words before").select_option("0")
    opened.get_by_label("Words only").check()
    opened.get_by_label("Rank by").select_option("t-score")
    opened.reload()
    expect(labels(opened)).to_have_text(["from"])
    assert cells(saved(opened, "collocates", "Spreadsheet", tmp_path))[0][1] == "t-score"
    follow(opened, "Examples")
    expect(opened.locator("mark")).to_have_count(20)
    follow(opened, "Next")
    expect(opened.locator("#cards")).to_contain_text("21 to 30 of 30")
    assert opened.evaluate("document.activeElement.id") == "results"
    rows = cells(saved(opened, "examples", "Spreadsheet", tmp_path))
    assert ["They", "raise money", ".", "text.txt"] in [row[:4] for row in rows]


def test_a_pattern_across_corpora_and_decades(opened, make_index, tmp_path):
    ask(opened, "are raising money from")
    follow(opened, "Across corpora")
    expect(labels(opened)).to_have_text(["news", "pruned", "text"])
    remarks = ["any letter case, as text is lower-cased", "length 4"]
    expect(opened.locator("#cards .reason")).to_contain_text(remarks)
    for uses, decade in enumerate(["1970s", "1980s", "1990s"], 1):
        shutil.copytree(
            make_index(["web " * uses + "x " * (9 - uses) + "x"], order=1), tmp_path / decade
        )
    with served(tmp_path) as (url, token):
        opened.goto(f"{url}/?q=web&view=corpora")
        sign_in(opened, token)
        expect(opened.locator(".plot circle")).to_have_count(3)
        assert opened.evaluate("location.search").count("across=") == 3
        assert {"1970s", "1990s", "300,000"} <= set(picture_texts(opened, "corpora", tmp_path))
        rows = cells(saved(opened, "corpora", "Spreadsheet", tmp_path))
    assert [row[:3] for row in rows[1:]] == [
        ["1970s", 1e5, 1],
        ["1980s", 2e5, 2],
        ["1990s", 3e5, 3],
    ]


def test_a_link_keeps_its_version(page, make_index, tmp_path):
    first = install(make_index(["a b"], order=1), tmp_path, "wiki")
    with served(tmp_path) as service, proxied(*service) as proxy:
        page.goto(f"{proxy.url}/?q=a")
        expect(page.locator(".total")).to_have_text("1")
        link = page.evaluate("location.href")
        install(make_index(["a a"], order=1), tmp_path, "wiki")
        page.goto(link)
        expect(page.locator("#version")).to_contain_text("older version of wiki")
        expect(page.locator(".total")).to_have_text("1")
        page.get_by_role("button", name="Copy as Python").click()
        expect(page.locator("pre:visible")).to_contain_text(first.fingerprint)
        retire(tmp_path, "wiki", first.fingerprint)
        page.reload()
        expect(page.get_by_role("alert")).to_contain_text("no longer served")
        follow(page, "Use the newest version")
        expect(page.locator(".total")).to_have_text("2")


def test_signing_out_and_a_revoked_token_clear_the_page(page, news, pruned, tmp_path):
    tokens = tmp_path / "tokens"
    narrow, wide = add_token(tokens, "narrow", ["pruned"]), add_token(tokens, "wide")
    with ServerProcess.counts(news, pruned, "--tokens", tokens, "--workers", 1) as server:
        page.goto(f"{server.url}/?q=raising+*&index=news")
        sign_in(page, narrow, remember=True)
        expect(page.get_by_role("alert")).to_contain_text("no index “news” for you")
        page.get_by_role("button", name="Sign out").click()
        page.get_by_role("button", name="Sign in").click()
        sign_in(page, wide)
        expect(page.locator("#about")).to_contain_text("news:")
        page.goto(f"{server.url}/?q=raising+*&index=news")
        expect(labels(page).first).to_have_text("money")
        expect(page.locator("#examples a")).to_have_count(4)
        revoke_token(tokens, "wide")
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(page.locator("#session")).to_contain_text("revoked")
    left = page.locator("body").text_content()
    assert page.title() == "Headcount" and not any(
        word in left for word in ("money", "news", "pruned")
    )
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0


def test_a_remembered_token_that_is_revoked_clears_every_tab(page, news, tmp_path):
    token, _ = (add_token(tmp_path / "tokens", name) for name in ("ann", "bob"))
    with ServerProcess.counts(news, "--tokens", tmp_path / "tokens", "--workers", 1) as server:
        page.goto(f"{server.url}/?q=raising")
        sign_in(page, token, remember=True)
        expect(page.locator(".total")).to_have_text("8")
        other = page.context.new_page()
        other.goto(f"{server.url}/?q=raising")
        expect(other.locator(".total")).to_have_text("8")
        for tab in other, page:
            expect(tab.locator("#examples a")).to_have_count(4)
        revoke_token(tmp_path / "tokens", "ann")
        other.evaluate("dispatchEvent(new Event('focus'))")
        for tab in other, page:
            expect(tab.locator("#results, #about")).to_have_text(["", ""])


def test_a_slow_absent_or_foreign_server(page, site):
    with proxied(*site) as proxy:
        page.goto(proxy.url)
        expect(page.locator("#about")).to_contain_text("news:")
        proxy.flowing.clear()
        ask(page, "raising")
        expect(page.locator(".busy")).to_have_text("Counting…", timeout=2000)
        proxy.state = "down"
        proxy.flowing.set()
        expect(page.get_by_role("alert")).to_contain_text("did not answer")
        proxy.state = "login"
        page.get_by_role("button", name="Try again").click()
        expect(page.get_by_role("alert")).to_contain_text("perhaps a login page")
        proxy.state = "up"
        page.get_by_role("button", name="Try again").click()
        expect(page.locator(".total")).to_have_text("8")
        proxy.state = "down"
        follow(page, "Collocates")
        expect(page.get_by_role("alert")).to_contain_text("did not answer")
        expect(page.locator(".total")).to_have_text("8")


def test_copied_requests_run(opened, site):
    ask(opened, "RAISING * from", "it's $(date) \"\\* `x`")
    opened.get_by_label("Ignore case").check()
    expect(opened.locator(".total")).to_have_text("8")

    run = partial(run_copied, opened, site[1])
    reply = json.loads(run("Copy as curl", "sh"))
    assert reply["results"][0]["total"] == 8
    assert set(reply["unknown"]) == {"it's", "$(date)", '"*', "`x`"}
    last = run("Copy as Python", sys.executable).splitlines()[-1]
    assert last.split("\t")[:2] == ["it's $(date) \"\\* `x`", "0"]
    opened.get_by_label("Index").select_option("text")
    ask(opened, "rais* money")
    for view, word in [
        ("Variants", "raising"),
        ("Collocates", "they"),
        ("Examples", "They"),
        ("Across corpora", "pruned"),
    ]:
        follow(opened, view)
        expect(opened.locator(".wide tbody")).to_contain_text(word)
        assert word in run("Copy as curl", "sh") and word in run("Copy as Python", sys.executable)
    follow(opened, "Variants")
    expect(labels(opened)).to_have_text(["raise money", "raising money"])
    assert "\traising money\t3\t" in run("Copy as Python", sys.executable)


def test_on_a_phone(opened):
    opened.set_viewport_size(PHONE)
    opened.get_by_label("Index").select_option("text")
    ask(opened, "raising * from", "x" * 200)
    opened.get_by_role("button", name="Copy as curl").click()
    for view in "Collocates", "Examples", "Across corpora":
        follow(opened, view)
        expect(opened.locator(".wide tbody tr").first).to_be_visible()
        assert fits_the_screen(opened)


def test_every_example_of_the_api_page_finds_something(page, site):
    page.goto(f"{site[0]}/docs")
    page.locator("summary").first.click()
    sign_in(page, site[1])
    page.locator("summary").first.click()
    routes = page.locator("#routes > details")
    for route in routes.all():
        route.locator("summary").click()
        route.get_by_role("button", name="Run").click()
        expect(route.locator(".reply")).to_have_text(re.compile(r"^200\s"))
        reply = route.locator(".reply").text_content()
        assert not re.search(
            r'"(count|total|found)":0|"(counts|first_count)":\[0|"unknown":\["', reply
        )
        assert not re.search(r'"(top|partners|examples)":\[\]|"unknown":\[[a-z,]*true', reply)
        page.keyboard.press("Escape")
        expect(route.locator(".reply")).to_be_hidden()
    assert routes.count() > 10
    route = routes.filter(has_text="POST /v1/counts")
    route.locator("summary").click()
    route.locator("textarea").fill("")
    route.get_by_role("button", name="Run").click()
    expect(route.locator("textarea")).to_have_value(re.compile("queries"))
    page.get_by_role("button", name="Sign out").click()
    assert not any(own.input_value() for own in routes.locator("textarea").all())
