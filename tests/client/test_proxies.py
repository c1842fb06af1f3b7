"""The proxy variables of a lab's shell. The server's name is never looked up or reached."""

import http.server
import importlib.util
import os
import threading

import pytest

from headcount_client import AsyncClient, Client, ClientError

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
        assert client._calls.server.proxy is None


def test_the_proxy_for_the_servers_scheme_gets_the_request(monkeypatch):
    asked = []

    class Proxy(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(403)

    with http.server.HTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", "socks5://127.0.0.1")
        monkeypatch.setenv("HTTP_PROXY", f"127.0.0.1:{proxy.server_port}")
        with Client(URL, retries=0) as client, pytest.raises(ClientError, match="403"):
            client.indexes()
    assert asked == [f"{URL}/v1/indexes"]
