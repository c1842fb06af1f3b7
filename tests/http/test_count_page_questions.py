"""The count page on an index with text, layers and fields. The truth is counted by brute force."""

import json
import math
import shutil
import sys
from collections import Counter
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from headcount_common.corpora import CorpusSettings
from headcount_service.indexing import BuildSettings, build_index
from tests.http.browser import PHONE, cells, fits_the_screen, picture_texts, saved, sign_in
from tests.http.corpus import plain_http, served
from tests.http.count_page import ask, asked_sheet, box, follow, labels, run_copied
from tests.http.treebank import SENTENCES, build_treebank, word_total

RAW = ["I can't go (yet).", "I won't go home.", "We can't go, they said.", "We can go."] * 6
RAW += ["It is No. 5 now.", "It is No. 5 now.", "It is no. Go.", "It is No. Go."]


@pytest.fixture(scope="module")
def site(make_index, news, pruned, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    raw = shutil.copytree(make_index(RAW, tokenized=False, keep_text=True), folder / "raw")
    # A small `max_k` makes a spreadsheet of examples take several requests.
    with served(build_treebank(folder), raw, news, pruned, max_k=200) as service:
        yield service


@pytest.fixture
def visit(page, site):
    page.goto(site[0])
    sign_in(page, site[1])
    expect(page.locator("#about")).to_contain_text("bank:")

    def visit(**address):
        page.goto(f"{site[0]}/?{urlencode({'index': 'bank'} | address, doseq=True)}")
        expect(page.locator("#results .card").first).to_be_visible()

    return visit


def column(page, number):
    return page.locator(f"#cards .bars tbody td:nth-child({number})")


def expect_matches(page, number):
    expect(page.locator("#cards")).to_contain_text(f"1 to {min(number, 20)} of {number},")


def test_a_filler_leads_to_its_sentences_and_escape_leads_back(page, visit):
    visit(q="raised *")
    follow(page, "old")
    number = sum(sentence.words[1:3] == ["raised", "old"] for sentence in SENTENCES)
    expect(page.locator("mark")).to_have_text(["raised old"] * min(number, 20))
    page.reload()
    expect(page.locator("#picked")).to_have_text(f"{number} matches with the filler “old”")
    page.get_by_role("button", name="Copy as curl").click()
    page.keyboard.press("Escape")
    expect(page.locator("pre:visible")).to_have_count(0)
    expect(page.locator("mark")).to_have_count(min(number, 20))
    page.keyboard.press("Escape")
    expect(page.locator("[aria-current]")).to_have_text("Fillers")
    page.locator(".total").click()
    expect(page.locator("[aria-current]")).to_have_text("Examples")
    page.keyboard.press("Escape")
    expect(page.locator("[aria-current]")).to_have_text("Fillers")


@pytest.mark.parametrize(
    "address",
    [
        {"q": "* they|We|\\* *{0,1}", "ignore_case": "true"},
        {"q": "*{0,1} (new|old big|) f*|C++|\\*"},
        {"q": '[upos="ADJ"]{1,2} [lemma="fund"]? *', "by": "lemma", "where": "genre=blog"},
        {"q": "<S>|new *", "by": "upos"},
        {"q": '[upos="ADJ"]? old [upos="ADJ"]? *', "view": "variants"},
        {"q": 'rais* *{0,1} [upos="NOUN"]', "view": "variants", "by": "lemma"},
        {"q": "(raised|lost) new{0,1} big", "view": "collocates", "left": 1, "right": 2},
        {"q": "can't|won't go *", "index": "raw"},
        {"q": "I|We can't *{0,1} \\(|,", "index": "raw", "view": "variants"},
        {"q": "is No. *{0,1}", "index": "raw", "view": "variants"},
        {"q": "can't|won't go", "index": "raw", "view": "collocates"},
    ],
    ids=lambda address: address["q"],
)
def test_each_row_has_as_many_sentences_as_its_count(page, visit, address):
    visit(**address, k=6)
    counts = column(page, 4 if address.get("view") == "collocates" else 3)
    expect(counts.nth(1)).to_be_visible()
    for place, count in enumerate(counts.all_text_contents()):
        counts.nth(place).get_by_role("link").click()
        expect_matches(page, int(count))
        follow(page, "← Back")


def test_a_collocate_leads_to_its_sentences_together_and_alone(page, visit):
    visit(q="lost", view="collocates", left=0, right=2)
    follow(page, "money")
    together = [s for s in SENTENCES if s.words[1] == "lost" and "money" in s.words[2:4]]
    expect_matches(page, len(together))
    page.keyboard.press("Escape")
    expect(page.get_by_label("Words after")).to_have_value("2")
    page.get_by_role("row", name="money").get_by_role("link").last.click()
    expect_matches(page, sum("money" in sentence.words for sentence in SENTENCES))


def test_fillers_by_a_layer_in_some_documents(page, visit, site):
    visit(q='[lemma="raise"] [upos="NOUN"]')
    page.get_by_label("Group by").select_option("lemma")
    expect(page.locator("#cards thead")).to_contain_text("by lemma")
    page.get_by_label("Documents").select_option("genre")
    expect(page.locator("#where-values option")).to_have_count(3)
    for field, value in ("genre", "<b>law</b>"), ("year", "1980..1995"):
        page.get_by_label("Documents").select_option(field)
        page.get_by_label("Value").fill(value)
        page.keyboard.press("Enter")
        expect(page.locator("#cards .heading")).to_contain_text(f"{field} = {value}")
    page.reload()

    def expect_fillers(sentences):
        pairs = (sentence.tokens[1:3] for sentence in sentences)
        truth = Counter(
            f"raise {b.lemma}" for a, b in pairs if a.lemma == "raise" and b.upos == "NOUN"
        )
        expect(page.locator(".total")).to_have_text(str(truth.total()))
        counts = map(int, column(page, 3).all_text_contents())
        assert dict(zip(labels(page).all_text_contents(), counts, strict=True)) == truth
        return truth.total()

    law = [sentence for sentence in SENTENCES if "law" in sentence.genre]
    total = expect_fillers(sentence for sentence in law if sentence.year in (1984, 1991))
    copied = run_copied(page, site[1], "Copy as Python", sys.executable)
    assert copied.splitlines()[1].split("\t")[1] == str(total)
    page.get_by_role("button", name="Remove year").click()
    expect_fillers(law)
    assert page.locator("main b").count() == 0


def test_a_wrong_filter_says_so_and_can_be_removed(page, visit, site):
    page.goto(f"{site[0]}/?index=bank&q=lost&where=genre%3Dpoem")
    expect(page.get_by_role("alert")).to_contain_text("No document has the genre 'poem'")
    page.get_by_role("button", name="Remove genre").click()
    expect(page.locator(".total")).to_have_text(str(sum("lost" in s.words for s in SENTENCES)))


def test_a_pattern_by_a_field(page, visit, site, tmp_path):
    visit(q="lost", where="genre=news")
    follow(page, "By field")
    page.locator("#field").select_option("year.decade")
    expect(labels(page)).to_have_text(["1970s", "1980s", "1990s"])
    expect(page.locator(".plot circle")).to_have_count(3)
    truth = []
    for decade in 197, 198, 199:
        part = [s for s in SENTENCES if s.genre == "news" and s.year // 10 == decade]
        count, words = sum("lost" in s.words for s in part), word_total(part)
        truth.append([f"{decade}0s", pytest.approx(1e6 * count / words), count, words])
    rows = cells(saved(page, "breakdown", "Spreadsheet", tmp_path))
    assert [row[:4] for row in rows[1:]] == truth
    ticks = [
        int(text.replace(",", "")) for text in page.locator(".plot .from-right").all_text_contents()
    ]
    assert str(ticks[1]).rstrip("0") in "125" and ticks == [*range(0, ticks[-1] + 1, ticks[1])]
    assert ticks[-2] < max(row[1] for row in rows[1:]) <= ticks[-1]
    assert "1980s" in run_copied(page, site[1], "Copy as Python", sys.executable)
    follow(page, "1990s")
    expect_matches(page, truth[2][2])


def test_a_year_among_days_says_that_its_sentences_take_those_in(page, tmp_path):
    dates = "2011", "2011-05-04", "2012", "2013-01-01"
    records = (json.dumps({"text": f"We met in {date}.", "date": date}) for date in dates)
    (source := tmp_path / "dated.jsonl").write_text("\n".join(records))
    settings = BuildSettings(keep_text=True, corpus=CorpusSettings(meta=("date",)), workers=1)
    build_index([source], tmp_path / "dated", settings)
    with served(tmp_path / "dated") as (url, token):
        page.goto(f"{url}/?q=met&view=fields&field=date")
        sign_in(page, token)
        follow(page, "2011")
        expect_matches(page, 2)
        expect(page.locator("#cards")).to_contain_text("also takes in the dates within it")
        follow(page, "← Back")
        follow(page, "2012")
        expect_matches(page, 1)
        expect(page.locator("#cards")).not_to_contain_text("also takes in")


@pytest.mark.parametrize("pattern", [" ", "<S>"])
def test_what_is_no_word_has_no_sketch(page, visit, pattern):
    visit(q=[pattern, "money"])
    expect(page.get_by_role("link", name="Sketch")).to_have_count(1)


def test_a_word_has_the_sketch_of_its_lemma(page, visit, site, tmp_path):
    visit(q="funds")
    follow(page, "Sketch")
    funds = [sentence.tokens for sentence in SENTENCES if sentence.tokens[-2].lemma == "fund"]
    adjectives = Counter(token.lemma for tokens in funds for token in tokens[2:-2])
    verbs = Counter(tokens[1].lemma for tokens in funds)
    objects = page.get_by_role("region", name="obj_of")
    expect(objects.locator("h3")).to_have_text(f"object of obj_of · {len(funds)}")
    raises = sum(sentence.tokens[1].lemma == "raise" for sentence in SENTENCES)
    log_dice = 14 + math.log2(2 * verbs["raise"] / (len(funds) + raises))
    expect(objects.locator("tbody tr").first).to_have_text(f"raise{log_dice:.1f}{verbs['raise']}")
    rows = cells(saved(page, "sketch", "Spreadsheet", tmp_path))[1:]
    assert {row[1]: row[2] for row in rows} == adjectives + verbs
    assert "obj_of" in run_copied(page, site[1], "Copy as Python", sys.executable)
    follow(page, "big")
    expect_matches(page, adjectives["big"])
    follow(page, "← Back")
    page.get_by_role("region", name="amod").locator("h3 a").click()
    expect_matches(page, adjectives.total())


def test_the_concordance_sorts_and_saves_every_match(page, visit, tmp_path):
    visit(q='[upos="VERB"]', view="examples")
    lines = [[s.words[0], s.words[1], " ".join(s.words[2:]), s.genre] for s in SENTENCES]

    def saved_lines():
        path = saved(page, "examples", "Spreadsheet", tmp_path)
        assert asked_sheet(path)["rows"] == f"all of {len(lines)}"
        return [[*row[:3], row[6]] for row in cells(path)[1:]]

    assert len(lines) > 200 and sorted(saved_lines()) == sorted(lines)
    follow(page, "Next")
    page.get_by_label("Order").select_option("by the words after")
    lines.sort(key=lambda line: line[2].lower().split())
    shown = page.locator(".concordance td:nth-child(2)")
    expect(shown).to_have_text([f"{match} {after}" for _, match, after, _ in lines[:20]])
    follow(page, "Next")
    expect(shown).to_have_text([f"{match} {after}" for _, match, after, _ in lines[20:40]])
    assert saved_lines() == lines


@pytest.mark.parametrize(
    "view", ["fillers", "variants", "collocates", "sketch", "examples", "fields", "corpora"]
)
def test_each_file_says_what_was_asked(page, visit, tmp_path, view):
    switches = {"ignore_case": "true", "words_only": "true", "where": "genre=news"}
    visit(q="RAIS*", view=view, **switches)
    name = view.replace("fields", "breakdown")
    asked = asked_sheet(saved(page, name, "Spreadsheet", tmp_path))
    wanted = {"pattern": "RAIS*", "index": "bank", "documents": "genre = news"}
    assert asked.items() >= (wanted | {"ignore case": "yes", "words only": "yes"}).items()
    assert f"fingerprint={asked['fingerprint']}" in page.evaluate("location.search")
    if view not in ("sketch", "examples"):
        said = f"bank {asked['fingerprint'][:8]} · only genre = news · ignoring case · words only"
        assert said in " ".join(filter(None, picture_texts(page, name, tmp_path)))


@pytest.mark.parametrize(
    ("view", "layer"),
    [("collocates", "upos"), ("sketch", "word"), ("examples", "word"), ("fields", "word")],
)
def test_a_file_names_a_layer_only_if_it_is_grouped_by_it(page, visit, tmp_path, view, layer):
    visit(q="lost", view=view, by="upos")
    path = saved(page, view.replace("fields", "breakdown"), "Spreadsheet", tmp_path)
    assert asked_sheet(path).get("grouped by", "word") == layer


def test_variants_with_words_only(page, visit):
    visit(q="lost|.|!", view="variants")
    expect(labels(page)).to_have_count(3)
    page.get_by_label("Words only").check()
    expect(labels(page)).to_have_text(["lost"])


def test_a_count_in_another_index_leads_to_its_sentences_there(page, visit):
    visit(q="they", index="news", view="corpora")
    page.get_by_role("row", name="bank").get_by_title("Its sentences").click()
    # A lower-cased index is among those compared, so all of them ignored case.
    expect_matches(page, sum(sentence.words[0].lower() == "they" for sentence in SENTENCES))


def test_a_sentence_is_coloured_by_surprisal(page, visit, site, tmp_path):
    visit(q="raising", index="news")
    sentence = "They are raising <i>zzz</i> from debt ."
    ask(page, sentence)
    expect(page.locator("[aria-current]")).to_have_text("Surprisal")
    with plain_http(*site) as http:
        reply = http.post("/v1/scores", json={"index": "news", "sentences": [sentence]}).json()
    bits = [-math.log2(10**log10) for log10 in reply["results"][0]["log10"]]
    expect(page.locator(".token small")).to_have_text([f"{one:.1f}" for one in bits])
    expect(page.locator(".token.unknown bdi")).to_have_text("<i>zzz</i>")
    expect(page.locator("#cards")).to_contain_text(f"perplexity {2 ** (sum(bits) / 8):.3g}.")
    blues = page.locator(".token").evaluate_all(
        "all => all.map(token => parseFloat(getComputedStyle(token).backgroundColor.split(' ')[3]))"
    )
    assert blues.index(min(blues)) == 3 and blues.index(max(blues)) == bits.index(min(bits))
    assert cells(saved(page, "scores", "Spreadsheet", tmp_path))[3][3] == "<S> They are raising"
    assert "debt" in run_copied(page, site[1], "Copy as Python", sys.executable)
    page.get_by_text("The n-gram behind each score").click()
    follow(page, "<S> They are raising")
    expect(page.locator(".total")).to_have_text("5")


def test_a_scored_ngram_is_counted_with_the_tokens_that_were_scored(page, visit):
    visit(q="It is No. 5 now.", index="raw", view="scores")
    page.get_by_text("The n-gram behind each score").click()
    page.get_by_role("link", name="is No.").first.click()
    expect_matches(page, 2)
    expect(page.locator("mark")).to_have_text(["It is No."] * 2)
    expect(page.locator(".concordance")).not_to_contain_text("Go")


def test_stupid_backoff_is_never_called_a_probability(page, visit, tmp_path):
    visit(q=["raising", "they are raising money from debt"], index="pruned")
    follow(page, "Penalty")
    # Of the 5 times that `they are raising` occurs, `money` follows in 3.
    expect(page.locator(".token").nth(3)).to_have_text(f"money{-math.log2(3 / 5):.1f}")
    path = saved(page, "scores", "Spreadsheet", tmp_path)
    said = page.locator("body").text_content(), cells(path), asked_sheet(path)
    everything = str([said, picture_texts(page, "scores", tmp_path)]).lower()
    assert not any(word in everything for word in ("surpris", "perplex", "probab"))


def test_an_unsplit_sentence_is_offered_the_tokenizer(page, visit):
    visit(q="They are raising money from debt.", index="news")
    expect(page.locator(".token.unknown")).to_have_count(1)
    follow(page, "Tokenize it")
    expect(page.locator(".token bdi").last).to_have_text(".")
    expect(page.locator(".token.unknown")).to_have_count(0)


def test_only_what_the_index_can_answer_is_offered(page, visit):
    visit(q="money")
    tabs = page.locator("nav a")
    expect(tabs).to_have_text(["Collocates", "Sketch", "Examples", "By field", "Across corpora"])
    visit(q="money", where="genre=news", by="lemma")
    page.get_by_label("Index").select_option("news")
    expect(tabs).to_have_text(["Collocates", "Across corpora"])
    expect(page.locator("#annotations")).to_be_hidden()
    ask(page, "raising *")
    expect(page.locator("#cards")).to_contain_text("This index keeps no sentences")
    expect(page.locator("#cards tbody a")).to_have_count(0)


@pytest.mark.parametrize(("index", "lessons"), [("bank", 5), ("raw", 4), ("pruned", 4)])
def test_the_front_page_has_examples_that_this_index_has(page, visit, site, index, lessons):
    page.goto(f"{site[0]}/?index={index}")
    examples = page.locator("#examples a")
    expect(examples).to_have_count(lessons)
    expect(box(page)).to_have_attribute("placeholder", examples.first.text_content())
    for example in examples.all():
        example.click()
        expect(page.locator("#cards h2")).to_have_text(example.text_content())
        assert int(page.locator(".total").text_content()) > 0
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator("#examples li, #documents option, #by option")).to_have_count(0)
    expect(box(page)).to_have_attribute("placeholder", "")


def test_on_a_phone_what_was_asked_for_is_in_view(page, visit):
    page.set_viewport_size(PHONE)
    visit(q="lost")
    ask(page, "money", "fund")
    expect(page.locator("#overview tbody tr").last).to_be_in_viewport(ratio=0.9)
    for view in "Across corpora", "By field", "Sketch", "Examples":
        page.get_by_role("link", name=view).last.click()
        expect(page.locator("[aria-current]").last).to_have_text(view)
        expect(page.locator(".wide tbody tr").first).to_be_in_viewport(ratio=0.9)
        assert fits_the_screen(page)
    follow(page, "Next")
    expect(page.locator("#cards")).to_contain_text("21 to 40")
    expect(page.locator(".wide tbody tr").first).to_be_in_viewport(ratio=0.9)
    ask(page, "They raised old money and then they lost " + "x" * 80)
    expect(page.locator(".token").first).to_be_in_viewport()
    assert fits_the_screen(page)


def test_on_a_phone_a_refusal_is_in_view(page, visit):
    page.set_viewport_size(PHONE)
    visit(q="lost")
    page.get_by_label("Documents").select_option("genre")
    page.get_by_label("Value").fill("poem")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=0.9)
