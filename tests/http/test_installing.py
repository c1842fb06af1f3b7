"""Installing, repairing and building into a library."""

import json
import os
import shutil

import pytest

from headcount_common.errors import HeadcountError
from headcount_service.errors import UnusableIndexError
from headcount_service.indexing import BuildSettings, build_index
from headcount_service.library.places import installed
from headcount_service.library.versions import install, retire
from headcount_service.store.files import DATA_FILE
from headcount_service.store.manifest import MANIFEST_FILE, read_manifest
from tests.service.asking import Index


@pytest.fixture
def library(news, tmp_path):
    install(news, tmp_path / "library", "main")
    return tmp_path / "library"


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def build(out, text, **options):
    (out.parents[1] / "text.txt").write_text(text)
    return build_index([out.parents[1] / "text.txt"], out, BuildSettings(**options)).fingerprint


def test_building_onto_a_librarys_link_installs_a_version(library, news):
    old = (library / "main").resolve()
    with pytest.raises(HeadcountError, match="--overwrite"):
        build(library / "main", "Otters swim.\n")
    for _ in range(2):
        new = build(library / "main", "Otters swim.\n", overwrite=True)
        assert {path.name for path in library.glob("[!.]*")} == {"main", f"main@{new}", old.name}
    assert files_in(old) == files_in(news)
    assert Index(library / "main").counts(["Otters swim"]).counts.tolist() == [1]


def test_no_build_overwrites_an_installed_version(library, news):
    (library / "alias").symlink_to("main")
    for out in (library / "main").resolve(), library / "alias":
        with pytest.raises(HeadcountError, match=r"installed version.*main --overwrite"):
            build(out, "Otters swim.\n", overwrite=True)
    assert files_in(library / "main") == files_in(news)


def flip_bytes(folder):
    data = bytearray((folder / DATA_FILE).read_bytes())
    data[len(data) // 2 :: 97] = bytes(byte ^ 1 for byte in data[len(data) // 2 :: 97])
    (folder / DATA_FILE).write_bytes(data)


def edit_manifest(folder):
    manifest = json.loads((folder / MANIFEST_FILE).read_text())
    (folder / MANIFEST_FILE).write_text(json.dumps(manifest | {"sources": []}))


@pytest.mark.parametrize("is_link", [True, False])
@pytest.mark.parametrize(
    "damage",
    [
        flip_bytes,
        edit_manifest,
        lambda folder: os.truncate(folder / DATA_FILE, 8192),
        lambda folder: os.truncate(folder / MANIFEST_FILE, 9),
        lambda folder: (folder / DATA_FILE).unlink(),
    ],
)
def test_installing_a_sound_copy_repairs(library, news, damage, is_link):
    if not is_link:
        version = (library / "main").resolve()
        (library / "main").unlink()
        version.rename(library / "main")
    damage(library / "main")
    version = install(news, library, "main")
    assert files_in(library / "main") == files_in(news)
    assert version in installed(library)


def test_a_damaged_copy_replaces_nothing(library, news, tmp_path):
    edit_manifest(copy := shutil.copytree(news, tmp_path / "copy"))
    with pytest.raises(UnusableIndexError):
        install(copy, library, "main")
    assert files_in(library / "main") == files_in(news)


@pytest.mark.parametrize("damaged", ["main", "twin"])
def test_of_a_plain_folder_and_its_twin_the_sound_one_is_kept(library, news, pruned, damaged):
    twin = (library / "main").resolve()
    (library / "main").unlink()
    shutil.copytree(news, library / "main")
    os.truncate({"main": library / "main", "twin": twin}[damaged] / DATA_FILE, 8192)
    install(pruned, library, "main")
    assert files_in(twin) == files_in(news)


def test_an_index_copied_over_a_version_is_kept_by_the_repair(library, news, pruned):
    shutil.copytree(pruned, library / "main", dirs_exist_ok=True)
    install(news, library, "main")
    assert files_in(library / "main") == files_in(news)
    assert files_in(library / f"main@{read_manifest(pruned).fingerprint}") == files_in(pruned)


def test_a_version_with_a_damaged_manifest_is_listed_and_retired(library, news, pruned):
    old, new = read_manifest(news).fingerprint, install(pruned, library, "main")
    os.truncate(library / f"main@{old}" / MANIFEST_FILE, 9)
    assert installed(library)[0][:3] == ("main", old, False)
    retire(library, "main", old)
    assert installed(library) == [new]
