"""Models on disk: one zip file of JSON and arrays, with a kind and a format version.

A model is a dataclass whose fields are arrays, JSON values, and further such dataclasses.
"""

import dataclasses
import os
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast, get_args, get_type_hints

import numpy as np
import orjson
from pydantic import ConfigDict, TypeAdapter

from headcount_common.files.drafts import draft_folder
from headcount_parser.errors import ModelError

Stored = TypeVar("Stored")
Where = str | os.PathLike[str]
"""A model's path, or the name of one of the starter's."""

STARTER_FOLDER = Path(__file__).parents[1] / "starter"
STARTER_NETWORK = STARTER_FOLDER / "network.model"
STARTER_MODELS = {
    "starter": STARTER_NETWORK,
    "starter-mst": STARTER_FOLDER / "dependency.model",
    "starter-phrases": STARTER_NETWORK,
    "starter-grammar": STARTER_FOLDER / "grammar.model",
    "starter-reranker": STARTER_FOLDER / "reranker.model",
}
_HEADER = "model.json"
_ARRAY = "$array"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    RuntimeError,
    TypeError,
    ValueError,
)


def model_path(where: Where) -> Path:
    return STARTER_MODELS.get(os.fspath(where)) or Path(where).expanduser()


def check_destination(path: Path, kind: str) -> None:
    """Refuse, before any long work, a path that can't be written or that holds something else."""
    if not os.access(path.parent, os.W_OK) or not path.parent.is_dir():
        raise ModelError(f"can't write {path}: {path.parent} is not a writable folder")
    if path.exists() and kind_of(path) != kind:
        raise ModelError(
            f"{path} exists and is not a {kind} model; remove it or choose another path"
        )


def kind_of(path: Path) -> str | None:
    """None for anything but a model. Loading it says what is wrong."""
    try:
        with zipfile.ZipFile(path) as archive:
            return str(orjson.loads(archive.read(_HEADER))["kind"])
    except (*_DAMAGE, OSError):
        return None


def save_model(
    path: Path, kind: str, version: int, model: object, *, compress: bool = True
) -> None:
    """Write beside `path` and rename, so that it holds the old model or the whole new one."""
    check_destination(path, kind)
    arrays: dict[str, Any] = {}

    def encode(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := f"{len(arrays)}.npy"] = value
            return {_ARRAY: name}
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}

    fields = orjson.dumps(model, default=encode, option=orjson.OPT_PASSTHROUGH_DATACLASS)
    header = {"kind": kind, "format_version": version, "model": orjson.loads(fields)}
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    with draft_folder(path.parent, f".{path.name}.") as folder:
        draft = folder / path.name
        with draft.open("wb") as file:
            with zipfile.ZipFile(file, "w", method) as archive:
                for name, array in arrays.items():
                    with archive.open(name, "w", force_zip64=True) as member:
                        np.save(member, array, allow_pickle=False)
                # A zip's own checksums move with its members, and so miss a swap.
                checksums = {name: archive.getinfo(name).CRC for name in arrays}
                with archive.open(_HEADER, "w") as member:
                    member.write(orjson.dumps(header | {"checksums": checksums}))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def load_model(
    where: Where,
    kind: str,
    version: int,
    schema: type[Stored],
    is_sound: Callable[[Stored], bool] = lambda model: True,
) -> Stored:
    """Read a model of this kind, of this version or an earlier one, into the dataclass `schema`.

    Kernels check no bounds, so `is_sound` says whether the arrays' shapes fit each other.
    """
    path = model_path(where)
    try:
        with zipfile.ZipFile(path) as archive:
            header = orjson.loads(archive.read(_HEADER))
            if header["kind"] != kind:
                raise ModelError(f"{path} is a {header['kind']} model, not a {kind} model")
            if header["format_version"] not in range(1, version + 1):
                raise ModelError(
                    f"{path} has model format version {header['format_version']}, and this "
                    f"Headcount reads version {version}; upgrade Headcount or train it again"
                )
            fields = _with_arrays(header["model"], archive)
            checksums = dict(header.get("checksums", ())).items()
            in_place = all(crc == archive.getinfo(name).CRC for name, crc in checksums)
        # Pydantic takes a configuration only for a type that can't carry its own, hence the list.
        config = ConfigDict(arbitrary_types_allowed=True)
        adapter: TypeAdapter[Any] = TypeAdapter(cast(Any, list)[schema], config=config)
        model = cast(Stored, adapter.validate_python([fields])[0])
        if not (in_place and _has_declared_types(model, schema) and is_sound(model)):
            raise ModelError(
                f"{path} is damaged: its arrays are swapped, or are not this {kind} model's own; "
                "copy it again, or train it again"
            )
        return model
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}") from None
    except _DAMAGE as error:
        raise ModelError(f"{path} is not a {kind} model, or is damaged") from error


def _has_declared_types(value: Any, declared: Any) -> bool:
    """Whether each array's elements are of the type that its field declares."""
    if isinstance(value, np.ndarray):
        (element,) = get_args(get_args(declared)[-1])
        return bool(value.dtype == element)
    if isinstance(value, dict):
        # A table of lemmas has tens of thousands of strings.
        items = (item for item in value.values() if not isinstance(item, str))
        return all(_has_declared_types(item, get_args(declared)[-1]) for item in items)
    if dataclasses.is_dataclass(value):
        fields = get_type_hints(type(value)).items()
        return all(_has_declared_types(getattr(value, name), hint) for name, hint in fields)
    return True


def _with_arrays(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_with_arrays(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == {_ARRAY}:
        with archive.open(value[_ARRAY]) as member:
            return np.load(member, allow_pickle=False)
    return {key: _with_arrays(item, archive) for key, item in value.items()}
