"""A small corpus for the tests of the service and its clients, and its counts by brute force."""

import random
from collections import Counter

import httpx

from headcount_common.serving.server import serve_privately
from headcount_common.serving.settings import Settings
from headcount_service.http.app import count_app

WORDS = [f"w{number}" for number in range(40)]
_random = random.Random(1)
LINES = [
    *["They are raising money from debt ."] * 3,
    *["They are raising funds from banks ."] * 2,
    "We kept raising it from 2 * 3 to 2 x 3 .",
    "I am at the door - handle of the café .",
    "raising <script>alert(1)</script> from =1+1",
    "raising =1+1 from nothing",
    *(" ".join(_random.choices(WORDS, k=_random.randint(3, 12))) for _ in range(1500)),
]
NGRAMS = {
    order: Counter(
        tuple(tokens[start : start + order])
        for tokens in (["<S>", *line.split(" "), "</S>"] for line in LINES)
        for start in range(len(tokens) - order + 1)
    )
    for order in range(1, 6)
}
# Distinct from one another, and too many for a small request.
MANY = [f"{a} {b} {c}" for a in WORDS for b in WORDS for c in WORDS[:10]]
MANY_COUNTS = [NGRAMS[3][tuple(query.split())] for query in MANY]


def fillers(pattern):
    """Each filling of a pattern's stars with its count, commonest first."""
    slots = pattern.split(" ")
    found = [
        ([word for word, slot in zip(ngram, slots, strict=True) if slot == "*"], count)
        for ngram, count in NGRAMS[len(slots)].items()
        if all(slot in ("*", word) for word, slot in zip(ngram, slots, strict=True))
    ]
    return sorted(found, key=lambda filler: (-filler[1], filler[0]))


def count(pattern):
    return sum(times for _, times in fillers(pattern))


def served(*folders, **settings):
    """A server in a thread, with these settings; yields its URL and token."""
    chosen = Settings(**settings)
    return serve_privately(lambda access: count_app(folders, access, chosen, 0), chosen)


def plain_http(url, token=None):
    headers = {"authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(base_url=url, headers=headers, trust_env=False, verify=False, timeout=120)
