import json
import math
import re
import signal
import subprocess

import pytest
from playwright.sync_api import expect

from headcount.counts import starter_folder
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
from tests.support.servers import HEADCOUNT, ServerProcess

FIRST = "The dam protects the town from floods."
TEXT = (
    f"{FIRST} Police charged the driver with murder. "
    "The museum added two paintings to its collection."
)
LONG = " and ".join(["the old farmers in the valley sold their corn"] * 7) + "."
SIXTEEN_WORDS = (
    "The committee of independent experts published its detailed report "
    "on the national housing policy last week."
)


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
    kept = [query for query in gaps if query["count"]]
    ratio = sum(query["count"] for query in kept) / sum(query["expected"] for query in kept)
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


def test_every_word_has_a_reason_and_bars_that_agree_with_its_counts(opened, explanations):
    parse(opened, TEXT)
    reasons, without_counts = opened.locator(".evidence:not(:empty)"), 0
    for word, explanation in zip(opened.locator(".arc .form").all(), explanations, strict=True):
        word.dispatch_event("click")
        verdict, odds = reasons.locator(".verdict").text_content(), math.exp(explanation["margin"])
        assert ("It is tipped by" if explanation["changed"] else "mainly because of") in verdict
        if 10 < odds < 1e6:
            assert f" {float(f'{odds:.2g}'):,.0f} times as likely as " in verdict
        assert "log odds" in reasons.locator(".unit").text_content()
        bars = [float(t.replace("−", "-")) for t in reasons.locator(".part").all_text_contents()]
        for side, (role, sign) in enumerate([("chosen", 1), ("rival", -1)]):
            said = reasons.locator(".candidates > section").nth(side).text_content()
            if not any(query["count"] for query in explanation[role]["queries"]):
                without_counts += 1
                assert bars[side] == 0 and "speaks" not in said
            elif abs(bars[side]) > 0.05:
                direction = "for" if sign * bars[side] > 0 else "against"
                assert f"speaks {direction} it, by {abs(bars[side]):.2f}" in said
    assert 0 < without_counts < len(explanations)


def test_an_mst_models_margin_is_not_called_odds(page):
    options = "--model", "starter-mst", "--port", 0, "--workers", 1
    with ServerProcess(HEADCOUNT, "serve-parser", *options) as server:
        page.goto(server.url)
        parse(page, FIRST)
        reasons = select(page, "floods")
        expect(reasons.locator(".verdict")).to_contain_text("points more than")
        expect(reasons.locator(".unit")).to_contain_text("points")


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
    for key in ("Tab", "Tab", "Tab", "Tab", "ArrowLeft", "ArrowLeft", "Enter"):
        opened.keyboard.press(key)
    expect(opened.locator(".evidence")).to_contain_text(
        "‘We’ depends on ‘left’ as its subject (nsubj)"
    )
    opened.keyboard.press("ArrowRight")
    expect(opened.locator(".evidence")).to_contain_text("‘left’ is the root")
    expect(opened.locator(".arc[tabindex='0']")).to_have_count(1)
    opened.get_by_role("button", name="Close").press("Enter")
    expect(opened.locator(".arc").nth(1)).to_be_focused()


def test_escape_closes_the_selection(opened):
    parse(opened, TEXT)
    select(opened, "floods").get_by_role("link", name="protects … from").focus()
    opened.keyboard.press("Escape")
    expect(opened.locator(".evidence:not(:empty), [aria-pressed=true]")).to_have_count(0)
    expect(opened.locator(".arc").nth(6)).to_be_focused()
    opened.reload()
    expect(opened.locator(".arc").first).to_be_visible()
    expect(opened.locator(".evidence:not(:empty)")).to_have_count(0)


def test_phrase_labels_are_spelled_out_and_brackets_are_the_commands(opened, tmp_path):
    parse(opened, TEXT)
    key = opened.get_by_role("list", name="What the labels mean").first.get_by_role("listitem")
    assert {"NP noun phrase", "NNS plural noun"} <= set(key.all_text_contents())
    drawn = opened.locator(".drawing").nth(1).locator(".phrase, .tag").all_text_contents()
    assert set(key.locator("b").all_text_contents()) == set(drawn) - {"."}
    printed = subprocess.check_output([HEADCOUNT, "parse", "--phrases"], input=TEXT, text=True)
    every_tree = opened.get_by_role("button", name="Download brackets")
    assert downloaded(opened, every_tree, tmp_path).read_text() == printed
    first = saved(opened, "phrases", "Brackets", tmp_path).read_text()
    assert first == printed.splitlines(keepends=True)[0]


