"""Patterns with conditions find what spaCy's Matcher and DependencyMatcher find."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.service import annotated
from tests.service.test_conditions import build

spacy = pytest.importorskip("spacy", reason="needs spaCy, the extra `spacy`")
SENTENCES = annotated.corpus(4, documents=30)
TESTS = [
    ('word="saw"', {"ORTH": "saw"}),
    ('word="the"%c', {"LOWER": "the"}),
    ('word="colou?r|p.*"', {"ORTH": {"REGEX": "^(colou?r|p.*)$"}}),
    ('lemma="give"', {"LEMMA": "give"}),
    ('lemma="part" & upos!="VERB"', {"LEMMA": "part", "POS": {"NOT_IN": ["VERB"]}}),
    ('upos="NOUN"', {"POS": "NOUN"}),
    ('upos="PART" | upos="DET"', {"POS": {"IN": ["PART", "DET"]}}),
    ('xpos="V.*"', {"TAG": {"REGEX": "^V"}}),
    ('feats=".*Tense=Past.*"', {"MORPH": {"IS_SUPERSET": ["Tense=Past"]}}),
    ('deprel="obj"', {"DEP": "obj"}),
    ('deprel!="punct"', {"DEP": {"NOT_IN": ["punct"]}}),
]
tests = st.sampled_from(TESTS)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return build(tmp_path_factory.mktemp("spacy"), SENTENCES)


@pytest.fixture(scope="module")
def docs():
    vocabulary = spacy.blank("xx").vocab
    names = {"words": "word", "lemmas": "lemma", "pos": "upos", "tags": "xpos", "morphs": "feats"}
    return [
        spacy.tokens.Doc(
            vocabulary,
            heads=[one.words.index(token.head or token) for token in one.words],
            deps=[token["deprel"] for token in one.words],
            **{name: [token[layer] for token in one.words] for name, layer in names.items()},
        )
        for one in SENTENCES
    ]


def spans_of(index, query):
    examples = index.examples([query], 10_000, sort="text")[0].examples
    return [(example.tokens, example.start, example.end) for example in examples]


@given(tests, st.lists(st.tuples(tests, st.sampled_from(["{1}", "{0,1}", "{1,3}"])), max_size=3))
def test_runs_of_tokens(index, docs, first, rest):
    items = [(first, "{1}"), *rest]
    matcher = spacy.matcher.Matcher(docs[0].vocab)
    matcher.add("run", [[theirs | {"OP": times} for (_, theirs), times in items]])
    found = [
        ([token.text for token in doc], *span)
        for doc in docs
        for span in sorted({match[1:] for match in matcher(doc)})
    ]
    assert spans_of(index, " ".join(f"[{ours}]{times}" for (ours, _), times in items)) == found


relatives = st.tuples(st.sampled_from(["head", "child"]), tests)


@given(tests, st.lists(st.lists(relatives, min_size=1, max_size=2), min_size=1, max_size=2))
def test_heads_and_dependents(index, docs, node, paths):
    nodes, conditions = [{"RIGHT_ID": "node", "RIGHT_ATTRS": node[1]}], [f"({node[0]})"]
    for path in paths:
        before = "node"
        for relation, (_, theirs) in path:
            link = {"LEFT_ID": before, "REL_OP": "<" if relation == "head" else ">"}
            nodes.append(link | {"RIGHT_ID": (before := str(len(nodes))), "RIGHT_ATTRS": theirs})
        nested = " & ".join(f"{relation}.(({ours})" for relation, (ours, _) in path)
        conditions.append(nested + ")" * len(path))
    matcher = spacy.matcher.DependencyMatcher(docs[0].vocab)
    matcher.add("tree", [nodes])
    found = [
        ([token.text for token in doc], place, place + 1)
        for doc in docs
        for place in sorted({tokens[0] for _, tokens in matcher(doc)})
    ]
    assert spans_of(index, f"[{' & '.join(conditions)}]") == found
