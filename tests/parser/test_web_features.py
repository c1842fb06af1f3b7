"""Web features from a real service, against counts made by brute force."""

from dataclasses import replace
from math import ceil, floor, log2

import numpy as np
import pytest

from headcount import connect
from headcount_client import Conventions
from headcount_parser import arc_features
from headcount_parser.errors import WrongCountsError
from headcount_parser.learning.features import hash_features, name_features
from headcount_parser.learning.function_words import find_objects
from headcount_parser.learning.tokens import Tokens
from headcount_parser.web_features.features import learn_web_features
from headcount_parser.web_features.lookup import count_bin, widest_gap
from headcount_parser.web_features.spelling import spell


def brute_count(toy, *slots):
    return sum(
        all(slot in (None, word) for slot, word in zip(slots, words[at:], strict=False))
        for words in (["<S>", *line.split(), "</S>"] for line in toy.lines)
        for at in range(len(words) - len(slots) + 1)
    )


@pytest.fixture(scope="module")
def sentence(toy):
    """An unseen sentence whose phrase belongs to the verb."""
    return next(sentence for sentence in toy.held_out if sentence.heads[6] == 2)


@pytest.fixture(scope="module")
def features(sentence, toy_client, toy_model):
    return arc_features(sentence.forms, sentence.tags, toy_client, toy_model.web)


def test_affinity_is_the_binned_count_in_sentence_order_for_every_arc(toy, sentence, features):
    words = [word.lower() for word in sentence.forms]
    assert len(features) == 8 * 7
    for (head, argument), names in features.items():
        tags = f"h.pos={sentence.tags[head - 1][0]} a.pos={sentence.tags[argument - 1][0]}"
        first, second = words[min(head, argument) - 1], words[max(head, argument) - 1]
        direction, plain, cumulative = f"dir={int(argument > head)}", set(), set()
        for gap in range(4):
            if count := brute_count(toy, first, *[None] * gap, second):
                top = floor(log2(count) / 2) + 1
                plain.add(f"ADJ={gap} {tags} count={top} {direction}")
                cumulative |= {f"ADJ={gap} {tags} at_least={b + 1} {direction}" for b in range(top)}
        tagged = [name for name in names if name.startswith("ADJ") and tags in name]
        assert {n for n in tagged if " count=" in n and n.endswith(direction)} == plain
        assert {name for name in tagged if "at_least" in name} == cumulative


def test_a_paraphrase_mined_from_other_words_fires_with_its_own_count(toy, sentence, features):
    assert brute_count(toy, "they", sentence.forms[1], "it") == 5
    assert "PARA=it place=after h.tag=VBD a.tag=PRP dir=0 count=2" in features[2, 1]
    assert "PARA_TAG=<S> place=before h.pos=VERB a.pos=PRON dir=0 count=2" in features[2, 1]
    # No gold arc runs the other way, so nothing was mined for it.
    assert not [name for name in features[1, 2] if name.startswith("PARA")]


def test_the_head_is_queried_with_its_arguments_preposition(toy, sentence, features):
    verb, preposition = sentence.forms[1], sentence.forms[4]
    chance = 4 * brute_count(toy, verb) * brute_count(toy, preposition) / brute_count(toy, None)
    bits = floor(log2((brute_count(toy, verb, None, preposition) + 0.25) / (chance + 0.25)))
    assert f"VIA={bits} h.pos=VERB l.word={preposition} dir=1" in features[2, 7]
    leads = {
        head: int(next(n for n in features[head, 7] if n.startswith("VIA_BEST")).split()[0][9:])
        for head in (2, 4)
    }
    assert leads[2] >= 0 > leads[4]


def test_a_mined_context_fires_however_many_others_are_commoner(make_index):
    between = [f"w{number}" for number in range(40)]
    lines = [f"raising {word} from" for number, word in enumerate(between) for _ in range(number)]
    lines += [f"{head} {word} to" for word in between[1:21] for head in ("a", "b", "c")]
    lines += [f"{head} {word} x" for word in between[20:] for head in ("a", "b", "c")]
    gold = Tokens([[head, word] for word in ("to", "x") for head in ("a", "b", "c")])
    gold = gold.tagged(("_", tag) for other in ("IN", "NN") for _ in "abc" for tag in ("VB", other))
    with connect(make_index(lines)) as client:
        web = learn_web_features(
            client, gold, *gold.words.reshape(-1, 2).T, families=["paraphrase"]
        )
        names = arc_features(["raising", "from"], ["VB", "IN"], client, web)[1, 2]
    assert "PARA=w5 place=between h.tag=VB a.tag=IN dir=1 count=2" in names
    assert sum(name.startswith("PARA=w") for name in names) == 20


