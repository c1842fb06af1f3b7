"""The layers for parsing, each against a plain twin."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from headcount_parser.network.counts import REACH, pair_numbers
from headcount_parser.network.linear import float_linear, integer_linear
from headcount_parser.network.lstm import BiLstm
from headcount_parser.network.onnx_layers import OnnxLayers


def normal(*shapes):
    random = np.random.default_rng(0)
    return (random.standard_normal(shape, np.float32) for shape in shapes)


@given(st.integers(1, 110), st.integers(1, 300), st.integers(1, 70))
def test_linear_layers(rows, inputs, outputs):
    x, weights, bias = normal((rows, inputs), (outputs, inputs), outputs)
    x *= np.geomspace(0.01, 100, rows, dtype=np.float32)[:, None]
    expected, layer = x @ weights.T + bias, integer_linear(weights, bias)
    errors = np.abs(x).max(axis=1, keepdims=True) * inputs**0.5
    assert (np.abs(float_linear(weights, bias)(x) - expected) < 1e-4 * errors).all()
    assert (np.abs(layer(x) - expected) < 0.05 * errors).all()
    assert layer(x)[:1].tolist() == layer(x[:1]).tolist()


def test_the_largest_products_do_not_overflow():
    signs = np.array([[1] * 300, [-1] * 300, [0] * 300], np.float32)
    found = integer_linear(signs, np.zeros(3, np.float32))(signs)
    np.testing.assert_allclose(found, signs @ signs.T, rtol=1e-5)


def plain_lstm(x, weights, name):
    state = cell = np.zeros(weights[f"{name}.recurrent"].shape[1])
    for word in x:
        gates = weights[name] @ word + weights[f"{name}.recurrent"] @ state
        entering, kept, candidate, leaving = np.split(gates + weights[f"{name}.bias"], 4)
        cell = expit(kept) * cell + expit(entering) * np.tanh(candidate)
        yield (state := expit(leaving) * np.tanh(cell))


@given(st.lists(st.integers(0, 12), min_size=1, max_size=5), st.integers(1, 40))
def test_a_bilstm_is_near_its_plain_twin_and_just_the_same_in_any_batch(lengths, size):
    parts = {"": (4 * size, 30), ".recurrent": (4 * size, size), ".bias": 4 * size}
    shapes = {f"a.{way}{part}": parts[part] for way in ("forth", "back") for part in parts}
    x, *arrays = normal((len(lengths), max(lengths) + 1, 30), *shapes.values())
    weights = {name: array / 6 for name, array in zip(shapes, arrays, strict=True)}
    layer, x = BiLstm(weights, "a", 30, size), x.clip(-4, 4)
    for sentence, length, found in zip(x, lengths, layer(x, np.array(lengths)), strict=True):
        words, states = sentence[: length + 1], found[: length + 1]
        back = [*plain_lstm(words[::-1], weights, "a.back")][::-1]
        expected = np.hstack([[*plain_lstm(words, weights, "a.forth")], back])
        np.testing.assert_allclose(states, expected, atol=0.04)
        assert states.tolist() == layer(words[None], np.array([length]))[0].tolist()


@pytest.mark.parametrize("sentences", [1, 3])
def test_weighing_pairs(sentences):
    units, by_argument, by_head = normal((sentences, 5, 5, 19), (3, 5, 19), (3, 5, 19))
    expected = (units * (by_argument[:, :, None] + by_head[:, None])).sum(-1)
    found = OnnxLayers({}).weigh(units, by_argument, by_head)
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("width", [2, 4])
def test_the_numbers_of_pairs(width):
    random = np.random.default_rng(0)
    gaps = random.choice([0, 0, 1, 7.5, 9000], (2, 20, REACH, width)).astype(np.float32)
    words = random.choice([0, 3, 40_000], (2, 20)).astype(np.float32)
    found = pair_numbers(gaps, words, 1_000_000)
    for sentence, place, step in np.ndindex(gaps.shape[:3]):
        later = [*words[sentence], *[0] * REACH][place + step + 1]
        chance, counts = words[sentence, place] * later / 1_000_000, gaps[sentence, place, step]
        ratios = [*(counts + 0.25) / 0.25, *(counts + 0.25) / (chance + 0.25)]
        ratios += [(counts.sum() + 0.25) / (chance * width + 0.25), (chance + 0.001) ** 0.5]
        expected = np.array([*np.log(ratios), 2]) / 3 if chance else 0
        np.testing.assert_allclose(found[sentence, place, step], expected, atol=1e-5)


def test_onnx_runtime_is_told_not_to_report_its_use(tmp_path):
    """Or it would keep an identifier, and the reports that it has yet to send, under HOME."""
    script = """if True:
        import os, sys
        class Watcher:
            def find_spec(name, *_):
                assert name != "onnxruntime" or os.environ["ORT_DISABLE_TELEMETRY"] == "1"
        sys.meta_path.insert(0, Watcher)
        import headcount_parser.network.onnx_layers
    """
    others = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=others | home, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
    assert {path.name for path in tmp_path.iterdir()} <= {"headcount"}
