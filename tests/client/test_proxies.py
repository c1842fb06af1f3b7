"""The proxy variables of a lab's shell. The server's name is never looked up or reached."""

import http.server
import importlib.util
import os
import threading
from contextlib import contextmanager

import pytest

from headcount_client import AsyncClient, Client, ClientError
from headcount_service.http import private_service

URL = "http://counts.invalid:8470"


@pytest.fixture(autouse=True)
def no_inherited_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize("client", [Client, AsyncClient])
@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks4", "socks"])
def test_a_proxy_that_cannot_be_used_is_named_without_its_password(monkeypatch, client, scheme):
    if scheme.startswith("socks5") and importlib.util.find_spec("socksio"):
        pytest.skip("socksio is installed, so this proxy can be used")
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://ann:secret@127.0.0.1")
    with pytest.raises(ClientError, match=r"ALL_PROXY.*NO_PROXY=counts\.invalid") as error:
        client(URL)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    ("url", "exempt"),
    [(URL, "[::1], fe80::/10,.invalid"), (URL, "counts.invalid:8470"), ("https://localhost", "")],
)
def test_a_server_that_is_exempt_needs_no_usable_proxy(monkeypatch, url, exempt):
    monkeypatch.setenv("ALL_PROXY", "socks4://127.0.0.1")
    monkeypatch.setenv("NO_PROXY", exempt)
    with Client(url) as client:
        assert client._channel.server.proxy is None


@pytest.mark.parametrize(
    ("exempt", "direct", "proxied"),
    [
        ("192.0.2.0/25", "192.0.2.7:8470", "192.0.2.200:8470"),
        ("a.invalid 192.0.2.9/24", "192.0.2.7", "198.51.100.7"),
        ("2001:db8::/64", "[2001:db8::5]:8470", "[2001:db8:1::5]:8470"),
        ("2001:db8:0::5", "[2001:db8::5]:8470", "[2001:db8::6]:8470"),
        ("[2001:db8::5]:8470", "[2001:db8::5]:8470", "[2001:db8::5]:8471"),
        ("*.Lab.invalid", "counts.lab.invalid", "counts.otherlab.invalid"),
        ("*.lab.invalid:8470", "a.counts.lab.invalid:8470", "counts.lab.invalid:8471"),
        ("lab.invalid:80", "lab.invalid.", "lab.invalid.other.invalid"),
        ("192.0.2.*", "192.0.2.7", "192.0.20.invalid"),
        ("nonsense/99,,[,lab.invalid", "lab.invalid", "counts.invalid"),
    ],
)
def test_what_no_proxy_covers(monkeypatch, exempt, direct, proxied):
    """No request is sent."""
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:9")
    monkeypatch.setenv("NO_PROXY", exempt)
    chosen = [Client(f"http://{host}")._channel.server.proxy for host in (direct, proxied)]
    assert chosen == [None, "http://127.0.0.1:9"]


@contextmanager
def proxy_answering(status, location=lambda path: ""):
    """Yields its address, and the paths that it was asked for."""
    asked = []

    class Proxy(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(status)
            self.send_header("location", location(self.path))
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        yield f"127.0.0.1:{proxy.server_port}", asked


def test_the_proxy_for_the_servers_scheme_gets_the_request(monkeypatch):
    with proxy_answering(502) as (address, asked):
        monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1")
        monkeypatch.setenv("HTTP_PROXY", address)
        with Client(URL, retries=0) as client, pytest.raises(ClientError, match="502") as error:
            client.indexes()
    assert asked == [f"{URL}/v1/indexes"]
    monkeypatch.setenv("no_proxy", "other.invalid")
    monkeypatch.setenv(*str(error.value).split()[-1].split("="))
    assert Client(URL)._channel.server.proxy is None


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_names_an_address_that_works(make_index, status):
    with (
        private_service(make_index(["a b"])) as (url, token),
        proxy_answering(status, lambda path: url + path.removeprefix("/old")) as (address, _),
    ):
        with (
            Client(f"http://{address}/old?index=index") as client,
            pytest.raises(ClientError, match="redirects") as error,
        ):
            client.counts(["a"])
        named = str(error.value).split()[-1]
        assert named == f"{url}?index=index"
        with Client(named, token=token) as client:
            assert client.counts(["a b"]) == [1]


def test_a_redirect_to_a_sign_in_page_is_named():
    with (
        proxy_answering(302, lambda path: "/sign-in") as (address, _),
        Client(f"http://{address}") as client,
        pytest.raises(ClientError, match=f"to http://{address}/sign-in, which is no count"),
    ):
        client.indexes()
