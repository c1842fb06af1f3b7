"""Each question: how it is asked, and the table that it must give, worked out by brute force."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from tests.service.brute_force import count_ngrams

TEXT = [
    *["They are raising money from banks ."] * 6,
    *["We raise money ."] * 4,
    *["They are raising café from debt ."] * 3,
    "We kept raising it from 2 to 3 .",
    "raising hell",
]
OTHER_TEXT = [*["We owe money to banks ."] * 7, "They are raising money ."]
MALFORMED = "a *{3,1}"


class Corpus:
    """What an index of these sentences knows."""

    def __init__(self, name, sentences, **options):
        self.name, self.sentences, self.options = name, sentences, options
        least = 1 if options.get("keep_text") else options["min_count"]
        self.is_cut = least > 1
        self.ngrams = {ngram: n for ngram, n in count_ngrams(sentences).items() if n >= least}
        self.tokens = {ngram[0]: n for ngram, n in self.matches("*") if "S>" not in ngram[0]}
        self.word_total = sum(n for token, n in self.tokens.items() if token != ".")

    def matches(self, pattern):
        """The commonest first."""
        slots = pattern.split()
        found = [
            (ngram, n)
            for ngram, n in self.ngrams.items()
            if len(ngram) == len(slots) and all(map(fnmatchcase, ngram, slots))
        ]
        return sorted(found, key=lambda match: (-match[1], match[0]))

    def count(self, pattern):
        return sum(n for _, n in self.matches(pattern))

    def is_short(self, pattern):
        return self.is_cut and ("*" in pattern or not self.count(pattern))

    def rate(self, count):
        return 1e6 * count / self.word_total


CORPORA = {
    corpus.name: corpus
    for corpus in (
        Corpus("whole", TEXT, keep_text=True),
        Corpus("cut", TEXT, min_count=3),
        Corpus("thinned", TEXT, min_count=3, keep_text=True),
        Corpus("other", OTHER_TEXT, min_count=1),
    )
}


@dataclass(frozen=True)
class Mentioning:
    """Equal to any text that has these words."""

    words: str

    def __eq__(self, text):
        return isinstance(text, str) and self.words in text


def counts(corpus, pattern):
    count, at_least = corpus.count(pattern), corpus.is_short(pattern)
    return [{"pattern": pattern, "count": count, "at_least": at_least}]


def _rate(corpus, count):
    size = {"word_total": corpus.word_total, "word_total_at_least": corpus.is_cut}
    return {"per_million": corpus.rate(count)} | size


def rates(corpus, pattern):
    return [row | _rate(corpus, row["count"]) for row in counts(corpus, pattern)]


def _reason(corpus, pattern):
    return None if corpus.count(pattern) else Mentioning("zzz" if "zzz" in pattern else "")


def explain(corpus, pattern):
    return [row | {"reason": _reason(corpus, pattern)} for row in counts(corpus, pattern)]


def _listing(corpus, pattern, kind, found):
    row = counts(corpus, pattern)[0] | {"distinct": len(found)}
    names = kind, f"{kind}_count", f"{kind}_at_least"
    listed = [(" ".join(words), n, False) for words, n in found[:2]] or [(None, None, None)]
    return [row | dict(zip(names, cells, strict=True)) for cells in listed]


def top(corpus, pattern):
    found = [
        ([word for word, slot in zip(ngram, pattern.split(), strict=True) if "*" in slot], n)
        for ngram, n in corpus.matches(pattern)
    ]
    return _listing(corpus, pattern, "filler", found)


def variants(corpus, pattern):
    return _listing(corpus, pattern, "variant", corpus.matches(pattern))


def collocates(corpus, pattern):
    total, found = corpus.count(pattern), []
    row = {"pattern": pattern, "total": total, "total_at_least": corpus.is_short(pattern)}
    for (*_, word), n in corpus.matches(f"{pattern} *"):
        if word in corpus.tokens:
            score = 14 + math.log2(2 * n / (total + corpus.tokens[word]))
            found.append((word, n, corpus.is_cut, corpus.tokens[word], False, score, corpus.is_cut))
    found.sort(key=lambda cells: (-cells[5], cells[0]))
    names = ["word", "count", "at_least", "word_count", "word_count_at_least"]
    names += ["score", "score_approximate"]
    return [row | dict(zip(names, cells, strict=True)) for cells in found[:2] or [[None] * 7]]


def examples(corpus, pattern):
    """Their order is random, so all of a pattern's must be alike."""
    found = [
        [*(part.strip() for part in sentence.partition(pattern)), Mentioning("text.txt")]
        for sentence in corpus.sentences
        if pattern in sentence
    ]
    names = "left", "match", "right", "source"
    rows = [dict(zip(names, cells, strict=True)) for cells in found[:2] or [[None] * 4]]
    return [{"pattern": pattern} | row for row in rows]


def overlap(corpus, document):
    words, text = document.split(), f" {' '.join(corpus.sentences)} "
    runs = [
        (start, words[start:end])
        for start in range(len(words))
        for end in range(start + 1, len(words) + 1)
        if f" {' '.join(words[start:end])} " in text
    ]
    start, match = max(runs, key=lambda run: len(run[1]), default=(0, []))
    row = {"ngrams": max(0, len(words) - 2), "found": sum(len(run) == 3 for _, run in runs)}
    source = Mentioning("text.txt") if match else None
    return [
        row | {"longest": len(match), "start": start, "source": source, "match": " ".join(match)}
    ]


