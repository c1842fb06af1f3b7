"""A BiLSTM layer in 8-bit integers.

ONNX Runtime rounds a batch's inputs, and each step's states, to 256 steps between their lowest and
their highest. A sentence's parse would then depend on its batch. So every word gets two more
inputs, and the layer two more units, which always hold the extremes and which nothing reads.
"""

from collections.abc import Mapping

import numpy as np

from headcount_common.kernels import kernel
from headcount_parser.arrays import Floats, Ints
from headcount_parser.learning.operators import Operator
from headcount_parser.network.layers import LARGEST_LSTM_INPUT
from headcount_parser.network.linear import rounded_weights

_EXTREMES = np.array([-1, 1], np.float32)
_LARGEST_INPUT = np.float32(LARGEST_LSTM_INPUT)
_GATES = [0, 3, 1, 2]
"""From PyTorch's order to ONNX's, which is input, output, forget, candidate."""
_SATURATING = 20


class BiLstm:
    def __init__(self, weights: Mapping[str, Floats], name: str, width: int, size: int) -> None:
        def both_ways(part: str, inputs: int) -> Floats:
            """[direction, gate, unit, input], with zeros for the extremes."""
            ways = np.stack([weights[f"{name}.{way}{part}"] for way in ("forth", "back")])
            gates = ways.reshape(2, 4, size, inputs)[:, _GATES]
            return np.pad(gates, [(0, 0), (0, 0), (0, len(_EXTREMES)), (0, len(_EXTREMES))])

        # With every gate open, a cell gains 1 or loses 1 at each step, which none can outdo.
        bias = both_ways(".bias", 1)[..., 0]
        bias[:, :3, size:], bias[:, 3, size:] = _SATURATING, _SATURATING * _EXTREMES
        outputs = bias[0].size
        biases = np.pad(bias.reshape(2, outputs), [(0, 0), (0, outputs)])
        inward, inward_steps = rounded_weights(both_ways("", width).reshape(2, outputs, -1))
        recurrent, recurrent_steps = rounded_weights(
            both_ways(".recurrent", size).reshape(2, outputs, -1)
        )
        zero_points = np.zeros(inward_steps.shape, np.int8)
        self._size = size
        self._run = Operator(
            "com.microsoft.DynamicQuantizeLSTM",
            *(np.float32, inward, recurrent, biases, np.int32, None, None, None),
            *(inward_steps, zero_points, recurrent_steps, zero_points),
            direction="bidirectional",
            hidden_size=size + len(_EXTREMES),
        )

    def __call__(self, x: Floats, lengths: Ints) -> Floats:
        """[sentence, place, unit] in and out. `lengths` leave out the root."""
        states = self._run(_with_extremes(x), lengths.astype(np.int32) + 1)
        # [place, direction, sentence, unit]
        return states[..., : self._size].transpose(2, 0, 1, 3).reshape(*x.shape[:2], -1)


@kernel
def _with_extremes(x: Floats) -> Floats:
    """[place, sentence, input]"""
    count, places, width = x.shape
    inputs = np.empty((places, count, width + len(_EXTREMES)), np.float32)
    for place, sentence in np.ndindex(places, count):
        given, row = x[sentence, place], inputs[place, sentence]
        for at in range(width):
            row[at] = min(max(given[at], -_LARGEST_INPUT), _LARGEST_INPUT)
        row[width], row[width + 1] = -_LARGEST_INPUT, _LARGEST_INPUT
    return inputs
