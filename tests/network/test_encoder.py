"""Networks on a pretrained encoder. A tiny one with random weights stands for the real ones."""

import json
import pickle
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import headcount as front_door
from headcount_parser import Parser, PhraseParser, Sentence
from headcount_parser.formats.conllu import sentences_in
from headcount_parser.formats.treebanks import Treebank
from headcount_parser.learning.tokens import Tokens
from headcount_parser.network.buckets import positions_of
from headcount_parser.network.model import Network
from headcount_parser.network_training import train_on
from tests.constituency.conftest import phrase_tree
from tests.network.explanations import check_the_pairs_part, without_detours
from tests.network.toy_networks import SMALL, right, toy_treebank

REASON = "needs PyTorch and transformers, the extra `network`"
torch = pytest.importorskip("torch", reason=REASON)
transformers = pytest.importorskip("transformers", reason=REASON)

POSITIONS = 32


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "They", "the", "from", "with"]
    # The toy's stems stay unknown, so that only the counts can tell them apart.
    pieces += ["a", "b", "##a", "##b"]
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=POSITIONS,
    )
    folder = tmp_path_factory.mktemp("encoder")
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def settings(folder):
    return replace(SMALL, encoder=str(folder), encoder_rate=0.003, dropout=0.05, batch_words=200)


@pytest.fixture(scope="module")
def network(toy, toy_client, settings):
    """Of dependencies and phrases."""
    both = Treebank(toy_treebank().sentences, list(map(phrase_tree, toy.train)))
    return train_on(both, None, toy_client, replace(settings, word_vectors=False))


def test_it_learns_both_analyses_and_reads_the_counts(toy, toy_client, network):
    assert right(Parser(network, toy_client), toy.held_out) >= 90
    gold = list(map(phrase_tree, toy.held_out))
    found = PhraseParser(network, toy_client).parse_all(tree.words for tree in gold)
    assert sum(a == b for a, b in zip(found, gold, strict=True)) >= 90


def test_the_encoder_is_tuned_but_not_its_embeddings(folder, network):
    pretrained = dict(transformers.AutoModel.from_pretrained(folder).named_parameters())

    def is_kept(name):
        return np.array_equal(network.weights[f"encoder.{name}"], pretrained[name].detach().half())

    assert is_kept("embeddings.word_embeddings.weight")
    assert not is_kept("encoder.layer.0.output.dense.weight")


def test_states_are_those_that_transformers_gives_a_sentence_alone(folder):
    from headcount_parser.network.pretrained import TorchEncoder

    ours, sentences = TorchEncoder.fetch(str(folder)), [["They", "abba", "é", "."], ["ba"]]
    tokens = Tokens(sentences)
    states = ours.states(ours.encoder.rows(tokens)[positions_of(tokens, np.arange(2))])
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModel.from_pretrained(folder)
    for found, words in zip(states, sentences, strict=True):
        given = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        pieces = model(**given).last_hidden_state[0]
        for number in range(len(words)):
            first, end = given.word_to_tokens(number)
            expected = torch.nn.functional.layer_norm(pieces[first] + pieces[end - 1], [32])
            torch.testing.assert_close(found[number + 1].cpu(), expected, atol=1e-4, rtol=0)


@given(
    st.lists(st.lists(st.text("ab", min_size=1, max_size=9), min_size=1, max_size=40), min_size=1)
)
def test_windows_hold_every_piece_once_and_fit_the_encoder(network, sentences):
    encoder, tokens = network.encoder, Tokens(sentences)
    rows = encoder.rows(tokens)[positions_of(tokens, np.arange(len(sentences)))]
    pieces, is_filled, firsts, lasts = encoder.windows(rows)
    assert pieces.shape[1] <= POSITIONS
    inner = [row[1 : size - 1] for row, size in zip(pieces, is_filled.sum(1), strict=True)]
    assert np.concatenate(inner).tolist() == rows[rows >= 0].tolist()
    for at in zip(*np.nonzero(rows[..., 0] >= 0), strict=True):
        of_word = rows[at][rows[at] >= 0]
        assert (pieces.flat[firsts[at]], pieces.flat[lasts[at]]) == (of_word[0], of_word[-1])


def test_a_sentence_far_too_long_for_the_encoder_is_parsed(toy, toy_client, network):
    words = [word for each in toy.held_out[:40] for word in each.forms] + ["ab" * 5000, "[SEP]"]
    assert Parser(network, toy_client).parse_tokens(words).heads.count(0) == 1
    assert PhraseParser(network, toy_client).parse(words).words == words


