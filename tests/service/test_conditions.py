"""Conditions, groups and repeats, in all documents and in some, against brute force."""

import math
from collections import Counter
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headcount.annotator import ParsingAnnotator
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.indexing import BuildSettings, Format, build_index, import_counts, suffixes
from headcount_service.indexing import layers as indexed_layers
from headcount_service.work import Work
from tests.service import annotated
from tests.service.annotated import commonest, matches, patterns
from tests.service.asking import Index

SENTENCES = annotated.corpus(1)
PARTS = [
    (None, lambda genre, year: True),
    ({"genre": "news"}, lambda genre, year: genre == "news"),
    ({"Genre": ["Old Fiction", "unlabelled"]}, lambda genre, year: genre in ("old fiction", None)),
    ({"year": "1990..1999"}, lambda genre, year: year in (1995, 1999)),
    (
        {"decade": "1990s,2000s", "genre": "news|blog"},
        lambda g, y: y and y > 1989 and g in ("news", "blog"),
    ),
    ({"year": 1066}, lambda genre, year: False),
]
parts = st.sampled_from(PARTS)
layers = st.sampled_from(["word", "lemma", "upos"])
batches = st.lists(patterns(), min_size=1, max_size=3)


def build(folder, sentences, **options):
    (folder / "text.conllu").write_text(annotated.as_conllu(sentences), "utf-8")
    annotator = ParsingAnnotator.of(None, None, None)
    settings = BuildSettings(keep_text=True, annotator=annotator, workers=1, **options)
    build_index([folder / "text.conllu"], folder / "index", settings)
    return Index(folder / "index")


@pytest.fixture(scope="module", params=["built", "merged"])
def index(request, tmp_path_factory):
    """The merged one has a shard for each of its parts, and a document in two of them.

    Its lemmas are stored as those of a large corpus are.
    """
    make = tmp_path_factory.mktemp
    if request.param == "built":
        return build(make("layers"), SENTENCES, order=3)
    cut = next(at for at in range(20, 40) if SENTENCES[at].document == SENTENCES[at - 1].document)
    halves = [build(make("half"), half).folder for half in (SENTENCES[:cut], SENTENCES[cut:])]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(suffixes, "_WORKING_BYTES_A_TOKEN", 1 << 40)
        patch.setattr(indexed_layers, "_MOST_TAGS", 9)
        out, settings = make("merged") / "index", BuildSettings(order=2, workers=1)
        import_counts(halves, out, settings, format=Format.INDEX)
    merged = Index(out)
    assert len(merged.store.text_sizes) == 2
    return merged


def within(part):
    return [sentence for sentence in SENTENCES if part[1](*sentence.fields.values())]


def asking(call, batch, part, *args, **fields):
    return call([pattern.text for pattern in batch], *args, where=part[0], **fields)


def words_in(sentences):
    return sum(token.is_word for sentence in sentences for token in sentence.words)


@settings(max_examples=300)
@given(batches, parts)
def test_counts_and_rates(index, batch, part):
    found = asking(index.counts, batch, part, per_million=True, explain=True)
    assert found.counts.tolist() == [len(matches(within(part), pattern)) for pattern in batch]
    assert found.word_total == words_in(within(part))
    assert list(map(bool, found.values["reason"])) == (found.counts == 0).tolist()


@settings(max_examples=200)
@given(batches, parts, layers, st.booleans())
def test_fillers(index, batch, part, layer, words_only):
    found = asking(index.top, batch, part, 4, by=layer, words_only=words_only)
    for pattern, top in zip(batch, found, strict=True):
        fillers = commonest(match.filler(layer) for match in matches(within(part), pattern))
        assert (top.total, top.distinct) == (sum(n for _, n in fillers), len(fillers))
        if words_only:
            fillers = [one for one in fillers if not {",", "PUNCT", "<S>", "</S>"} & set(one[0])]
        assert [(tuple(fill), count) for fill, count in top.top] == fillers[:4]


