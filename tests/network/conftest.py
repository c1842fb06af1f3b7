"""The toy language's networks, as a release trained them. Parsing with them needs no PyTorch."""

from pathlib import Path

import pytest

from headcount_parser import Parser
from headcount_parser.network.model import Network

RELEASED = Path(__file__).parents[1] / "released" / "0.2.0"


@pytest.fixture(scope="session")
def path():
    return RELEASED / "network.model"


@pytest.fixture(scope="session")
def parser(path, toy_client):
    return Parser.load(path, toy_client)


@pytest.fixture(scope="session")
def of_phrases():
    return Network.load(RELEASED / "phrases.model")
