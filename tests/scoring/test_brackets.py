import json

import pytest
from hypothesis import given

from headcount_common.errors import HeadcountError
from headcount_parser.formats.kbest import Candidates
from headcount_parser.scoring.brackets import BracketEvaluation, evaluate_file, paired, tally
from tests.constituency import strategies
from tests.support.trees import tree_of

GOLD = tree_of("(S (NP (PRP We)) (VP (VBD gave) (PRT (RP up))) (. .))")
FLAT = tree_of("(S (PRP We) (VBD gave) (RP up) (. .))")
MISTAGGED = tree_of("(S (NP (PRP We)) (VP (VBD gave) (PRT (RP up))) (SYM .))")


def evaluation(*lists, **options):
    pairs = [(GOLD, Candidates(trees, [0.0] * len(trees))) for trees in lists]
    return BracketEvaluation(pairs, **options)


def test_what_counts_as_a_bracket():
    same = tree_of("(S (NP (PRP We)) (VP (VBD gave) (ADVP (RB up)) (X (. .))))")
    doubled = tree_of("(S (NP (NP (PRP We))) (VP (VBD gave)) (RP up) (. .))")
    assert tally(GOLD, [same, doubled, FLAT]).tolist() == [[4, 4, 4], [2, 4, 4], [1, 4, 1]]


def test_strict_scoring_skips_nothing_and_evalb_does():
    lists = [FLAT], [], [MISTAGGED]
    strict, evalb = evaluation(*lists).scores(), evaluation(*lists, evalb=True).scores()
    assert strict[:4] == pytest.approx((100, 100 * 5 / 12, 100 * 10 / 17, 100 / 3))
    assert (strict.failed, strict.skipped) == (1, 0)
    assert (evalb.recall, evalb.sentences, evalb.skipped) == (25, 1, 2)


def test_oracle():
    assert evaluation([FLAT, FLAT, GOLD]).oracle() == {1: 40, 2: 40, 10: 100}


def test_gain():
    gain = evaluation(*[[GOLD], [FLAT]] * 20).gain_over(evaluation(*[[FLAT]] * 40))
    assert gain.error_reduction == pytest.approx(100 * (10 / 13 - 0.4) / 0.6)
    assert gain.p_value < 0.001


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ([], "ends before the treebank's sentence 1"),
        ([GOLD, GOLD], "line 2: the treebank ends before this"),
        ([tree_of("(S (PRP We) (VBD left))")], "line 1: word 2 is 'left', but 'gave'"),
        ([GOLD._replace(words=["We", "gave", "in", "."])], "word 3 is 'in', but 'up'"),
        ([GOLD._replace(words=["we", "gave", "up", "."])], "word 1 is 'we', but 'We'"),
        ([GOLD._replace(words=["We", "gave", "up", "!"])], "word 4 is '!', but '.'"),
    ],
)
def test_other_sentences_are_refused(system, message):
    lists = enumerate((Candidates([tree], [0.0]) for tree in system), 1)
    with pytest.raises(HeadcountError, match=message):
        list(paired([GOLD], lists, "system"))


def test_a_gold_tree_of_markup_alone_needs_no_parse(tmp_path):
    gold = [tree_of("( (CODE <pause>))"), GOLD]
    for before in ("", "(())\n\n"):
        (tmp_path / "lists").write_text(before + Candidates([GOLD], [0.0]).berkeley())
        scores = evaluate_file(gold, tmp_path / "lists").scores()
        assert (scores.f1, scores.sentences, scores.failed) == (100, 1, 0)


def test_escapes_of_the_same_word_agree():
    gold = tree_of("(X (SYM -LCB-) (CD 1\\/2) (CD 3$$4) (POS RSQUOs) (`` ``) (SYM a-LSB-1-RSB-))")
    system = gold._replace(words=["{", "1/2", "3/4", "’s", "“", "a[1]"])
    assert len(list(paired([gold], [(1, Candidates([system], [0.0]))], "system"))) == 1


@pytest.mark.parametrize("evalb", [False, True])
@given(tree=strategies.trees)
def test_any_tree_scores_100_against_itself(tree, evalb):
    scores = BracketEvaluation([(tree, Candidates([tree], [0.0]))], evalb=evalb).scores()
    assert scores[:5] == (100,) * 5


def own_scores(headcount, path, *options):
    report = json.loads(headcount("eval", path, path, "--json", *options).out)
    return {report[name] for name in ("precision", "recall", "f1", "exact_match", "tagging")}


@pytest.mark.parametrize("options", [[], ["--evalb"]])
def test_a_file_or_folder_with_traces_scores_100_against_itself(headcount, tmp_path, options):
    (tmp_path / "a.mrg").write_text(
        "( (S (NP-SBJ (NP (PRP We)) (SBAR (-NONE- *))) (VP (VBD left))))"
    )
    (tmp_path / "b.mrg").write_text(f"( (CODE <pause>))\n{GOLD.brackets()}\n( (CODE <end>))")
    for path in (tmp_path, *tmp_path.iterdir()):
        assert own_scores(headcount, path, *options) == {100}


def test_a_real_treebank_scores_100_against_itself(headcount, shared_data):
    assert own_scores(headcount, shared_data / "treebanks" / "masc-dev-raw.mrg.xz") == {100}
