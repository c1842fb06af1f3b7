import pytest
from playwright.sync_api import expect

from tests.http.browser import PHONE, fits_the_screen, sign_in
from tests.http.corpus import plain_http

TEXT = (
    "The law protects small farmers from foreign competition. "
    "Police charged the driver with murder. The museum added two paintings to its collection."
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


def parse(page, text):
    page.get_by_label("Sentence").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator(".arc").first).to_be_visible()


def test_changed_arcs_stand_out_and_link_to_their_counts(opened, explanations):
    parse(opened, TEXT)
    arcs = opened.locator(".arc[role=button]").all()
    changed = [explanation["changed"] for explanation in explanations]
    assert any(changed)
    assert ["★" in arc.text_content() for arc in arcs] == changed

    place, query = next(
        (place, query)
        for place, explanation in enumerate(explanations[:9])
        for query in explanation["chosen"]["queries"]
        if query["count"] and explanation["rival"] and explanation["rival"]["head"]
    )
    arcs[place].locator("text").click()
    evidence = opened.locator(".evidence").first
    expect(evidence).to_contain_text(f"Rival: {explanations[place]['rival']['form']}")
    evidence.get_by_role("link", name=query["pattern"], exact=True).first.click()
    expect(opened.locator(".total")).to_have_text(f"{query['count']:,}")
    opened.go_back()
    expect(opened.get_by_label("Sentence")).to_have_value(TEXT)


def test_by_keyboard(opened):
    expect(opened.get_by_label("Sentence")).to_be_focused()
    opened.keyboard.type("We left early.\n")
    expect(opened.locator(".arc[role=button]")).to_have_count(4)
    for key in ("Tab", "Tab", "Tab", "Enter"):
        opened.keyboard.press(key)
    expect(opened.locator(".evidence")).to_contain_text("We depends on left as nsubj")
    opened.keyboard.press("ArrowRight")
    expect(opened.locator(".evidence")).to_contain_text("left is the root")


def test_the_phrase_tree_is_drawn(opened):
    parse(opened, "The police left.")
    tree = opened.get_by_role("img")
    assert sorted(tree.locator(".phrase").all_text_contents()) == ["NP", "S", "VP"]
    assert tree.locator(".form").all_text_contents() == ["The", "police", "left", "."]


def test_tokens_stay_text(opened):
    text = "<script>alert(1)</script> and <img src=x onerror=alert(1)> (=1+1)"
    parse(opened, text)
    for drawing in opened.locator(".drawing").all():
        assert "".join(drawing.locator(".form").all_text_contents()) == text.replace(" ", "")
    assert opened.locator("#results img, #results script").count() == 0
    with opened.expect_download() as download:
        opened.get_by_role("button", name="Download CoNLL-U").click()
    assert f"# text = {text}\n" in download.value.path().read_text()


def test_on_a_phone(opened):
    opened.set_viewport_size(PHONE)
    parse(opened, TEXT)
    opened.locator(".arc[role=button] text").nth(7).click()
    expect(opened.locator(".evidence").first).to_contain_text("competition depends on")
    assert fits_the_screen(opened)
