"""Which proxy the environment names for a server."""

import ipaddress
import os
import urllib.request
from fnmatch import fnmatchcase

import httpx

_DEFAULT_PORTS = {"http": 80, "https": 443}


def proxy_for(url: httpx.URL) -> str | None:
    """Settings for other addresses do not matter."""
    host, port = url.host.rstrip("."), url.port or _DEFAULT_PORTS[url.scheme]
    if host == "localhost" or _is_in(host, "127.0.0.0/8") or _is_in(host, "::1"):
        return None
    exempt = ",".join(os.environ.get(name, "") for name in ("no_proxy", "NO_PROXY"))
    if any(_covers(entry, host, port) for entry in exempt.lower().replace(",", " ").split()):
        return None
    if urllib.request.proxy_bypass(host):  # It knows the system's settings on macOS and Windows.
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def _covers(entry: str, host: str, port: int) -> bool:
    """`10.0.0.0/8`, `[fd00::1]:8470`, `lab.example`, `.lab.example`, `*.lab.example` or `10.*`."""
    if _is_in(host, entry):
        return True
    name = entry.removesuffix(f":{port}").replace("[", "").replace("]", "")
    domain = name.removeprefix("*.").strip(".")
    return _is_in(host, name) or fnmatchcase(host, domain) or fnmatchcase(host, f"*.{domain}")


def _is_in(host: str, network: str) -> bool:
    try:
        return ipaddress.ip_address(host) in ipaddress.ip_network(network, strict=False)
    except ValueError:
        return False
