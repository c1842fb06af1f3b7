import json

import numpy as np
import pytest

from headcount_parser import PhraseParser
from headcount_parser.constituency.grammar.model import Grammar
from headcount_parser.constituency.grammar.parser import GrammarParser
from headcount_parser.constituency.grammar.settings import Settings as GrammarSettings
from headcount_parser.constituency.rerank.configurational import TEMPLATES, configurational_groups
from headcount_parser.constituency.rerank.extractor import Extractor
from headcount_parser.constituency.rerank.jackknife import Jackknife
from headcount_parser.constituency.rerank.nodes import Nodes
from headcount_parser.constituency.rerank.perceptron import score_list
from headcount_parser.errors import WrongCountsError
from headcount_parser.formats.kbest import read_candidates
from headcount_parser.learning.features import hash_features, score_all
from tests.support.trees import tree_of


def test_contrasts_score_trees_as_all_their_features_do():
    sentences = ["They raised money from debt and equity .", "Yes", "I saw her duck , duck ."]
    parser = GrammarParser(Grammar.load())
    lists = [parser.parse(sentence.split(), 20) for sentence in sentences]
    weights = np.random.default_rng(0).normal(size=1 << 15).astype(np.float32).repeat(2)
    contrasts = Extractor(None, {}, TEMPLATES).contrasts(lists, None)
    for number, (trees, log_p) in enumerate(lists):
        groups = configurational_groups(Nodes([trees]), TEMPLATES)
        whole = score_all(weights, hash_features(groups, len(trees))) + log_p
        scores = score_list(contrasts, number, weights, 1.0)
        assert scores - scores[0] == pytest.approx(whole - whole[0], abs=1e-3)


def test_counts_decide_what_the_treebank_cannot(headcount, toy, toy_trees, tmp_path):
    def run(name, *arguments):
        result = headcount(*arguments)
        assert result.error is None
        (tmp_path / name).write_text(result.out)
        return tmp_path / name

    train, gold, grammar = toy_trees.train_file, toy_trees.held_out_file, tmp_path / "grammar"
    run("log", "grammar", "train", train, "--out", grammar, "--cycles", 1)
    words = run("words", "trees", "words", gold)
    lists = run("lists", "grammar", "parse", words, "--grammar", grammar, "--kbest", 5)
    exact = {}
    for group in ("web", "config"):
        model = ["--counts", toy.index, "--out", tmp_path / group, "--groups", f"logp,{group}"]
        run("log", "rerank", "train", train, *model, "--cycles", 1, "--kbest", 5)
        best = run("best", "rerank", "apply", lists, "--model", tmp_path / group, *model[:2])
        report = json.loads(headcount("eval", gold, best, "--against", lists, "--json").out)
        exact[group] = report["exact_match"]
    assert exact["web"] == 100
    assert exact["config"] < 75
    assert "Oracle of 2     100.00" in headcount("eval", gold, lists).out
    assert not [*tmp_path.glob("*.work"), *tmp_path.glob("*.checkpoint")]
    with pytest.raises(WrongCountsError, match="no counts were given"):
        PhraseParser.load(grammar, tmp_path / "web")


def test_the_jackknife_resumes_and_leaves_other_files(toy_trees, tmp_path):
    (tmp_path / "notes").write_text("mine")
    jackknife, stages = Jackknife(toy_trees.train, tmp_path, GrammarSettings(cycles=1), k=3), []

    def stop_once(stage, done, total):
        stages.append(stage)
        if stage == "Fold 3 of 3. Parsing" and stages.count(stage) == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        jackknife.pairs(stop_once)
    stopped = len(stages)
    pairs = jackknife.pairs(stop_once)
    assert set(stages[stopped:]) == {"Fold 3 of 3. Binarizing the trees", "Fold 3 of 3. Parsing"}
    assert sorted(tree for tree, _ in pairs) == sorted(toy_trees.train)
    jackknife.remove()
    assert [file.name for file in tmp_path.iterdir()] == ["notes"]


