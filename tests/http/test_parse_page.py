import re

import pytest
from playwright.sync_api import expect

from tests.http.browser import (
    PHONE,
    cells,
    downloaded,
    fits_the_screen,
    picture_texts,
    proxied,
    saved,
    sign_in,
)
from tests.http.corpus import plain_http

FIRST = "The dam protects the town from floods."
TEXT = (
    f"{FIRST} Police charged the driver with murder. "
    "The museum added two paintings to its collection."
)
LONG = " and ".join(["the old farmers in the valley sold their corn"] * 7) + "."


@pytest.fixture
def opened(page, parse_service):
    page.goto(parse_service.url)
    sign_in(page, parse_service.token)
    expect(page.locator("#about")).to_contain_text("starter")
    return page


@pytest.fixture(scope="module")
def explanations(parse_service):
    with plain_http(parse_service.url, parse_service.token) as http:
        sentences = http.post("/v1/parse", json={"text": TEXT, "explain": True}).json()["sentences"]
    return [explanation for sentence in sentences for explanation in sentence["explanations"]]


def submit(page, text):
    page.get_by_label("Sentence").fill(text)
    page.keyboard.press("Enter")


def parse(page, text):
    submit(page, text)
    expect(page.locator(".arc").first).to_be_visible()


def select(page, form):
    page.locator(".arc .form").get_by_text(form, exact=True).last.click()
    return page.locator(".evidence:not(:empty)")


def test_the_reasons_are_in_words_and_add_up(opened, explanations):
    parse(opened, TEXT)
    changed = [explanation["changed"] for explanation in explanations]
    assert any(changed)
    assert ["★" in arc.text_content() for arc in opened.locator(".arc").all()] == changed
    reasons = select(opened, "floods")
    expect(reasons).to_contain_text("‘floods’ depends on ‘protects’ as an oblique")
    expect(reasons).to_contain_text("Lemma ‘flood’; noun, plural.")
    gaps = [query for query in explanations[6]["chosen"]["queries"] if query["slots"][-1] == "from"]
    ratio = sum(query["count"] for query in gaps) / sum(query["expected"] for query in gaps)
    expect(reasons).to_contain_text(
        f"‘protects … from’ occurs at least {float(f'{ratio:.2g}'):g} times as often as chance"
    )
    expect(reasons).to_contain_text("too rare for this index to keep")
    *parts, lead = (
        round(100 * float(text.replace("−", "-")))
        for text in reasons.locator(".part").all_text_contents()
    )
    assert sum(parts) == lead == round(100 * explanations[6]["margin"])
    expect(reasons.get_by_role("table").first).to_be_hidden()


def test_a_link_and_the_back_button_keep_the_arc(opened, explanations):
    parse(opened, TEXT)
    select(opened, "floods").get_by_role("link", name="protects … from").click()
    total = sum(
        q["count"] for q in explanations[6]["chosen"]["queries"] if q["slots"][-1] == "from"
    )
    expect(opened.locator(".total")).to_have_text(f"{total:,}")
    opened.evaluate("history.back()")
    expect(opened.locator("[aria-pressed=true] .form")).to_have_text("floods")
    select(opened, "murder")
    opened.goto(re.sub("fingerprint=", "fingerprint=0", opened.evaluate("location.href")))
    expect(opened.locator("[aria-pressed=true] .form")).to_have_text("murder")
    expect(opened.locator("#results")).to_contain_text("made with other counts")


def test_by_keyboard(opened):
    expect(opened.get_by_label("Sentence")).to_be_focused()
    opened.keyboard.type("We left early.\n")
    expect(opened.locator(".arc")).to_have_count(4)
    for key in ("Tab", "Tab", "Tab", "ArrowLeft", "ArrowLeft", "Enter"):
        opened.keyboard.press(key)
    expect(opened.locator(".evidence")).to_contain_text(
        "‘We’ depends on ‘left’ as its subject (nsubj)"
    )
    opened.keyboard.press("ArrowRight")
    expect(opened.locator(".evidence")).to_contain_text("‘left’ is the root")
    expect(opened.locator(".arc[tabindex='0']")).to_have_count(1)
    opened.get_by_role("button", name="Close").press("Enter")
    expect(opened.locator(".arc").nth(1)).to_be_focused()


def test_trees_and_words_can_be_saved(opened, tmp_path):
    opened.locator("html").evaluate("root => { root.style.colorScheme = 'dark'; }")
    parse(opened, "The police left.")
    assert {"police", "nsubj", "leave"} <= set(picture_texts(opened, "arcs", tmp_path))
    assert 'fill="rgb(29, 37, 40)"' in (tmp_path / "arcs.svg").read_text()
    assert {"S", "NP", "VP", "police"} <= set(picture_texts(opened, "phrases", tmp_path))
    opened.get_by_text("Lemmas and features of all").click()
    row = cells(saved(opened, "words", "Spreadsheet", tmp_path))[3]
    assert row[:4] == [3, "left", "leave", "VERB"] and "Tense=Past" in row[5]