def test_sixteen_words_are_a_tree_and_many_more_an_outline(opened):
    drawing, hint = opened.locator(".drawing").nth(1), opened.get_by_text("Scroll sideways").last

    def rows_of_words():
        return len({word.get_attribute("y") for word in drawing.locator(".form").all()})

    parse(opened, SIXTEEN_WORDS)
    assert rows_of_words() == 1
    expect(hint).to_be_hidden()
    opened.set_viewport_size(PHONE)
    expect(hint).to_be_visible()
    assert rows_of_words() == 1 and fits_the_screen(opened)
    opened.get_by_role("button", name="Show as an outline").click()
    assert rows_of_words() == 17
    parse(opened, LONG)
    opened.get_by_role("button", name="Show as a tree").click()
    assert rows_of_words() == 1


def test_trees_and_words_can_be_saved(opened, tmp_path):
    opened.locator("html").evaluate("root => { root.style.colorScheme = 'dark'; }")
    parse(opened, "The police left.")
    assert {"police", "nsubj", "leave"} <= set(picture_texts(opened, "arcs", tmp_path))
    assert 'fill="rgb(29, 37, 40)"' in (tmp_path / "arcs.svg").read_text()
    assert {"S", "NP", "VP", "police"} <= set(picture_texts(opened, "phrases", tmp_path))
    opened.get_by_text("Lemmas and features of all").click()
    row = cells(saved(opened, "words", "Spreadsheet", tmp_path))[3]
    assert row[:4] == [3, "left", "leave", "VERB"] and "Tense=Past" in row[5]


def disagreements(page, tree, arcs):
    """`arcs` has HEAD/LABEL for each word."""
    script = """async ([tree, arcs]) => {
        const { disagreements } = await import("./page/disagreements.js");
        const { readPhrases } = await import("./page/phrases.js");
        const words = [...tree.matchAll(/[(]([^ ()]+) ([^ ()]+)[)]/g)].map(([, tag, form], at) => {
            const [head, label] = arcs.split(" ")[at].split("/");
            const upos = tag.startsWith("NN") ? "NOUN" : "X";
            return { id: at + 1, form, head: Number(head), label, upos };
        });
        const found = disagreements(readPhrases(tree), words);
        return found.map(({ text, byArcs, byPhrases }) => [text, byArcs.form, byPhrases.form]);
    }"""
    return page.evaluate(script, [f"(TOP {tree})", arcs])


def test_it_says_where_the_two_analyses_disagree(opened):
    pp, start = "(PP (IN with) (NP (NNS forks)))", "(S (NP (PRP She)) (VP (VBD ate)"
    high, low = f"{start} (NP (NN pizza)) {pp}))", f"{start} (NP (NP (NN pizza)) {pp})))"
    to_verb, to_noun = (f"2/nsubj 0/root 2/obj 5/case {arc}" for arc in ("2/obl", "3/nmod"))
    is_high, is_low = (tree.replace("ate", "is") for tree in (high, low))
    to_clause, to_predicate = (f"3/nsubj 3/cop 0/root 5/case 3/{x}" for x in ("obl", "nmod"))
    for tree, arcs, heads in [
        (high, to_verb, None),
        (low, to_noun, None),
        (low, to_verb, ["ate", "pizza"]),
        (high, to_noun, ["pizza", "ate"]),
        (is_high, to_clause, None),
        (is_low, to_predicate, None),
        (is_high, to_predicate, ["pizza", "is"]),
        (is_low, to_clause, ["is", "pizza"]),
    ]:
        assert disagreements(opened, tree, arcs) == ([["with forks", *heads]] if heads else [])
    parse(opened, "The doctor discussed the risk with her patient.")
    expect(opened.locator(".notice").first).to_contain_text("The two analyses disagree")


def test_the_schemes_own_differences_are_no_disagreement(opened):
    who = "(SBAR (WHNP (WP who)) (S (VP (VBD left))))"
    for tree, arcs in [
        (
            f"(S (NP (NP (DT that) (NNS residents)) {who}) (VP (VBD won)))",
            "5/mark 5/nsubj 4/nsubj 2/acl:relcl 0/root",
        ),
        (
            f"(S (NP (NNS Men)) (VP (VBD came) {who}))",
            "2/nsubj 0/root 4/nsubj 1/acl:relcl",
        ),
        (
            "(VP (VB look) (ADVP (RB forward) (PP (IN to) (NP (NN lunch)))))",
            "0/root 1/advmod 4/case 1/obl",
        ),
        (
            "(S (NP (PRP It)) (VP (VBZ remains) (ADJP (JJ unclear)) " + who + "))",
            "2/expl 0/root 2/xcomp 5/nsubj 3/csubj",
        ),
        (
            "(NP (NP (NNP San) (NNP Francisco)) (PP (IN in) (NP (NN spring))))",
            "0/root 1/flat 4/case 1/nmod",
        ),
        (
            "(FRAG (NP (NN Ann)) (NP (NN Library)) (PP (IN of) (NP (NNP Wales))))",
            "0/root 1/list 4/case 2/nmod",
        ),
    ]:
        assert disagreements(opened, tree, arcs) == [], tree