@given(batches, parts, layers)
def test_variants(index, batch, part, layer):
    def variant(match):
        slots = zip(match.shape, match.sentence.tokens[match.start :], strict=False)
        written = {"wildcard": lambda token: "*", "literal": lambda token: token["word"]}
        return tuple((s.kind, written.get(s.kind, lambda t: t[layer])(token)) for s, token in slots)

    found = asking(index.variants, batch, part, 10_000, by=layer)
    for pattern, top in zip(batch, found, strict=True):
        variants = commonest(map(variant, matches(within(part), pattern)))
        expected = [(" ".join(word for _, word in slots), n) for slots, n in variants]
        listed = [(" ".join(fill).replace("\\", ""), count) for fill, count in top.top]
        assert sorted(listed) == sorted(expected)


@given(batches, parts, layers, st.integers(0, 4), st.integers(1, 4))
def test_collocates(index, batch, part, layer, left, right):
    uses = Counter(token[layer] for sentence in within(part) for token in sentence.words)
    found = asking(index.collocates, batch, part, 3, by=layer, left=left, right=right, min_count=1)
    for pattern, listed in zip(batch, found, strict=True):
        near, own = Counter(), matches(within(part), pattern)
        for match in own:
            tokens = match.sentence.tokens
            window = tokens[: match.start][::-1][:left] + tokens[match.end :][:right]
            near.update(token[layer] for token in window if not token.is_mark)
        rows = [
            (w, n, uses[w], 14 + math.log2(2 * n / (len(own) + uses[w]))) for w, n in near.items()
        ]
        rows.sort(key=lambda row: (-round(row[3], 9), row[0]))
        assert listed.total == len(own)
        assert listed.top == [(*row[:3], pytest.approx(row[3])) for row in rows[:3]]


def spread(sentences, pattern):
    found = Counter(match.sentence.document for match in matches(sentences, pattern))
    sizes = Counter()
    for sentence in sentences:
        sizes[sentence.document] += words_in([sentence])
    if not found or not sizes.total():
        return found.total(), len(found), pytest.approx(math.nan, nan_ok=True)
    shares = (found[name] / found.total() - size / sizes.total() for name, size in sizes.items())
    return found.total(), len(found), pytest.approx(sum(map(abs, shares)) / 2)


@given(batches, parts)
def test_documents_and_their_spread(index, batch, part):
    found = asking(index.counts, batch, part, documents=True)
    figures = list(zip(found.counts, found.documents, found.dp, strict=True))
    assert figures == [spread(within(part), pattern) for pattern in batch]
    assert found.document_total == len({sentence.document for sentence in within(part)})


@given(batches, parts)
def test_counts_by_a_field(index, batch, part):
    decades = {}
    for sentence in sorted(within(part), key=lambda sentence: sentence.fields["year"] or 9999):
        year = sentence.fields["year"]
        decades.setdefault(f"{year // 10}0s" if year else "unlabelled", []).append(sentence)
    found = asking(index.counts, batch, part, by="decade", documents=True)
    assert [one[:2] for one in found.parts] == [(d, words_in(own)) for d, own in decades.items()]
    for row, pattern in enumerate(batch):
        figures = list(zip(found.counts[row], found.documents[row], found.dp[row], strict=True))
        assert figures == [spread(own, pattern) for own in decades.values()]
        rates = [1e6 * len(matches(own, pattern)) / words_in(own) for own in decades.values()]
        assert found.per_million[row].tolist() == pytest.approx(rates)


def as_example(match, context):
    own = [sentence for sentence in SENTENCES if sentence.document == match.sentence.document]
    place = own.index(match.sentence)
    tokens = [t for one in own[max(0, place - context) : place + context + 1] for t in one.words]
    first, size = tokens.index(match.sentence.words[0]), len(match.sentence.words)
    return (
        [token["word"] for token in tokens],
        *(first + min(max(at - 1, 0), size) for at in (match.start, match.end)),
        f"text.conllu, {match.sentence.document}",
        [place for place, token in enumerate(tokens) if token.is_joined],
        [token["lemma"] for token in tokens],
        [token.head and tokens.index(token.head) for token in tokens],
        match.sentence.fields["genre"],
    )


def described(example):
    layers = example.layers["lemma"], example.layers["head"]
    return *example, example.joined, *layers, example.fields["genre"]


