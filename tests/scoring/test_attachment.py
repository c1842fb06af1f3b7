import numpy as np
import pytest

from headcount_common.errors import HeadcountError
from headcount_parser.formats.conllu import read_conllu, sentences_in
from headcount_parser.scoring.attachment import Evaluation
from headcount_parser.scoring.bootstrap import paired_bootstrap


def trees(*sentences):
    """Each sentence is rows of `ID FORM [UPOS HEAD LABEL]` between bars."""
    lines = []
    for sentence in sentences:
        for row in sentence.split("|"):
            number, form, upos, head, label = [*row.split(), "_", "_", "_"][:5]
            lines.append("\t".join([number, form, "_", upos, "_", "_", head, label, "_", "_"]))
        lines.append("")
    return list(sentences_in(lines))


GOLD = "1 Birds NOUN 2 nsubj|2 sing VERB 0 root|3 loudly ADV 2 advmod|4 . PUNCT 2 punct"
WORSE = "1 Birds NOUN 2 nsubj:pass|2 sing NOUN 0 root|3 loudly ADV 2 obj|4 . PUNCT 3 punct"


def f1_scores(*arguments, **options):
    return {name: s.f1 for name, s in Evaluation(*arguments, **options).scores().items()}


def test_scores_with_and_without_punctuation():
    expected = {"Words": 100, "UPOS": 75, "XPOS": 100, "UAS": 75, "LAS": 50}
    assert f1_scores(trees(GOLD), trees(WORSE)) == expected
    without = f1_scores(trees(GOLD), trees(WORSE), punctuation=False)
    assert (without["UAS"], without["LAS"]) == (100, pytest.approx(200 / 3))


def test_words_of_other_tokenizations_are_aligned():
    gold = trees("1-2 del|1 de ADP 3 case|2 el DET 3 det|3 sol NOUN 0 root|4 naciente ADJ 3 amod")
    system = trees("1-2 del|1 de ADP 3 case|2 l DET 3 det|3 sol NOUN 0 root", "1 naciente X 0 root")
    scores = f1_scores(gold, system)
    assert (scores["Words"], scores["UPOS"], scores["UAS"]) == (75, 50, 50)


def test_different_texts_are_refused_with_both_places():
    with pytest.raises(HeadcountError, match=r"line 3: 'loudly' where .* line 3: 'softly'"):
        Evaluation(trees(GOLD), trees(GOLD.replace("loudly", "softly")))


def test_gain_is_split_by_the_gold_tags():
    gold = trees(*[GOLD] * 30)
    baseline = Evaluation(gold, trees(*[WORSE] * 30))
    gain = Evaluation(gold, trees(*[GOLD] * 15, *[WORSE] * 15)).gain_over(baseline)
    assert (gain.overall, gain.overall.reduction) == ((120, 30, 15), 50)
    assert gain.by_dependent_tag["PUNCT"] == (30, 30, 15)
    assert gain.by_head_tag == {"VERB": (90, 30, 15), "<root>": (30, 0, 0)}
    assert gain.p_value < 0.001
    assert baseline.gain_over(baseline).p_value == 1


def test_the_bootstrap_agrees_with_the_chance_of_missing_the_one_better_sentence():
    baseline = np.tile([1, 2, 2], (10, 1))
    system = baseline.copy()
    system[0, 0] += 1
    assert paired_bootstrap(system, baseline) == pytest.approx(0.9**10, abs=0.02)


@pytest.mark.parametrize("punctuation", [True, False])
def test_real_files_score_100_against_themselves(shared_data, punctuation):
    folder = shared_data / "formats"
    for path in [*folder.glob("conllu/*.conllu"), folder / "scoring" / "czech-gold.conllu.xz"]:
        if sentences := list(read_conllu(path)):
            scores = f1_scores(sentences, sentences, punctuation=punctuation)
            assert set(scores.values()) == {100}, path
