"""Builds an ONNX graph, one operator at a time."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from onnx import TensorProto, ValueInfoProto, helper, numpy_helper

RUNTIME_DOMAIN = "com.microsoft"
RUNTIME_OPERATORS = ("MatMulIntegerToFloat", "MultiHeadAttention")  # ONNX Runtime's own
OPSETS = {"": 21, RUNTIME_DOMAIN: 1}
IR_VERSION = 10
LARGE_BYTES = 4_000_000  # as a table of words is

Value = str  # the name of an input, or of an operator's result
Shape = Sequence[int | str]
GRAPH_NAME = "toda"  # by which a later export knows an earlier one


class Graph:
    """An ONNX model under construction. Calling it adds an operator."""

    def __init__(self) -> None:
        opsets = [helper.make_opsetid(*opset) for opset in OPSETS.items()]
        self._model = helper.make_model(
            helper.make_graph([], GRAPH_NAME, [], []), opset_imports=opsets, ir_version=IR_VERSION
        )
        self._graph = self._model.graph
        self._large: dict[str, np.ndarray] = {}

    def __call__(self, operator: str, *inputs: Value | np.ndarray | np.generic, **attributes: Any) -> Any:
        """Return the operator's result, or a list if it takes `num_outputs`. Arrays become constants."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        results = [f"{operator}.{len(self._graph.node)}.{n}" for n in range(attributes.get("num_outputs", 1))]
        domain = RUNTIME_DOMAIN if operator in RUNTIME_OPERATORS else ""
        self._graph.node.append(helper.make_node(operator, names, results, domain=domain, **attributes))
        return results if "num_outputs" in attributes else results[0]

    def input(self, name: str, dtype: type, shape: Shape) -> Value:
        """Declare an input of the graph, and return it for operators to use."""
        self._graph.input.append(_describe(name, dtype, shape))
        return name

    def output(self, name: str, value: Value, shape: Shape) -> None:
        """Make a value an output of the graph, under this name."""
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(_describe(name, np.float32, shape))

    def to_bytes(self) -> bytes:
        """Return the contents of an `.onnx` file."""
        whole = deepcopy(self._model)
        for tensor in whole.graph.initializer:
            if tensor.name in self._large:
                tensor.CopyFrom(numpy_helper.from_array(self._large[tensor.name], tensor.name))
        return whole.SerializeToString()

    def in_parts(self) -> tuple[bytes, dict[str, np.ndarray]]:
        """Return the model without its large constants, and those by name, which saves copying them."""
        return self._model.SerializeToString(), self._large

    def _constant(self, array: np.ndarray | np.generic) -> Value:
        name = f"constant.{len(self._graph.initializer)}"
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = self._graph.initializer.add(name=name, dims=array.shape, data_type=kind)
        if array.nbytes < LARGE_BYTES:
            tensor.raw_data = numpy_helper.tobytes_little_endian(np.asarray(array))
        else:
            tensor.data_location = TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value=name)
            self._large[name] = np.ascontiguousarray(array)
        return name


def _describe(name: str, dtype: type, shape: Shape) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