SORT_KEYS = {
    "left": lambda match: [t for t in match.sentence.tokens[: match.start][::-1] if not t.is_mark],
    "right": lambda match: [t for t in match.sentence.tokens[match.end :] if not t.is_mark],
    "match": lambda match: match.sentence.tokens[match.start : match.end],
    "text": lambda match: [],
}


@settings(max_examples=150)
@given(patterns(), parts, st.sampled_from([None, *SORT_KEYS]), st.integers(0, 2))
def test_pages_of_examples(index, pattern, part, sort, context):
    ask = partial(asking, index.examples, [pattern], part, sort=sort, context=context)
    own, found, cursor = matches(within(part), pattern), [], 0
    size = 1 + len(own) // 3
    for _ in range(4):
        page = ask(size, cursor=cursor, layers=["lemma", "head"])
        found, cursor = found + list(map(described, page[0].examples)), page.cursors[0]
        assert page[0].total == len(own)
    assert ask(size, offset=size)[0].examples == [row[:4] for row in found[size : 2 * size]]
    own.sort(key=lambda match: (SENTENCES.index(match.sentence), match.start, match.end))
    own.sort(
        key=lambda match: [token["word"].casefold() for token in SORT_KEYS[sort or "text"](match)]
    )
    expected = [as_example(match, context) for match in own]
    assert found == expected if sort else sorted(found, key=repr) == sorted(expected, key=repr)


@pytest.mark.parametrize("part", PARTS[:4])
@pytest.mark.parametrize(
    ("query", "is_node"),
    [
        ("give", lambda token: token["lemma"] == "give"),
        ("c*|see", lambda token: token["lemma"] in ("colour", "café", "see")),
        (["a|b"], lambda token: token["lemma"] == "a|b"),
        (
            '[word="saw" | upos="DET"]',
            lambda token: token["word"] == "saw" or token["upos"] == "DET",
        ),
    ],
)
def test_a_sketch_and_the_patterns_of_its_rows(index, query, is_node, part):
    tokens = [token for sentence in within(part) for token in sentence.words]
    uses, arcs = Counter(token["lemma"] for token in tokens), Counter()
    for token in (token for token in tokens if token.head and token["deprel"] != "punct"):
        arcs[token["deprel"], token["lemma"]] += is_node(token.head)
        arcs[token["deprel"] + "_of", token.head["lemma"]] += is_node(token)
    expected = []
    for relation in {relation for relation, _ in +arcs}:
        own = {lemma: count for (label, lemma), count in (+arcs).items() if label == relation}
        total = sum(own.values())
        best = sorted(own, key=lambda lemma: (-own[lemma] / (total + uses[lemma]), lemma))[:3]
        expected += [(relation, total, lemma, own[lemma], uses[lemma]) for lemma in best]
    [(total, rows)] = index.ask("sketch", queries=[query], k=3, where=part[0])
    assert total == sum(map(is_node, tokens))
    assert [row[:5] for row in sorted(rows, key=lambda row: row.relation)] == sorted(
        expected, key=lambda row: row[0]
    )
    assert [row.relation_count for row in rows] == sorted(
        (row[1] for row in expected), reverse=True
    )
    for row in rows:
        assert row.score == pytest.approx(14 + math.log2(2 * row.count / (row[1] + row[4])))
    counts = index.counts([row.pattern for row in rows], where=part[0]).counts
    assert counts.tolist() == [row.count for row in rows]


@pytest.mark.parametrize("layer", ["word", "lemma", "upos"])
@pytest.mark.parametrize("order", [1, 2, 4])
@pytest.mark.parametrize("reference", ["the rest", "a part", "another index"])
def test_keywords_of_one_part(index, tmp_path, layer, order, reference):
    def ngrams(sentences):
        runs = (zip(*(s.words[at:] for at in range(order)), strict=False) for s in sentences)
        return Counter(tuple(token[layer] for token in run) for some in runs for run in some)

    own, other, fields = within(PARTS[3]), index, {}
    theirs = [sentence for sentence in SENTENCES if sentence not in own]
    if reference == "a part":
        theirs, fields = within(PARTS[1]), {"against": PARTS[1][0]}
    elif reference == "another index":
        theirs = annotated.corpus(2, documents=2)
        other = build(tmp_path, theirs)
    counts, others, rows = ngrams(own), ngrams(theirs), []
    for ngram, count in counts.items():
        sides = (count, words_in(own)), (others[ngram], words_in(theirs))
        chance = (count + others[ngram]) / (sides[0][1] + sides[1][1])
        if count >= 2 - order // 4 and count / sides[0][1] > chance:
            score = 2 * sum(n * math.log(n / size / chance) for n, size in sides if n)
            rows.append((-round(score, 9), list(ngram), count, others[ngram]))
    found = index.keywords(
        other, 5, where=PARTS[3][0], by=layer, order=order, min_count=2 - order // 4, **fields
    )
    listed = [(-round(k.log_likelihood, 9), k.ngram, k.count, k.reference_count) for k in found]
    assert listed == sorted(rows)[:5] != []


