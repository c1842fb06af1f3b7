"""One of ONNX Runtime's operators, with its weights, as a function of arrays."""

import os
import runpy
from importlib.metadata import distribution
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount_parser.arrays import Floats

# Or ONNX Runtime would store an identifier for this machine, and report its use to Microsoft.
# The variable must come before the import. The call is for a program that imported it earlier.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

onnxruntime.disable_telemetry_events()

# Only the format's own classes: `import onnx` would add 0.4 seconds to every start.
_onnx = runpy.run_path(str(distribution("onnx").locate_file("onnx/onnx_ml_pb2.py")))
_Model, _Tensor, _Attribute = _onnx["ModelProto"], _onnx["TensorProto"], _onnx["AttributeProto"]
_ELEMENTS = {
    np.float32: _Tensor.FLOAT,
    np.int32: _Tensor.INT32,
    np.int8: _Tensor.INT8,
    np.uint8: _Tensor.UINT8,
}
_IR_VERSION = 8
_DOMAINS = [{"domain": "", "version": 17}, {"domain": "com.microsoft", "version": 1}]
_ONLY_FATAL_MESSAGES = 4

Input = NDArray[Any] | type[np.generic] | None
"""Weights, or the type of an array that each call gives, or None for an input that is left out."""


class Operator:
    """It runs on its caller's thread alone, so threads may share it, and a fork harms nothing."""

    def __init__(self, name: str, *inputs: Input, **attributes: int | float | str) -> None:
        """`name` is like `Gemm` or `com.microsoft.DynamicQuantizeLSTM`."""
        domain, _, kind = name.rpartition(".")
        names = ["" if each is None else f"input{at}" for at, each in enumerate(inputs)]
        named = dict(zip(names, inputs, strict=True)).items()
        node = {"domain": domain, "op_type": kind, "input": names, "output": ["result"]}
        graph = {
            "node": [node | {"attribute": map(_attribute, attributes, attributes.values())}],
            "initializer": [_weights(n, each) for n, each in named if isinstance(each, np.ndarray)],
            "input": [_array(n, each) for n, each in named if isinstance(each, type)],
            "output": [_array("result", np.float32)],
        }
        model = _Model(ir_version=_IR_VERSION, opset_import=_DOMAINS, graph=graph)
        self._session = _session(model.SerializeToString())
        self._given = [each.name for each in model.graph.input]

    def __call__(self, *arrays: NDArray[Any]) -> Floats:
        given = dict(zip(self._given, arrays, strict=True))
        result: Floats = self._session.run(["result"], given)[0]
        return result


def _session(model: bytes) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Each operator would keep the most memory that it ever needed, behind locks that a fork copies.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = _ONLY_FATAL_MESSAGES  # Errors are raised anyway.
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def _attribute(name: str, value: int | float | str) -> Any:
    if isinstance(value, str):
        return _Attribute(name=name, type=_Attribute.STRING, s=value.encode())
    if isinstance(value, float):
        return _Attribute(name=name, type=_Attribute.FLOAT, f=value)
    return _Attribute(name=name, type=_Attribute.INT, i=value)


def _weights(name: str, array: NDArray[Any]) -> Any:
    element = _ELEMENTS[array.dtype.type]
    return _Tensor(name=name, dims=array.shape, data_type=element, raw_data=array.tobytes())


def _array(name: str, element: type[np.generic]) -> dict[str, Any]:
    """An input or output of any shape."""
    return {"name": name, "type": {"tensor_type": {"elem_type": _ELEMENTS[element]}}}


matmul = Operator("MatMul", np.float32, np.float32)
"""`one @ other`, without BLAS, whose threads would spin between small products."""
