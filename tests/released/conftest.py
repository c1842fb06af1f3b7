import json
import lzma
import tarfile
from pathlib import Path

import pytest

RELEASE = Path(__file__).with_name("0.1.0")


@pytest.fixture(scope="session")
def stored(tmp_path_factory):
    """A folder of the release's indexes and models."""
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(RELEASE / "stored.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (folder / member.name).parent.mkdir(exist_ok=True)
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


@pytest.fixture(scope="session")
def answers():
    return json.loads(lzma.decompress((RELEASE / "answers.json.xz").read_bytes()))


@pytest.fixture
def run(headcount):
    def output(*arguments):
        result = headcount(*arguments)
        assert result.error is None, result.err
        return result.out

    return output