@pytest.mark.parametrize("part", PARTS[1:])
def test_pairs_and_overlap_in_one_part(index, part, make_index):
    """They are as in an index of those documents alone."""
    documents = {}
    for sentence in within(part):
        documents.setdefault(sentence.document, []).extend(t["word"] for t in sentence.words)
    tests = [[t["word"] for s in SENTENCES[at : at + 3] for t in s.words] for at in range(0, 45, 3)]
    texts = [f" {' '.join(words)} " for words in documents.values()]
    for words, found in zip(tests, index.overlaps(tests, 4, where=part[0]), strict=True):
        runs = [words[a:b] for a in range(len(words)) for b in range(a + 1, len(words) + 1)]
        held = [len(run) for run in runs if any(f" {' '.join(run)} " in text for text in texts)]
        assert (found.found, found.longest) == (held.count(4), max(held, default=0))
    if lines := [" ".join(token["word"] for token in one.words) for one in within(part)]:
        pairs = ["give", "part", "to", "zzz"], [0, 1, 2, 3, 1], [1, 0, 1, 0, 1]
        alone = Index(make_index(lines)).pairs(*pairs, k=2)
        found = index.pairs(*pairs, k=2, where=part[0])
        assert [*map(found.spelled, found.held())] == [*map(alone.spelled, alone.held())]
        assert found.about["word_count"].tolist() == alone.about["word_count"].tolist()


@pytest.fixture(scope="module")
def without_text(make_index):
    return Index(make_index(" ".join(token["word"] for token in one.words) for one in SENTENCES))


@settings(max_examples=300)
@given(st.lists(patterns(["word"], longest=5), min_size=1, max_size=3))
def test_groups_repeats_and_words_need_no_text(without_text, batch):
    for pattern, top in zip(batch, asking(without_text.top, batch, PARTS[0], 4), strict=True):
        fillers = commonest(match.filler("word") for match in matches(SENTENCES, pattern))
        assert (top.total, top.distinct) == (sum(n for _, n in fillers), len(fillers))
        assert [(tuple(fill), count) for fill, count in top.top] == fillers[:4]


def test_fillers_too_long_for_one_number(tmp_path):
    sentences = annotated.corpus(5, documents=2, longest=60) * 2
    [top] = build(tmp_path, sentences).top(["*{24,25}"], 3, by="lemma")
    lemmas = [tuple(token["lemma"] for token in one.tokens) for one in sentences]
    runs = [own[at : at + n] for own in lemmas for n in (24, 25) for at in range(len(own) - n + 1)]
    assert top.distinct == len(set(runs)) > 50
    assert [(tuple(fill), count) for fill, count in top.top] == commonest(runs)[:3]


