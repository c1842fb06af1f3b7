"""Real Chromium, for the tests of both pages."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

PHONE = {"width": 360, "height": 700}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """Fails the test if the page throws, opens an alert, or asks another host for anything."""
    faults = []
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    yield page
    context.close()
    assert not faults


def sign_in(page, token):
    expect(page.get_by_label("Token", exact=True)).to_be_focused()
    page.keyboard.insert_text(token)
    page.keyboard.press("Enter")


def fits_the_screen(page):
    return page.locator("html").evaluate("root => root.scrollWidth <= root.clientWidth")