def compare(corpus, pattern):
    return [
        {"pattern": pattern, "index": side.name}
        | rates(side, pattern)[0]
        | {"note": _reason(side, pattern)}
        for side in (corpus, CORPORA["other"])
    ]


def keywords(corpus, _):
    other, rows = CORPORA["other"], []
    for word, count in corpus.tokens.items():
        reference = other.count(word)
        if word == "." or count < 5 or corpus.rate(count) <= other.rate(reference):
            continue
        chance = (count + reference) / (corpus.word_total + other.word_total)
        sides = (count, corpus.word_total), (reference, other.word_total)
        terms = [n * math.log(n / size / chance) for n, size in sides if n]
        rows.append(
            {
                "ngram": word,
                "count": count,
                "at_least": False,
                "per_million": corpus.rate(count),
                "reference_count": reference,
                "reference_at_least": False,
                "reference_per_million": other.rate(reference),
                "log_likelihood": 2 * sum(terms),
                "log_ratio": math.log2(corpus.rate(count) / other.rate(reference or 0.5)),
            }
        )
    return sorted(rows, key=lambda row: (-row["log_likelihood"], row["ngram"]))[:2]


def pairs(corpus, pair):
    first, second = pair
    gaps = [" ".join([first, *"*" * gap, second]) for gap in range(2)]
    row = {"first": first, "second": second}
    row |= {"first_count": corpus.count(first), "second_count": corpus.count(second)}
    row |= {f"gap_{gap}": corpus.count(pattern) for gap, pattern in enumerate(gaps)}
    row["at_least"] = any(map(corpus.is_short, gaps))
    row["first_count_at_least"], row["second_count_at_least"] = map(corpus.is_short, pair)
    for place, at in ("before", 0), ("between", 1), ("after", 2):
        found = corpus.matches(" ".join([*pair[:at], "*", *pair[at:]]))[:2]
        row[f"{place}_words"] = [ngram[at] for ngram, _ in found]
        row[f"{place}_counts"] = [n for _, n in found]
    return [row]


def tokenize(corpus, text):
    return [{"text": text, "tokens": " ".join(text.replace("!", " !").split())}]


@dataclass(frozen=True)
class Question:
    truth: Callable
    """Gives one item's rows."""
    items: list
    route: str
    fields: dict = field(default_factory=dict)
    """Those of the request that the clients take as options."""
    implied: dict = field(default_factory=dict)
    """Those that follow from the name of the call."""
    batch: str | None = "queries"
    bad_item: object = MALFORMED
    names: dict = field(default_factory=dict)
    """The table's name for each field of a record that has another. `top.fill` is in a list."""
    command: str | None = None
    shown: tuple = ()
    """Pairs of columns that stand on one line of a terminal: a label and a figure."""
    needs_text: bool = False

    @property
    def name(self):
        return self.truth.__name__


_COUNTS = Question(
    counts,
    ["raising money", "zzz money", "raising * from", "raising it", "raising café"],
    "counts",
    command="query",
    shown=[("pattern", "count")],
)


def _listing_question(truth, kind, items):
    names = {"total": "count", "top.fill": kind, "top.count": f"{kind}_count"}
    names |= dict.fromkeys(["fillers_at_least", "top.at_least"], f"{kind}_at_least")
    route, shown = truth.__name__, [("pattern", "count"), (kind, f"{kind}_count")]
    command = f"query --{route} 2"
    return Question(truth, items, route, {"k": 2}, names=names, command=command, shown=shown)


QUESTIONS = [
    _COUNTS,
    replace(_COUNTS, truth=rates, implied={"per_million": True}, command="query --per-million"),
    replace(_COUNTS, truth=explain, implied={"explain": True}),
    _listing_question(top, "filler", ["raising * from", "zzz *", "raising money", "kept *"]),
    _listing_question(variants, "variant", ["rais* money", "zzz* money", "raising money", "k*"]),
    Question(
        collocates,
        ["raising", "zzz", ".", "money"],
        "collocates",
        {"k": 2, "left": 0, "right": 1, "min_count": 1},
        names={"at_least": "total_at_least", "collocates_at_least": "at_least"},
        command="collocates --top 2 --left 0 --right 1 --min-count 1",
        shown=[("word", "total"), ("word", "count"), ("word", "word_count")],
    ),
    Question(
        examples,
        ["raising café", "zzz", "raising hell"],
        "examples",
        {"k": 2},
        command="examples --top 2",
        shown=[("match", "right")],
        needs_text=True,
    ),
    Question(
        overlap,
        ["so They are raising money today", "zzz yyy xxx www", "raising hell"],
        "overlap",
        {"n": 3},
        batch="sentences",
        bad_item=7,
        command="overlap --order 3",
        shown=[("match", "found"), ("match", "longest")],
        needs_text=True,
    ),
    Question(
        compare,
        ["raising money", "zzz", "raising * from"],
        "compare",
        names={"indexes.name": "index"},
        command="compare",
        shown=[("index", "count"), ("index", "word_total")],
    ),
    Question(
        keywords,
        [None],
        "keywords",
        {"reference": "other", "k": 2, "words_only": True},
        batch=None,
        command="keywords --top 2 --words-only",
        shown=[("ngram", "count"), ("ngram", "reference_count")],
    ),
    Question(
        pairs,
        [["raising", "from"], ["zzz", "money"], ["raising", "money"]],
        "pairs",
        {"max_gap": 1, "k": 2},
        batch="pairs",
        bad_item=["raising", 7],
    ),
    Question(
        tokenize,
        ["They are  raising money!", "", "zzz"],
        "tokenize",
        batch="texts",
        bad_item=7,
    ),
]
