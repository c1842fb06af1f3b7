import math
from collections import defaultdict
from dataclasses import replace
from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given

from headcount_parser.constituency.grammar.backbone import EMPTY, START, binarize
from headcount_parser.constituency.grammar.lexicon import Lexicon
from headcount_parser.constituency.grammar.model import Grammar
from headcount_parser.constituency.grammar.parser import NO_PARSE, TOO_LONG, GrammarParser, Pruning
from headcount_parser.constituency.grammar.settings import Settings
from headcount_parser.constituency.grammar.training import Trainer, train_grammar, unsplit_grammar
from tests.constituency import strategies
from tests.support.trees import tree_of

TINY = [
    tree_of(text)
    for text in (
        "(S (NP (N fish)) (VP (V eat) (NP (N worms))))",
        "(S (VP (V eat)))",
        "(S (NP (N people)) (VP (V fish)))",
        "(S (VP (V fish) (NP (N people) (N fish))))",
        "(NP (NP (N fish)) (NP (N people) (N worms) (N fish)))",
        "( (NP (N worms)) (S (VP (V eat))))",
    )
]
NO_PRUNING = [Pruning(0.0, 0.0, 0.0)]


def all_derivations(grammar, words):
    """Every derivation by brute force: its tree, its edges, and its probability."""
    backbone, counts, lexicon = grammar.backbone, grammar.counts(), Lexicon(grammar)
    rules, totals = (
        counts.probabilities(backbone, grammar.settings.smoothing),
        counts.totals(backbone),
    )
    places, entries, of_tag = lexicon.choices(words, 0.0)
    shares = (
        lexicon.substate_shares(entries, lexicon.pooled(counts.words), totals) * of_tag[:, None]
    )

    def applied(rule, left, right):
        rows = range(rules.first_row[rule], rules.first_row[rule + 1])
        scores = sum(
            left[rules.children[r, 0]] * right[rules.children[r, 1]] * rules.weights[r]
            for r in rows
        )
        return scores.astype(np.float64)

    def bracketed(symbol, text):
        return (
            f"({backbone.phrases[symbol - 2]} {text})"
            if START < symbol < backbone.first_tag
            else text
        )

    @cache
    def lower(symbol, i, j):
        found = []
        for leaf in np.flatnonzero((places == i) & (entries.tag + backbone.first_tag == symbol)):
            text = f"({backbone.tags[entries.tag[leaf]]} {words[i]})"
            found += [(text, [], shares[leaf] / totals[symbol].clip(1e-6))] * (j == i + 1)
        for (rule, (a, b, c)), k in product(enumerate(backbone.rules.tolist()), range(i + 1, j)):
            if a == symbol and c != EMPTY:
                for left, right in product(upper(b, i, k), upper(c, k, j)):
                    edges = [*left[1], *right[1], (rule, i, k, j)]
                    text = bracketed(a, f"{left[0]} {right[0]}")
                    found.append((text, edges, applied(rule, left[2], right[2])))
        return found

    @cache
    def upper(symbol, i, j):
        found = [(t, [*e, ("bare", symbol, i, j)], s) for t, e, s in lower(symbol, i, j)]
        for rule, (a, b, c) in enumerate(backbone.rules.tolist()):
            for text, edges, scores in lower(b, i, j) if a == symbol and c == EMPTY else ():
                for label in backbone.between[rule]:
                    text = f"({label} {text})"
                found.append(
                    (bracketed(a, text), [*edges, (rule, i, j)], applied(rule, scores, [1]))
                )
        return found

    found = upper(START, 0, len(words))
    total = sum(scores[0] for _, _, scores in found)
    return [(f"(TOP {text})", edges, scores[0] / total) for text, edges, scores in found]