def test_with_penn_tags_the_head_is_queried_with_the_prepositions_object(toy, sentence, toy_client):
    words, tags = sentence.forms, [fine for _, fine in sentence.tags]
    features = arc_features(words, tags, toy_client)
    chance = 4 * brute_count(toy, words[1]) * brute_count(toy, words[6]) / brute_count(toy, None)
    seen = sum(brute_count(toy, words[1], *[None] * gap, words[6]) for gap in range(4))
    bits = log2((seen + 0.25) / (chance + 0.25))
    assert (
        f"VIA={floor(bits) if seen else 100 - ceil(bits)} h.pos=VB l.pos=NN dir=1" in features[2, 5]
    )
    assert not [name for name in features[7, 5] + features[2, 7] if name.startswith("VIA")]


@pytest.mark.parametrize(
    ("tags", "place"),
    [
        ("IN DT JJ NN NNS VBD", 5),
        ("TO RB VB NN", 3),
        ("IN PRP$ NN RB", 3),
        ("IN CD DT NN", 2),
        ("IN .", 0),
        ("IN", 0),
    ],
)
def test_a_prepositions_object(tags, place):
    tokens = Tokens([tags.split(), ["next"]]).tagged(("_", tag) for tag in [*tags.split(), "NN"])
    assert tokens.place[find_objects(tokens["pos"], tokens.nowhere)[1]] == place


def test_unseen_words_get_the_class_of_words_used_alike(sentence, toy, toy_client, toy_model):
    verb, noun = sentence.forms[1], sentence.forms[3]
    given = Tokens([[verb, toy.train[0].forms[1], noun, "nowhere-in-the-index"]])
    _, tokens = toy_model.web.look_up(toy_client, given)
    assert not given.vectors.size
    assert verb not in toy_model.web.classes.words
    assert tokens["class"][1] == tokens["class"][2] != tokens["class"][3]
    assert not tokens.vectors[3].any()


def test_hashed_features_are_the_named_ones(sentence, toy_client, toy_model):
    web = toy_model.web
    lookup, tokens = web.look_up(toy_client, Tokens([sentence.forms]).tagged(sentence.tags))
    head, argument = np.array([0, 2, 4]), np.array([2, 7, 7])
    groups = web.groups(web.evidence(lookup, tokens, head, argument))
    offsets, keys = hash_features(groups, 3)
    named = [feature for group in groups for feature in name_features(group, {})]
    assert len({f.name for f in named}) == len({f.key for f in named})
    for pair in range(3):
        own = sorted(feature.key for feature in named if feature.owner == pair)
        assert sorted(keys[offsets[pair] : offsets[pair + 1]]) == own
    assert offsets[1] == 0 < offsets[2]


def test_any_token_is_one_literal_word(toy_client):
    words = ["*", "26 000", "x" * 5000, "\\*", "<S>", "\0", "the"]
    features = arc_features(words, ["NN"] * len(words), toy_client)
    assert "ADJ=3 count=0 dir=1 dist=6" in features[1, 7]


def test_the_papers_bins():
    assert count_bin(np.array([0, 1, 31, 32, 1000, 1024]), 32).tolist() == [0, 1, 1, 2, 2, 3]


@pytest.mark.parametrize(
    ("word", "conventions", "spelled"),
    [
        ("-LRB-", {}, "("),
        ("(", {"brackets": "treebank"}, "-LRB-"),
        ("``", {}, '"'),
        ("”", {"quotes": "treebank"}, "''"),
        ("n’t", {}, "n't"),
        ("n't", {"contractions": "expanded"}, "not"),
        ("n't", {"contractions": "web1t"}, "not"),
        ("'m", {"contractions": "web1t"}, "'m"),
        ("door-handle", {}, "handle"),
        ("door-handle", {"hyphens": "joined"}, "door-handle"),
        ("e-mail", {}, "e-mail"),
        ("1\\/2", {}, "1/2"),
        ("Cafe\u0301", {"case": "lower"}, "café"),
    ],
)
def test_words_are_spelled_as_the_index_spells_them(word, conventions, spelled):
    assert spell(word, Conventions(**conventions)) == spelled


def test_gaps_follow_the_orders_held(toy_client):
    index = toy_client.info()

    def holding(*orders):
        return replace(index, orders=dict.fromkeys(orders, index.orders[1]))

    assert [widest_gap(holding(*o)) for o in ((1, 2, 3), (1, 2, 3, 5), range(1, 8))] == [1, 1, 3]
    with pytest.raises(WrongCountsError, match="holds only 1, 3; build or import it with 2-grams"):
        widest_gap(holding(1, 3))
