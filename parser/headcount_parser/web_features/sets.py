"""The families of web features, the named sets of them, and the default width of a bin."""

from headcount_common.errors import HeadcountError

FAMILIES = ("affinity", "paraphrase", "association", "preposition", "classes")
FEATURE_SETS = {
    "paper": ("affinity", "paraphrase"),
    # Beside the others, paraphrases gain nothing, and their look-ups would halve the speed.
    "default": ("affinity", "association", "preposition", "classes"),
    "all": FAMILIES,
}
BIN_FACTOR = 4.0
"""The ratio between the smallest counts of neighbouring bins. The paper has 32."""


def families_named(names: str) -> tuple[str, ...]:
    """Read sets and families between commas, as in `paper,classes`."""
    chosen: set[str] = set()
    for name in names.lower().replace(" ", "").split(","):
        if name not in (*FEATURE_SETS, *FAMILIES):
            known = ", ".join((*FEATURE_SETS, *FAMILIES))
            raise HeadcountError(f"unknown web features {name!r}; choose among {known}")
        chosen.update(FEATURE_SETS.get(name, (name,)))
    return tuple(family for family in FAMILIES if family in chosen)