def test_tokens_stay_text(opened, tmp_path):
    text = "<script>alert(1)</script> and <img src=x onerror=alert(1)> (=1+1)"
    parse(opened, text.replace("<img", "&lt;img"))
    for drawing in opened.locator(".drawing").all():
        assert "".join(drawing.locator(".form").all_text_contents()) == text.replace(" ", "")
    assert opened.locator("#results img, #results script").count() == 0
    assert "<" in picture_texts(opened, "arcs", tmp_path)
    conllu = downloaded(opened, opened.get_by_role("button", name="Download CoNLL-U"), tmp_path)
    assert f"# text = {text}\n" in conllu.read_text()


PASTED = [
    "3 people died and more than 20 were badly hurt.",
    "<b>The mayor resigned.</b> She gave no reason.",
    "<p>Fish &amp; chips didn&#39;t sell</p><p>A Set<A> stays</p>",
    "> The mayor said on Monday that she would resign at the\n> end of the month. We left.",
    "They met Mr.\nOkafor on the\nferry. We left.",
]


def test_pasted_text_is_read_as_the_command_reads_a_record(opened):
    records = "".join(json.dumps({"text": text}) + "\n" for text in PASTED)
    printed = subprocess.check_output([HEADCOUNT, "parse", "--json"], input=records, text=True)
    sentences = list(map(json.loads, printed.splitlines()))
    for number, text in enumerate(PASTED, 1):
        expected = [
            [word["form"] for word in sentence["words"]]
            for sentence in sentences
            if sentence["document"] == str(number)
        ]
        parse(opened, text)
        drawings = opened.get_by_role("group", name="Dependency arcs").all()
        assert [drawing.locator(".form").all_text_contents() for drawing in drawings] == expected
        assert opened.get_by_text("were decoded").count() == text.startswith("<")
        assert "b" not in expected[0]


def test_what_can_not_be_parsed_gets_advice(opened):
    for text, advice in [
        ("", "Type or paste a sentence"),
        ("他们从投资者那里筹集资金。", "this script has none"),
        ("1\tWe\twe\tPRON\t_\t_\t0\troot\t_\t_", "This is CoNLL-U"),
        ("# text = We\n1 We we PRON _ _ 0 root _ _", "This is CoNLL-U"),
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


def test_on_a_phone_the_next_words_reasons_start_in_view(opened):
    opened.set_viewport_size(PHONE)
    parse(opened, f"{SIXTEEN_WORDS} {FIRST}")
    for form in "experts", "policy", "floods", "committee":
        reasons = select(opened, form)
        expect(reasons.locator("> p").first).to_contain_text(f"‘{form}’ depends on")
        expect(reasons.locator("> p").first).to_be_in_viewport(ratio=0.99)
        word = opened.locator("[aria-pressed=true] .word").bounding_box()
        assert 0 <= word["y"] <= reasons.bounding_box()["y"] - word["height"]
        assert reasons.evaluate("panel => { panel.scrollTop = 9999; return panel.scrollTop; }") > 0


def test_a_count_service_that_hangs_or_stops_is_named_within_seconds(page):
    cause = "The count service does not answer"
    with ServerProcess.counts(starter_folder(), "--workers", 1) as counts:
        options = "--counts", counts.url, "--port", 0, "--workers", 1
        with ServerProcess(HEADCOUNT, "serve-parser", *options) as parser:
            page.goto(parser.url)
            parse(page, "We left.")
            counts.process.send_signal(signal.SIGSTOP)
            try:
                submit(page, FIRST)
                expect(page.locator(".busy")).to_contain_text(cause, timeout=10_000)
            finally:
                counts.process.send_signal(signal.SIGCONT)
            expect(page.locator(".arc")).to_have_count(8)
            counts.process.terminate()
            counts.process.wait(90)
            submit(page, "They stayed.")
            expect(page.locator("#status")).to_contain_text(cause, timeout=5000)
            expect(page.get_by_role("alert")).to_contain_text(cause, timeout=15_000)
            expect(page.get_by_role("button", name="Try again")).to_be_visible()


def test_signing_out_clears_the_trees_and_the_text(opened):
    parse(opened, FIRST)
    opened.get_by_role("button", name="Sign out").click()
    expect(opened.locator("#results, #about")).to_have_text(["", ""])
    expect(opened.get_by_label("Sentence")).to_have_value("")


def test_the_example_of_the_api_page_runs(opened, parse_service):
    opened.goto(f"{parse_service.url}/docs")
    route = opened.locator("#routes > details", has_text="POST /v1/parse")
    route.locator("summary").click()
    route.get_by_role("button", name="Run").click()
    expect(route.locator(".reply")).to_contain_text('"form":"raised"')
