"""Finding the fields that `--field` names."""

from collections.abc import Sequence

from headcount_common.errors import InputError

DEFAULT_FIELDS = ("text",)
_NAMES_SHOWN = 12
_PURPOSES = {
    "--field": "holds the text",
    "--id": "names each document",
    "--split-by": "parts the corpus",
}


def find_name(names: Sequence[str], field: str) -> int | None:
    """The field's place. Letter case counts only between two names that differ in it."""
    if field in names:
        return names.index(field)
    folded = [name.strip().casefold() for name in names]
    return folded.index(field.casefold()) if field.casefold() in folded else None


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:_NAMES_SHOWN])
    return shown + ", ..." * (len(names) > _NAMES_SHOWN)


def no_such_field(
    source: str, line: int | None, field: str, names: Sequence[str], option: str = "--field"
) -> InputError:
    found = f", only {listed(names)}" if names else ""
    cause = (
        f"there is no field {field!r}{found}; name the one that {_PURPOSES[option]} with {option}"
    )
    return InputError(source, line, cause)