def test_heads_far_away(tmp_path):
    sentences = annotated.corpus(3, documents=2, longest=600)
    tokens = [token for sentence in sentences for token in sentence.words]
    queries = ['[head.lemma="café"]', '[child.(lemma="saw" & deprel="obj")]', '[head.upos="X"]']
    assert build(tmp_path, sentences).counts(queries).counts.tolist() == [
        sum(t.head["lemma"] == "café" for t in tokens if t.head),
        sum(any((c["lemma"], c["deprel"]) == ("saw", "obj") for c in t.children) for t in tokens),
        sum(t.head["upos"] == "X" for t in tokens if t.head),
    ]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ('[lemma="give"', "lacks a closing"),
        ("[lemma=give]", "with its quotes"),
        ('[lemma="give" upos="VERB"]', r"& or \| must stand"),
        ('[lemma="give"%d]', "the only flag is %c"),
        ('[stem="give"]', "no layer 'stem', only 'word', 'lemma'"),
        ('[lemma="*ive"]', r"no regular expression.*any letters are \.\*"),
        ('[lemma="a)|(b"]', "no regular expression"),
        (r'[word="(a)\1"]', "no regular expression"),
        ('[upos="ADJ"]+ part', r"needs a greatest number, as in \{1,3\}"),
        ('[upos="ADJ"]|the', "need round brackets"),
        ("the{0,1}", "can be empty"),
        ("the{300}", "over 256 tokens"),
        ("(a b|c){0,200}", "over 1,024 patterns|over 256 tokens"),
        ("[" + "!(" * 20 + 'lemma="a"' + ")" * 20 + "]", "nested 16 deep"),
    ],
)
def test_a_faulty_pattern_costs_only_itself(index, query, cause):
    with pytest.raises(QueryError, match=f"query 1: .*({cause})"):
        index.counts(["the", query])
    found = index.counts(['[lemma="the"]', query], errors="report")
    assert [failure.position for failure in found.errors] == [1]
    assert found.counts[0] > 0


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ('[upos="verb"]', 'some have upos="verb"%c'),
        ('[upos="NN"]', "only ADP DET NOUN PART PUNCT VERB X"),
        ('[lemma="gave"]', 'some have word="gave"'),
        ('([upos="VERB"] to)', 'leave them out: [upos="VERB"] to, which counts'),
        ('([upos="VERB"])? to', '([upos="VERB"]){0,1} to, which counts'),
        ('[lemma="gi*"]', r"any letters are .*"),
        ('[feats="Tense=Past"]', 'feats=".*Tense=Past.*"'),
        ('[lemma="give"] zzz{1,2}', "has no word “zzz”"),
        ('[lemma="give"] []{0,2} "to"', '[lemma="give"] *{0,2} to, which counts'),
    ],
)
def test_why_a_condition_finds_nothing(index, query, reason):
    assert reason in index.counts([query], explain=True).values["reason"][0]


def test_an_index_without_layers_says_how_to_get_them(without_text):
    for ask in (
        lambda: without_text.counts(['[lemma="give"]']),
        lambda: without_text.counts(['[head.word="give"]']),
        lambda: without_text.top(["*"], 1, by="lemma"),
        lambda: without_text.ask("sketch", queries=["give"]),
    ):
        with pytest.raises(QueryError, match="--keep-text --annotate"):
            ask()
    with pytest.raises(QueryError, match="need the text"):
        without_text.counts(["give"], where={"genre": "news"})


def test_an_empty_alternative(without_text):
    assert (
        len(set(without_text.counts(["(to|the|) part", "(|to|the) part", "(to|the)? part"]).counts))
        == 1
    )


def test_classes_of_letters_are_charged(without_text):
    with pytest.raises(WorkLimitError):
        without_text.counts(['[word="g' + r"\w" * 100 + '"]'], work=Work(rows=1_000_000))


def test_a_hostile_expression_takes_linear_time(make_index):
    index = Index(make_index(["a" * 4000 + " b"]))
    assert index.counts(['[word="(a*)*b"]', '[word="(a|aa)+"]']).counts.tolist() == [1, 1]


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("route", ["counts", "top", "variants", "collocates", "examples", "sketch"])
def test_whatever_the_work_limit_an_answer_is_whole_or_refused(index, route, threads):
    queries = ['[upos="VERB"]', '[child.head.child.lemma="give"]', '[lemma="to"]'] * 3
    fields = {"queries": queries, "documents": True, "sort": "right", "where": PARTS[3][0]}
    whole, refusals = index.ask(route, **fields).to_arrow(), 0
    for rows in (int(1.12**power) for power in range(70, 140)):
        try:
            assert index.ask(route, work=Work(rows, threads=threads), **fields).to_arrow() == whole
        except WorkLimitError:
            refusals += 1
    assert 0 < refusals < 70
    if route != "counts":
        with pytest.raises(WorkLimitError, match="limit of 5 fillers"):
            index.ask(route, work=Work(fillers=5, threads=threads), min_count=1, **fields)
