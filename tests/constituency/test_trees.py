import math

import pytest
from hypothesis import given

from headcount_common.errors import HeadcountError, InputError
from headcount_parser.constituency.dependencies import as_sentence
from headcount_parser.constituency.heads import head_child
from headcount_parser.formats.brackets import read_trees
from headcount_parser.formats.kbest import candidates_in, read_candidates
from headcount_parser.formats.tokenized import read_tokenized
from headcount_parser.formats.tree import Tree
from tests.constituency import strategies
from tests.support.trees import tree_of

CLEAN = "(TOP (S (NP (PRP We)) (VP (VBD tried) (S (VP (TO to) (VP (VB go))))) (. .)))"
RAW = """*x* A notice, as at the top of some treebank files *x*

( (S (NP-SBJ-1 (NP (PRP We)) (SBAR (-NONE- *ICH*-2)))
     (VP (VBD tried) (CODE <pause>)
       (S (NP-SBJ=3 (-NONE- *-1))
          (VP|NP (TO to) (VP (VB
             go)))))
     (. .) ))
"""


def lists_of(text):
    return [own for _, own in candidates_in(enumerate(text.split("\n"), 1), "lists")]


@pytest.mark.parametrize(
    "content",
    [
        RAW.encode(),
        b"\xef\xbb\xbf" + RAW.replace("\n", " \r\n").encode(),
        *(CLEAN.replace("TOP", root).encode() for root in ("ROOT", "S1", "")),
        CLEAN[5:-1].encode(),
        f"( {CLEAN})".replace(" (", "(").encode(),
    ],
)
def test_a_tree_reads_the_same_however_it_is_written(tmp_path, content):
    (tmp_path / "trees").write_bytes(content)
    assert [tree.brackets() for tree in read_trees(tmp_path / "trees")] == [CLEAN]


def test_a_folder_is_read_in_order(tmp_path):
    for name, text in (("b", "(X (NN c))"), ("a", "(X (NN a)) (X (NN b))"), (".notes", "no tree")):
        (tmp_path / name).write_text(text)
    assert [tree.words for tree in read_trees(tmp_path)] == [["a"], ["b"], ["c"]]


@given(strategies.trees)
def test_writing_and_reading_round_trip(tree):
    assert tree_of(tree.brackets()) == tree_of(tree.brackets(root="")) == tree


def test_brackets_in_words_are_escaped():
    tree = Tree(["(713)853-7041", "("], ["CD", "-LRB-"], [("NP", 0, 2)])
    assert tree.brackets() == "(TOP (NP (CD -LRB-713-RRB-853-7041) (-LRB- -LRB-)))"
    assert tree_of(tree.brackets()) == tree


