import zipfile
from dataclasses import dataclass

import numpy as np
import pytest

from headcount_parser.errors import ModelError
from headcount_parser.learning.model_files import load_model, save_model
from headcount_parser.learning.weights import Weights


@dataclass
class Example:
    names: tuple[str, ...]
    parts: dict[str, Weights]


EXAMPLE = Example(("a", "é"), {"w": Weights.rounded(np.array([0, -1.5, 2.5], np.float32), 8)})


@pytest.fixture
def saved(tmp_path):
    save_model(tmp_path / "model", "example", 1, EXAMPLE)
    return tmp_path / "model"


def test_a_model_comes_back_as_it_was(saved):
    loaded = load_model(saved, "example", 1, Example)
    assert loaded.names == ("a", "é")
    assert loaded.parts["w"].values.tolist() == [0, -1.5, 2.5]


def test_an_earlier_version_opens(saved):
    assert load_model(saved, "example", 2, Example).names == EXAMPLE.names


def test_a_later_version_or_another_kind_is_named(saved):
    save_model(saved, "example", 2, EXAMPLE)
    with pytest.raises(ModelError, match=r"version 2, .* reads version 1"):
        load_model(saved, "example", 1, Example)
    with pytest.raises(ModelError, match="example model, not a grammar model"):
        load_model(saved, "grammar", 1, Example)


def test_damage_gives_an_error_or_the_same_model(saved):
    whole = saved.read_bytes()
    for at in range(0, len(whole), 3):
        for damaged in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]):
            saved.write_bytes(damaged)
            try:
                loaded = load_model(saved, "example", 1, Example)
            except ModelError:
                continue
            assert loaded.parts["w"].values.tolist() == [0, -1.5, 2.5]


def test_a_failed_save_keeps_the_old_model(saved):
    before = saved.read_bytes()
    with pytest.raises(ValueError, match="pickle"):
        save_model(saved, "example", 1, Example((), {"w": np.array([object()])}))
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def test_an_unrelated_file_is_not_overwritten(tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(ModelError, match="exists and is not"):
        save_model(tmp_path / "notes", "example", 1, EXAMPLE)
    assert (tmp_path / "notes").read_text() == "mine"


def swapped(path, one, other, out):
    names = {one: other, other: one}
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(out, "w") as copy:
        for name in archive.namelist():
            copy.writestr(names.get(name, name), archive.read(name))
    return out


def test_swapped_arrays_of_one_shape_and_type_are_noticed(tmp_path):
    parts = {name: Weights(np.array([value], np.int16), 1) for value, name in enumerate("ab")}
    save_model(tmp_path / "model", "example", 1, Example((), parts))
    with pytest.raises(ModelError, match="arrays are swapped"):
        load_model(
            swapped(tmp_path / "model", "0.npy", "1.npy", tmp_path / "b"), "example", 1, Example
        )
