import json
import lzma
import tarfile
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """From a version to the folder of what it `stored`, and its `answers`."""

    @cache
    def unpack(version):
        packed, folder = Path(__file__).with_name(version), tmp_path_factory.mktemp("released")
        with tarfile.open(packed / "stored.tar.xz") as archive:
            for member in archive:
                path = folder / member.name
                if member.isdir():
                    path.mkdir()
                elif member.issym():
                    path.symlink_to(member.linkname)
                else:
                    path.write_bytes(archive.extractfile(member).read())
        answers = json.loads(lzma.decompress((packed / "answers.json.xz").read_bytes()))
        return SimpleNamespace(packed=packed, stored=folder, answers=answers)

    return unpack


@pytest.fixture
def run(headcount):
    def output(*arguments):
        result = headcount(*arguments)
        assert result.error is None, result.err
        return result.out

    return output