def test_it_says_where_the_two_analyses_disagree(opened):
    script = """async ([tree, heads, labels = ""]) => {
        const { disagreements } = await import("./page/disagreements.js");
        const { readPhrases } = await import("./page/phrases.js");
        const words = tree.match(/[^ ()]+(?=[)])/g).map((form, at) => (
            { id: at + 1, form, head: heads[at], label: labels.split(" ")[at], upos: "NOUN" }
        ));
        const found = disagreements(readPhrases(tree), words);
        return found.map((own) => [own.text, own.byArcs.form, own.byPhrases.form]);
    }"""
    pp, start = "(PP (IN with) (NP (NNS forks)))", "(TOP (S (NP (PRP She)) (VP (VBD ate)"
    high, low = f"{start} (NP (NN pizza)) {pp})))", f"{start} (NP (NP (NN pizza)) {pp}))))"
    to_verb, to_noun = [2, 0, 2, 5, 2], [2, 0, 2, 5, 3]
    assert opened.evaluate(script, [high, to_verb]) == opened.evaluate(script, [low, to_noun]) == []
    assert opened.evaluate(script, [low, to_verb]) == [["with forks", "ate", "pizza"]]
    assert opened.evaluate(script, [high, to_noun]) == [["with forks", "pizza", "ate"]]
    high, low = (tree.replace("ate", "is") for tree in (high, low))
    for tree, label, expected in [
        (high, "obl", []),
        (low, "nmod", []),
        (high, "nmod", [["with forks", "pizza", "is"]]),
        (low, "obl", [["with forks", "is", "pizza"]]),
    ]:
        labels = f"nsubj cop root case {label}"
        assert opened.evaluate(script, [tree, [3, 3, 0, 5, 3], labels]) == expected
    assert opened.evaluate(script, [low, to_verb, "nsubj root obj case conj"]) == []
    parse(opened, "The doctor discussed the risk with her patient.")
    expect(opened.locator(".notice").first).to_contain_text("The two analyses disagree")


def test_tokens_stay_text(opened, tmp_path):
    text = "<script>alert(1)</script> and <img src=x onerror=alert(1)> (=1+1)"
    parse(opened, text)
    for drawing in opened.locator(".drawing").all():
        assert "".join(drawing.locator(".form").all_text_contents()) == text.replace(" ", "")
    assert opened.locator("#results img, #results script").count() == 0
    assert "<" in picture_texts(opened, "arcs", tmp_path)
    conllu = downloaded(opened, opened.get_by_role("button", name="Download CoNLL-U"), tmp_path)
    assert f"# text = {text}\n" in conllu.read_text()


def test_what_can_not_be_parsed_gets_advice(opened):
    for text, advice in [
        ("", "Type or paste a sentence"),
        ("他们从投资者那里筹集资金。", "this script has none"),
        ("1\tWe\twe\tPRON\t_\t_\t0\troot\t_\t_", "This is CoNLL-U"),
        ("We left. " * 1700, "up to 2,000 words at a time"),
    ]:
        submit(opened, text)
        expect(opened.get_by_role("alert")).to_contain_text(advice)
        expect(opened.get_by_label("Sentence")).to_have_value(text)
    parse(opened, "Der Hund ist nicht in dem Haus.")
    expect(opened.locator(".notice").first).to_contain_text("does not look like English")


def test_nothing_is_lost_or_mismatched(page, parse_service):
    with proxied(parse_service.url, parse_service.token) as proxy:
        page.goto(proxy.url)
        parse(page, "We left.")
        proxy.state = "down"
        page.get_by_role("button", name="Download CoNLL-U").click()
        expect(page.get_by_role("alert")).to_contain_text("did not answer")
        page.get_by_role("button", name="Parse").click()
        expect(page.get_by_role("alert")).to_have_count(2)
        expect(page.locator(".arc")).to_have_count(3)
        proxy.state = "up"
        page.get_by_label("Sentence").fill("They stay")
        page.reload()
        expect(page.locator(".arc")).to_have_count(3)
        expect(page.get_by_label("Sentence")).to_have_value("They stay")
        proxy.flowing.clear()
        page.get_by_role("button", name="Parse").click()
        expect(page.locator(".busy")).to_contain_text("Parsing…")
        expect(page.locator(".arc, #saving button")).to_have_count(0)
        proxy.flowing.set()
        expect(page.locator(".arc .form")).to_have_text(["They", "stay"])


def test_a_long_sentence_fits_a_phone_and_zooms(opened):
    opened.set_viewport_size(PHONE)
    parse(opened, LONG)
    arcs = opened.locator(".drawing").first
    assert fits_the_screen(opened) and arcs.evaluate("own => own.scrollWidth <= own.clientWidth")
    assert arcs.locator(".tag").first.bounding_box()["height"] >= 12
    expect(select(opened, "corn")).to_contain_text("‘corn’ depends on ‘sold’")
    expect(opened.locator(".evidence > p").first).to_be_in_viewport()
    height = arcs.bounding_box()["height"]
    opened.get_by_role("button", name="Zoom out").first.click()
    assert arcs.bounding_box()["height"] < 0.7 * height
    expect(opened.locator("[aria-pressed=true] .form")).to_have_text("corn")


def test_signing_out_clears_the_trees(opened):
    parse(opened, FIRST)
    opened.get_by_role("button", name="Sign out").click()
    expect(opened.locator("#results, #about")).to_have_text(["", ""])
    expect(opened.get_by_label("Sentence")).to_have_value(FIRST)


def test_the_example_of_the_api_page_runs(opened, parse_service):
    opened.goto(f"{parse_service.url}/docs")
    route = opened.locator("#routes > details", has_text="POST /v1/parse")
    route.locator("summary").click()
    route.get_by_role("button", name="Run").click()
    expect(route.locator(".reply")).to_contain_text('"form":"raised"')