def test_depth_needs_no_recursion():
    tree = tree_of("(S (NN a) " * 5000 + ")" * 5000)
    assert as_sentence(tree_of(tree.brackets())).heads == [5000] * 4999 + [0]
    with pytest.raises(HeadcountError, match="too deep for JSON"):
        tree.as_dict()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{CLEAN}\n{CLEAN[:-1]}\n{CLEAN}", "line 2: the tree that starts here lacks a closing"),
        (f"{CLEAN}\n{CLEAN})", "line 2: a closing bracket has no opening one"),
        ("(S (NN a)\n(NP the dog))", "line 2: the word 'the' has no tag"),
        ("(S " * 10_001 + ")" * 10_001, "line 1: the tree is more than 10,000 brackets deep"),
        ("(S (NN a)\n(PRN (( () (NP (NNP Ohio)) () ))))", "line 2: .* hold no word.* -LRB-"),
        ("( (( () (NP (NNP Ohio)) () )))", "line 1: .* hold no word"),
        ("(NP (-LRB- () (NNP Ohio) (-RRB- )))", "line 1: .* hold no word"),
        ("(NP (NN door)\n\n(HYPH ) (NN handle))", r"line 3: the brackets \(HYPH \) hold no word"),
        ("(NP (NN door) (handle))", r"line 1: the brackets \(handle \) hold no word"),
        ("We tried to go .", "line 1: expected a tree in brackets"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_trees_are_refused_with_their_line(text, message):
    with pytest.raises(InputError, match=message):
        tree_of(text)


@pytest.mark.parametrize(
    ("rule", "head"),
    [
        ("S NP VP .", 1),
        ("VP MD RB VP", 0),
        ("PP RB IN NP", 1),
        ("SBAR IN S", 0),
        ("NP DT NN NNS", 2),
        ("NP NP POS", 1),
        ("NP NP PP", 0),
        ("NP DT NML", 1),
        ("NML NNP HYPH NNP", 2),
        ("NP NN , CC NN", 0),
        ("FRAG NP PP .", 1),
        ("UNHEARD , NP VP", 1),
    ],
)
def test_head_rules(rule, head):
    label, *children = rule.split()
    assert head_child(label, tuple(children)) == head


def test_function_words_are_heads():
    verb = "(VP (VBD rose) (PP (IN in) (NP (DT the) (NN spring))))"
    sentence = as_sentence(tree_of(f"(S (NP (NNS Prices)) {verb} (. .))"))
    assert sentence.heads == [2, 0, 2, 5, 3, 2]
    assert sentence.labels == ["np", "root", "pp", "dep", "np", "punct"]


def test_berkeley_lists():
    text = "-2.5\t( (A (X a)) )\n-0.5\t( (B (X a)) )\n-Infinity\t( (C (X a)) )\n\n"
    lists = lists_of(text + "-Infinity\t(())\n\n(())\n\n\n0.0\t( (X b) )")
    assert [own.scores for own in lists] == [[-2.5, -0.5, -math.inf], [], [], [0]]
    assert lists_of("".join(own.berkeley() for own in lists)) == lists
    with pytest.raises(InputError, match="line 2: the tree has other words"):
        lists_of("-1\t( (X a) )\n-1\t( (X b) )")


def test_bllip_scores_become_conditional():
    text = "2\t1\n-70\n(S1 (A (X a)))\n-72\n(S1 (B (X a)))\n\n0\t2\n\n"
    first, failed = lists_of(text)
    assert [math.exp(score) for score in first.scores] == pytest.approx([0.8, 0.2])
    assert failed.trees == []
    with pytest.raises(InputError, match="line 1: the file ends within this list"):
        lists_of(text[:25])


def test_real_lists(shared_data):
    folder = shared_data / "formats" / "kbest"
    words = [tree.words for tree in read_trees(folder / "gold.mrg")]
    for name in ("berkeley.kbest50.confidence.txt.xz", "bllip.nbest50.txt.xz"):
        lists = [own for _, own in read_candidates(folder / name)]
        assert [own.first.words for own in lists] == words
        assert max(len(own.trees) for own in lists) == 50


def test_tokenized_sentences(tmp_path):
    (tmp_path / "text").write_text(f"a  26\xa0000\t-LRB- \n\n( b )\n{CLEAN}\n", "utf-8")
    sentences = read_tokenized(tmp_path / "text")
    assert [next(sentences), next(sentences)] == [["a", "26\xa0000", "("], ["(", "b", ")"]]
    with pytest.raises(InputError, match="line 4: this is a tree"):
        next(sentences)


@pytest.mark.parametrize("text", ["(())", "()", "( ( ) )", "(TOP )", "(S1 ())", "( (-NONE- *))"])
def test_a_failed_parse_is_a_tree_of_no_words(text):
    assert tree_of(text).words == []


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("<s> It closed . </s>", ["It closed ."]),
        ("<S> It closed . </S> \r\n<s> </s>", ["It closed ."]),
        ("<s> <s> It closed . </s> </s>", ["It closed ."]),
        ("<s>It closed .</s>", ["It closed ."]),
        ("<s wsj.12> It closed . </s>", ["It closed ."]),
        ("<s>\nIt closed .\n</s>", ["It closed ."]),
        ("<s> It closed . </s> <s> We left . </s>", ["It closed .", "We left ."]),
        ("<s> It closed . </s> We left . </s>", ["It closed .", "We left ."]),
        ("Use <s> and </s> to strike", ["Use <s> and </s> to strike"]),
    ],
)
def test_sentence_marks_are_no_words(tmp_path, text, sentences):
    (tmp_path / "text").write_text(text)
    assert [" ".join(words) for words in read_tokenized(tmp_path / "text")] == sentences


@pytest.mark.parametrize(
    "phrase",
    [
        "NP NNS* , NNS CC NNS",
        "NP NNS* , NNS , NN , CC NNS",
        "NP NNS* CC NNS CC NNS",
        "NP NNS* : NNS : CONJP NNS",
        "NP CC NNS* CC NNS",
        "NP DT JJ , JJ NNS* , NN NNS CC NNS",
        "NP NNS* , NNS CC JJ NNS",
        "NP `` NN* '' , `` NN '' CC `` NN ''",
        "NP NP* , NP CC NP",
        "NP NN , NN CC NN NNS*",
        "NP NN CC JJ NNS*",
        "NP JJ , JJ CC JJ NN*",
        "NP NNP , NNP*",
        "NP NNP CC NNP POS*",
        "VP VBZ* , VBD CC VBD NP",
        "PP PP* , PP , CC PP",
        "PP IN* , IN CC IN NP",
        "ADVP RB* , RB CC RB",
        "UCP NP* , ADJP CC PP",
        "S SBAR , S* , CC S",
        "S CC PP , NP VP* .",
    ],
)
def test_the_first_conjunct_is_the_head(phrase):
    label, *children = phrase.split()
    leaves = " ".join(f"({child.rstrip('*')} word)" for child in children)
    heads = as_sentence(tree_of(f"({label} {leaves})")).heads
    assert children[heads.index(0)].endswith("*")
