"""What both pages keep, and what they forget, with each service on a port of its own."""

import pytest
from playwright.sync_api import Error, expect

from tests.http.browser import proxied, sign_in
from tests.support.servers import ServerProcess


@pytest.fixture(scope="module")
def count_service(news, parse_service):
    with ServerProcess.counts(news, "--tokens", parse_service.tokens, "--workers", 1) as server:
        yield server


@pytest.fixture(params=["counts first", "parser first"])
def urls(request, count_service, parse_service):
    both = [count_service.url, parse_service.url]
    return both if request.param == "counts first" else both[::-1]


def box(page):
    return page.locator("#form textarea")


def ask(page, text):
    box(page).fill(text)
    page.locator("#form [type=submit]").click()
    expect(page.locator("#results")).to_contain_text(text)


def open_and_ask(page, url, token, *, remember=False):
    page.goto(url)
    sign_in(page, token, remember)
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    ask(page, "raising")


def expect_nothing_left(page):
    expect(box(page)).to_have_value("")
    expect(page.locator("#results")).to_have_text("")
    assert page.evaluate("location.search + location.hash + (history.state?.text ?? '')") == ""
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0


def test_typed_text_outlives_a_reload_while_the_server_is_stopped(page, urls, parse_service):
    with proxied(urls[0], parse_service.token) as proxy:
        page.goto(proxy.url)
        ask(page, "raising")
        box(page).fill("not yet asked")
        relay = proxy.RequestHandlerClass
        proxy.RequestHandlerClass = lambda *connection: None
        with pytest.raises(Error):
            page.reload()
        expect(box(page)).to_have_count(0)
        proxy.RequestHandlerClass = relay
        for _ in range(2):
            page.reload()
            expect(page.locator("#results")).to_contain_text("raising")
            expect(box(page)).to_have_value("not yet asked")
        ask(page, "money")
        page.reload()
        expect(page.locator("#results")).to_contain_text("money")
        expect(box(page)).to_have_value("money")


def test_signing_out_on_one_port_clears_the_page_on_the_other(page, urls, parse_service):
    other = page.context.new_page()
    for tab, url in (other, urls[1]), (page, urls[0]):
        tab.bring_to_front()
        open_and_ask(tab, url, parse_service.token)
        box(tab).fill("a private draft")
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator("#session")).to_contain_text("Signed out of all pages on 127.0.0.1")
    expect(other.locator("#session")).to_contain_text("signed out in another tab")
    for tab in page, other:
        expect_nothing_left(tab)
    box(page).fill("money")
    page.get_by_role("button", name="Sign in").click()
    sign_in(page, parse_service.token)
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    page.reload()
    expect(page.locator("#about")).not_to_be_empty()
    expect(box(page)).to_have_value("money")


def test_a_page_that_was_not_open_is_signed_out_too(page, urls, parse_service):
    open_and_ask(page, urls[1], parse_service.token, remember=True)
    open_and_ask(page, urls[0], parse_service.token)
    page.get_by_role("button", name="Sign out").click()
    page.evaluate("history.go(-2)")
    page.wait_for_url(f"{urls[1]}/**")
    expect(page.get_by_role("dialog")).to_be_visible()
    expect_nothing_left(page)


def test_a_link_that_is_opened_after_signing_out_keeps_its_query(page, urls, parse_service):
    open_and_ask(page, urls[1], parse_service.token, remember=True)
    link = page.evaluate("location.href")
    open_and_ask(page, urls[0], parse_service.token)
    page.get_by_role("button", name="Sign out").click()
    page.goto(link)
    sign_in(page, parse_service.token)
    expect(page.locator("#results")).to_contain_text("raising")
