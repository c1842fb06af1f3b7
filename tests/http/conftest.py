import shutil

import pytest

from headcount_common.serving.bearer_tokens import add_token
from headcount_service.http import private_service
from tests.http.browser import browser, page
from tests.http.corpus import LINES, plain_http
from tests.support.servers import HEADCOUNT, ServerProcess

__all__ = ["browser", "page"]


@pytest.fixture(scope="session")
def news(make_index, tmp_path_factory):
    return shutil.copytree(make_index(LINES), tmp_path_factory.mktemp("indexes") / "news")


@pytest.fixture(scope="session")
def pruned(make_index, tmp_path_factory):
    index = make_index(LINES, min_count=3, lowercase=True, order=3)
    return shutil.copytree(index, tmp_path_factory.mktemp("indexes") / "pruned")


@pytest.fixture(scope="session")
def service(news):
    with private_service(news) as url_and_token:
        yield url_and_token


@pytest.fixture
def http(service):
    with plain_http(*service) as http:
        yield http


@pytest.fixture(scope="session")
def parse_service(tmp_path_factory):
    tokens = tmp_path_factory.mktemp("parser") / "tokens.json"
    token = add_token(tokens, "ada")
    options = "--port", 0, "--workers", 1, "--tokens", tokens
    with ServerProcess(HEADCOUNT, "serve-parser", *options) as server:
        server.token, server.tokens = token, tokens
        yield server