@pytest.mark.parametrize("settings", [Settings(cycles=2), Settings(cycles=5, merge_share=0.1)])
@pytest.mark.parametrize("sentence", ["worms", "people fish", "fish eat newts", "people fish fish"])
def test_probabilities_and_order_agree_with_enumeration(settings, sentence):
    grammar = train_grammar(TINY * 5, replace(settings, split_iterations=6, merge_iterations=1))
    derivations = all_derivations(grammar, sentence.split())
    posterior = defaultdict(float)
    for _, edges, probability in derivations:
        for edge in edges:
            posterior[edge] += probability
    probabilities = {text: probability for text, _, probability in derivations}
    products = {text: sum(math.log(posterior[e]) for e in edges) for text, edges, _ in derivations}
    # Each set of phrases is listed once, with its best tags.
    for_phrases = {
        tuple(tree_of(text).phrases): products[text] for text in sorted(products, key=products.get)
    }
    trees, scores = GrammarParser(grammar, NO_PRUNING).parse(sentence.split(), 40)
    texts = [tree.brackets() for tree in trees]
    assert len(set(texts)) == len(texts) == min(40, len(for_phrases))
    assert scores == pytest.approx([math.log(probabilities[text]) for text in texts], abs=1e-3)
    best = sorted(for_phrases.values(), reverse=True)[:40]
    assert [products[text] for text in texts] == pytest.approx(best, abs=1e-3)


@given(strategies.trees)
def test_binarization_round_trips(tree):
    backbone, _, (forest,) = binarize([tree, tree])
    assert list(backbone.trees(tree.words, forest)) == [tree, tree]


def test_em_never_lowers_the_likelihood(toy_trees):
    treebank = binarize(TINY + toy_trees.train)
    unsmoothed = Settings(smoothing=0, word_smoothing=0, word_prior=1e-9)
    grammar = unsplit_grammar(treebank, unsmoothed, "")
    trainer, counts, random = (
        Trainer(treebank, grammar, 1),
        grammar.counts(),
        np.random.default_rng(0),
    )
    for _ in range(2):
        counts = counts.split(treebank.backbone, random, 0.3)
    likelihoods = []
    for _ in range(25):
        counts, likelihood = trainer.improved(counts)
        likelihoods.append(likelihood)
    assert all(later >= earlier - 0.01 for earlier, later in pairwise(likelihoods))
    assert likelihoods[-1] > likelihoods[0] + 500


def test_workers_share_the_trees(toy_trees):
    treebank = binarize(toy_trees.train * 3)
    grammar = unsplit_grammar(treebank, Settings(), "")
    counts = grammar.counts().split(treebank.backbone, np.random.default_rng(0), 0.3)
    one, three = (Trainer(treebank, grammar, workers).improved(counts)[0] for workers in (1, 3))
    assert len(treebank.forests) >= 3
    assert np.allclose(one.rules, three.rules, rtol=1e-3)


def test_training_resumes_from_its_checkpoint(toy_trees, tmp_path):
    settings, path, stages = Settings(cycles=3), tmp_path / "checkpoint", set()

    def stop_in_third_cycle(stage, done, total):
        if stage.startswith("Cycle 3"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_grammar(toy_trees.train, settings, checkpoint=path, progress=stop_in_third_cycle)
    assert len(Grammar.load(path).ancestors) == 2
    resumed = train_grammar(
        toy_trees.train, settings, checkpoint=path, progress=lambda stage, *_: stages.add(stage)
    )
    assert stages == {"Binarizing the trees", "Cycle 3 of 3"}
    assert np.array_equal(resumed.rule_steps, train_grammar(toy_trees.train, settings).rule_steps)
    assert train_grammar(TINY, settings, checkpoint=path).backbone.tags == ["N", "V"]


def test_every_sentence_gets_a_tree(toy_trees):
    parser = GrammarParser(train_grammar(toy_trees.train, Settings(cycles=1)))
    usual = toy_trees.held_out[0]
    sentences = [
        usual.words,
        usual.words * 150,
        ["the"],
        ["x" * 10_000, "(", "\u65e5"],
        usual.words,
    ]
    lists = list(parser.parse_all(sentences, 5, workers=2))
    assert [tree_of(own.first.brackets()).words for own in lists] == sentences
    assert lists[0].first.tags == usual.tags
    assert lists[0] == lists[-1]
    assert lists[1].scores == [-math.inf]
    assert parser.fallbacks == {TOO_LONG: 1, NO_PARSE: 2}