def with_a_flat_rival(trees, style):
    """The lists of a parser that prefers, wrongly, to leave out the verb phrase."""
    for number, tree in enumerate(trees):
        flat = tree._replace(phrases=[phrase for phrase in tree.phrases if phrase[0] != "VP"])
        if style == "berkeley":
            yield f"-0.5\t{flat.brackets('')}\n-0.9\t{tree.brackets('')}\n\n"
        else:
            yield f"2\t{number}\n-40.0\n{flat.brackets('S1')}\n-40.6\n{tree.brackets('S1')}\n\n"


@pytest.mark.parametrize("style", ["berkeley", "bllip"])
def test_another_parsers_habit_is_mended_on_new_sentences(headcount, toy_trees, tmp_path, style):
    train, new, model, best = (tmp_path / name for name in ("train", "new", "model", "best"))
    train.write_text("".join(with_a_flat_rival(toy_trees.train, style)))
    new.write_text("".join(with_a_flat_rival(toy_trees.held_out, style)))
    headcount("rerank", "train", toy_trees.train_file, "--lists", train, "--out", model)
    best.write_text(headcount("rerank", "apply", new, "--model", model).out)
    reports = (headcount("eval", toy_trees.held_out_file, own, "--json") for own in (new, best))
    assert [json.loads(report.out)["exact_match"] for report in reports] == [0, 100]


@pytest.mark.parametrize("name", ["berkeley.kbest50.confidence.txt.xz", "bllip.nbest50.txt.xz"])
def test_the_real_parsers_lists_are_reordered_whole(headcount, shared_data, tmp_path, name):
    folder, model = shared_data / "formats" / "kbest", tmp_path / "model"
    headcount("rerank", "train", folder / "gold.mrg", "--lists", folder / name, "--out", model)
    run = headcount("rerank", "apply", folder / name, "--model", model, "--all")
    (tmp_path / "new").write_text(run.out)
    before, after = (
        [own.trees for _, own in read_candidates(path)]
        for path in (folder / name, tmp_path / "new")
    )
    assert len(before) == 30
    assert before != after
    assert list(map(sorted, before)) == list(map(sorted, after))


def test_the_starter_parses_and_reranks(headcount, tmp_path):
    (tmp_path / "text").write_text("She called (713)853-7041 from the office .\n")
    lists = headcount("grammar", "parse", tmp_path / "text", "--kbest", 50).out
    (tmp_path / "lists").write_text(lists + "-Infinity\t(())\n\n")
    best, failed = headcount("rerank", "apply", tmp_path / "lists").out.splitlines()
    assert {("S", 0, 7), ("VP", 1, 6), ("PP", 3, 6)} <= set(tree_of(best).phrases)
    assert (tree_of(best).words[2], failed) == ("(713)853-7041", "(())")
    tree = PhraseParser.load("starter-grammar").parse(["It", "works"]).as_dict()
    assert [child["label"] for child in tree["children"][0]["children"]] == ["NP", "VP"]


def test_a_converted_treebank_trains_the_dependency_parser(headcount, toy_trees, tmp_path):
    converted = tmp_path / "train.conllu"
    converted.write_text(headcount("trees", "dependencies", toy_trees.train_file).out)
    (dev := tmp_path / "dev").write_text(
        headcount("trees", "dependencies", toy_trees.held_out_file).out
    )
    trained = headcount("train", converted, "--out", tmp_path / "model", "--dev", dev, "--json")
    assert json.loads(trained.out)["LAS"]["f1"] > 85  # One word in eight is a guess.


def test_commands_refuse_what_would_go_wrong(headcount, toy_trees, tmp_path):
    train = toy_trees.train_file
    assert "is not a grammar model" in headcount("grammar", "train", train, "--out", train).error
    assert "line 1: expected k-best lists" in headcount("rerank", "apply", train).error
    web = headcount("rerank", "train", train, "--out", tmp_path / "model", "--groups", "web")
    assert "needs --counts" in web.err
