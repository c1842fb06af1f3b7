"""Our scores equal those of the official programs.

The trees in fixtures/ are model-labelled, and made to differ in every way that a scorer treats
specially. The two reports there are the output of these commands, with udtools 0.2.9 and EVALB:

    udeval -v --no-enhanced gold.conllu system.conllu > udeval.txt
    evalb -p COLLINS.prm gold.mrg system.mrg | sed -n '1,/^Tagging/p' > evalb.txt
"""

import json
import re
from pathlib import Path

FIXTURES = Path(__file__).with_name("fixtures")
METRICS = ["Words", "UPOS", "XPOS", "UFeats", "Lemmas", "UAS", "LAS"]


def ours(headcount, gold, system, *options):
    return json.loads(headcount("eval", gold, system, "--json", *options).out)


def assert_equals_udeval(scores, report):
    rows = report.read_text().replace("|", " ").splitlines()
    official = {name: figures[:3] for name, *figures in map(str.split, rows)}
    for name in METRICS:
        assert [f"{figure:.2f}" for figure in scores[name].values()] == official[name], name


def test_udeval(headcount):
    scores = ours(headcount, FIXTURES / "gold.conllu", FIXTURES / "system.conllu")
    assert_equals_udeval(scores, FIXTURES / "udeval.txt")


def test_udeval_on_real_czech(headcount, shared_data):
    folder = shared_data / "formats" / "scoring"
    scores = ours(headcount, folder / "czech-gold.conllu.xz", folder / "czech-system.conllu.xz")
    assert_equals_udeval(scores, folder / "czech-official-scores.txt")


def test_evalb(headcount):
    scores = ours(headcount, FIXTURES / "gold.mrg", FIXTURES / "system.mrg", "--evalb")
    official = dict(re.findall(r"(?m)^(\w.*?) += +(\S+)$", (FIXTURES / "evalb.txt").read_text()))
    names = {
        "precision": "Bracketing Precision",
        "recall": "Bracketing Recall",
        "f1": "Bracketing FMeasure",
        "exact_match": "Complete match",
        "tagging": "Tagging accuracy",
        "sentences": "Number of Valid sentence",
        "failed": "Number of Skip  sentence",
    }
    assert {name: round(scores[name], 2) for name in names} == {
        name: float(official[theirs]) for name, theirs in names.items()
    }


def test_evalb_on_the_berkeley_parsers_trees(headcount, shared_data):
    system = shared_data / "formats" / "scoring" / "masc-dev-berkeley.mrg.xz"
    clean, raw = (shared_data / "treebanks" / f"masc-{name}.mrg.xz" for name in ("dev", "dev-raw"))
    assert [round(ours(headcount, gold, system)["f1"], 2) for gold in (clean, raw)] == [77.13] * 2
    scores = ours(headcount, clean, system, "--evalb")
    figures = [round(scores[name], 2) for name in ("precision", "recall", "f1", "sentences")]
    assert figures == [79.48, 78.17, 78.81, 4139]
