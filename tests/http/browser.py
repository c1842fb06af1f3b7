"""Real Chromium and Firefox, and LibreOffice for what they download."""

import shutil
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.etree import ElementTree

import httpx
import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.servers import wait_until

PHONE = {"width": 360, "height": 700}


# Playwright loses track of a page that Firefox restores from memory.
_NO_PAGE_CACHE = {"browser.sessionhistory.max_total_viewers": 0, "fission.bfcacheInParent": False}


@pytest.fixture(scope="module", params=["Chromium", "Firefox"])
def browser(request, tmp_path_factory):
    name = request.param.lower()
    programs = map(shutil.which, (f"{name}-esr", name, f"{name}-browser"))
    if not (path := next(filter(None, programs), None)):
        pytest.skip(f"needs {request.param}")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        if name == "firefox":
            downloads = tmp_path_factory.mktemp("downloads")
            launched = playwright.firefox.launch(
                executable_path=path,
                channel="moz-firefox",
                downloads_path=downloads,
                firefox_user_prefs=_NO_PAGE_CACHE,
            )
            launched.downloads = downloads
        else:
            launched = playwright.chromium.launch(executable_path=path)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """Fails the test if the page throws, opens an alert, or asks another host for anything."""
    faults, own = [], ("http://127.0.0.1:", "blob:", "data:")
    context = browser.new_context()
    page = context.new_page()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
    yield page
    context.close()
    assert not faults


def sign_in(page, token, remember=False):
    expect(page.get_by_label("Token", exact=True)).to_be_focused()
    page.keyboard.insert_text(token)
    if remember:
        page.get_by_label("Remember").check()
    page.keyboard.press("Enter")


def fits_the_screen(page):
    return page.locator("html").evaluate("root => root.scrollWidth <= root.clientWidth")


def saved(page, name, form, folder):
    """The file that a button of the group `Save NAME` downloads."""
    return downloaded(
        page, page.get_by_role("group", name=f"Save {name}").first.get_by_text(form), folder
    )


def downloaded(page, button, folder):
    if downloads := getattr(page.context.browser, "downloads", None):
        # Firefox saves the file under its name, and tells Playwright nothing.
        button.click()
        wait_until(lambda: _is_whole(downloads))
        (path,) = downloads.iterdir()
        return path.replace(folder / path.name)
    with page.expect_download() as download:
        button.click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def _is_whole(downloads):
    with suppress(FileNotFoundError):
        return [
            own.suffix != ".part" and own.stat().st_size > 0 for own in downloads.iterdir()
        ] == [True]


def cells(path):
    return [list(row) for row in openpyxl.load_workbook(path).active.iter_rows(values_only=True)]


def through_libreoffice(path, ending):
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    profile, folder = (
        f"-env:UserInstallation={(path.parent / 'profile').as_uri()}",
        path.parent / "converted",
    )
    command = ["soffice", profile, "--headless", "--convert-to", ending, "--outdir", folder, path]
    subprocess.run(command, check=True, capture_output=True, timeout=120)
    return folder / f"{path.stem}.{ending}"


def picture_texts(page, name, folder):
    """Those of a saved SVG, which must need nothing else. The PNG must be twice its size."""
    root = ElementTree.parse(saved(page, name, "SVG", folder)).getroot()
    texts = list(root.iter("{http://www.w3.org/2000/svg}text"))
    assert all(text.get("fill") and text.get("font-family") for text in texts)
    png = saved(page, name, "PNG", folder).read_bytes()
    assert png[1:4] == b"PNG" and int.from_bytes(png[16:20]) == 2 * int(root.get("width"))
    return [text.text for text in texts]


class _Relay(BaseHTTPRequestHandler):
    def do_GET(self):
        proxy, body = self.server, self.rfile.read(int(self.headers.get("content-length", 0)))
        if self.path.startswith("/v1/"):
            proxy.flowing.wait(60)
            if proxy.state == "down":
                return None
            if proxy.state == "login":
                return self._reply(200, "text/html", b"<h1>Please log in</h1>")
        headers = {"authorization": f"Bearer {proxy.token}"}
        reply = proxy.http.request(self.command, self.path, content=body, headers=headers)
        return self._reply(reply.status_code, reply.headers["content-type"], reply.content)

    do_POST = do_GET

    def _reply(self, status, content_type, body):
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("content-type", content_type)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def proxied(url, token):
    """A proxy that signs in. Its `state` may be `down` or `login`, and `flowing` may be cleared."""
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), _Relay) as proxy,
        httpx.Client(base_url=url, trust_env=False, verify=False, timeout=120) as proxy.http,
    ):
        proxy.token, proxy.state, proxy.flowing = token, "up", threading.Event()
        proxy.url = f"http://127.0.0.1:{proxy.server_port}"
        proxy.flowing.set()
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.state = "down"
            proxy.flowing.set()
            proxy.shutdown()
