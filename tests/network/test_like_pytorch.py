"""Parsing, in ONNX Runtime and mostly in 8 bits, against the same weights in PyTorch."""

import numpy as np
import pytest

import headcount
from headcount_parser import read_conllu
from headcount_parser.learning.tokens import Tokens
from headcount_parser.network.buckets import Bucket, make_bucket, rows_of
from headcount_parser.network.forward import Forward
from headcount_parser.network.scorer import flat_rows
from tests.released.questions import FIXTURES

torch = pytest.importorskip("torch", reason="needs PyTorch, the extra `network`")


def both_ways(network, sentences, client):
    """For each bucket: its lengths, where its words are, and its passes through both."""
    from headcount_parser.network.torch_layers import TorchLayers

    tokens, layers = Tokens(sentences), TorchLayers(dropout=0)
    layers.weights = {name: torch.from_numpy(own).float() for name, own in network.weights.items()}
    counted, pieces = network.count(tokens, client), network.spelling.rows(tokens)
    for numbers, at, ours in network.passes(tokens, counted):
        bucket = make_bucket(pieces[at], rows_of(counted, at), tokens.lengths[numbers])
        tensors = Bucket(*map(torch.from_numpy, bucket))
        theirs = Forward(layers, network.settings, network.sizes, tensors)
        yield bucket.lengths, bucket.is_word > 0, ours, theirs


def test_the_scores_are_near(toy, toy_client, of_phrases):
    sentences = [each.forms[: 8 - number % 3] for number, each in enumerate(toy.held_out[:6])]
    ((_, is_word, ours, theirs),) = both_ways(of_phrases, sentences, toy_client)
    heads, words = flat_rows(ours.arcs.argmax(-1)), np.flatnonzero(is_word)
    is_arc = is_word[..., None] & (ours.arcs > -1000)
    for scores in (
        lambda forward, array: forward.arcs[is_arc],
        lambda forward, array: forward.word_scores("tags")[is_word],
        lambda forward, array: forward.label_scores(array(heads))[is_word],
        lambda forward, array: forward.span_scores(array(words // 9 * 9 + 1), array(words)),
    ):
        expected, found = scores(theirs, torch.from_numpy).numpy(), scores(ours, np.asarray)
        errors, spread = np.abs(found - expected), expected.std()
        assert errors.max() < spread / 10
        assert errors.mean() < spread / 50


def test_the_starter_gives_nearly_the_same_parses_of_our_sentences():
    assert agreement([each.forms for each in read_conllu(FIXTURES / "treebank.conllu")]) > 0.995


def test_the_starter_gives_nearly_the_same_parses_of_real_text(shared_data):
    gold = read_conllu(next((shared_data / "treebanks").glob("gum-dev*")))
    assert agreement([each.forms for each in gold][::5]) > 0.995


def agreement(sentences):
    """The least of the shares of heads, tags and labels that are the same."""
    same = []
    with headcount.load_parser() as parser:
        network = parser.model
        for lengths, is_word, ours, theirs in both_ways(network, sentences, parser.client):
            choices = []
            for forward, array in ((ours, np.asarray), (theirs, torch.from_numpy)):
                heads = network.decode(np.asarray(forward.arcs), lengths)
                scores = forward.word_scores("tags"), forward.label_scores(array(flat_rows(heads)))
                choices.append([heads, *(np.asarray(each).argmax(-1) for each in scores)])
            same.append(np.equal(*choices)[:, is_word])
    return np.hstack(same).mean(axis=1).min()