def test_it_is_pickled_and_explained_like_any_network(toy, toy_client, network, tmp_path):
    parser, copy = Parser(network, toy_client), pickle.loads(pickle.dumps(network))
    words = toy.held_out[0].forms
    assert Parser(copy, toy_client).parse_tokens(words) == parser.parse_tokens(words)
    reasons = network.reasons(Tokens([words]), toy_client)
    assert list(reasons.annotation.heads) == parser.parse_tokens(words).heads
    assert not np.allclose(reasons.scores.whole, reasons.scores.without_pairs)
    check_the_pairs_part(without_detours(parser), toy.index, words, tmp_path / "robbed")


FORKING = """
import multiprocessing, sys, torch, headcount
from headcount_parser import Sentence

def heads(words):
    return [each.heads for each in parser.parse(Sentence.of(words) for _ in range(200))]

torch.set_num_threads(2)
parser, words = headcount.load_parser(*sys.argv[1:]), ["They", "abba", "the", "ab", "."]
expected = heads(words)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(heads, [words]).get(timeout=120) == expected)
"""


@pytest.mark.skipif(torch.cuda.is_available(), reason="CUDA can't be forked")
def test_a_fork_parses_after_its_parent_has_used_threads(toy, network, tmp_path):
    network.save(tmp_path / "model")
    command = [sys.executable, "-c", FORKING, tmp_path / "model", toy.index]
    assert subprocess.check_output(command, text=True) == "True\n"


def test_the_starters_teacher_gives_nearly_the_same_states_in_integers(toy, network):
    from scripts.starter.integers import round_encoder

    teacher, sentences = replace(network), [each.forms for each in toy.held_out]
    round_encoder(teacher, sentences)
    tokens = Tokens([words[::-1] for words in sentences])
    rows = network.encoder.rows(tokens)[positions_of(tokens, np.arange(len(sentences)))]
    errors = np.abs(teacher.pretrained.read(rows) - network.pretrained.read(rows))
    assert 0 < errors.mean() < 0.03


def test_a_stopped_training_goes_on_to_the_same_weights(settings, tmp_path):
    def stop(stage, done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    job = toy_treebank(), None, None, replace(settings, passes=3)
    with pytest.raises(KeyboardInterrupt):
        train_on(*job, checkpoint=tmp_path / "kept", progress=stop)
    assert (tmp_path / "kept").exists()
    resumed = train_on(*job, checkpoint=tmp_path / "kept")
    np.testing.assert_allclose(
        resumed.weights["labels"], train_on(*job).weights["labels"], atol=0.01
    )


def test_the_model_file_is_all_that_parsing_needs(headcount, toy, folder, tmp_path):
    copy, model = shutil.copytree(folder, tmp_path / "copy"), tmp_path / "model"
    gold = toy.folder / "held_out.conllu"
    options = ["--network", "--encoder", copy, "--passes", 2, "--dev", gold, "--json"]
    trained = headcount("train", toy.folder / "train.conllu", *options, "--out", model)
    shutil.rmtree(copy)
    parsed = headcount("parse", gold, "--model", model).out
    (tmp_path / "parsed").write_text(parsed)
    scores = json.loads(headcount("eval", gold, tmp_path / "parsed", "--json").out)
    assert scores["UAS"] == json.loads(trained.out)["UAS"]
    with front_door.load_parser(model) as parser:
        again = parser.parse(Sentence.of(each.forms) for each in toy.held_out)
        assert [s.heads for s in again] == [s.heads for s in sentences_in(parsed.split("\n"))]
    assert str(tmp_path) not in Network.load(model).encoder.config


def test_what_is_no_encoder_is_refused(headcount, toy, folder, tmp_path):
    def error(encoder):
        train = toy.folder / "train.conllu"
        return headcount(
            "train", train, "--network", "--encoder", encoder, "--out", tmp_path / "model"
        ).error

    assert "can't load the encoder" in error(tmp_path / "no" / "such")
    assert "can't load the encoder" in error(tmp_path)
    config = transformers.T5Config(vocab_size=120, d_model=8, d_kv=4, d_ff=8, num_layers=1)
    other = shutil.copytree(folder, tmp_path / "t5")
    transformers.T5Model(config).save_pretrained(other)
    assert "not an encoder like BERT" in error(other)
    bare = shutil.copytree(folder, tmp_path / "bare", ignore=shutil.ignore_patterns("tok*", "voc*"))
    assert "lacks the encoder's own tokenizer" in error(bare)
    damaged = shutil.copytree(folder, tmp_path / "damaged")
    config = json.loads((folder / "config.json").read_text())
    (damaged / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 2}))
    assert "lacks weights that its config.json names" in error(damaged)
    (damaged / "config.json").write_text(json.dumps(config | {"hidden_size": 64}))
    assert "can't load the encoder" in error(damaged)
    (damaged / "model.safetensors").write_bytes((folder / "model.safetensors").read_bytes()[:999])
    assert "can't load the encoder" in error(damaged)
