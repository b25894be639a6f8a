"""Runs a LiteRT model, or a part of one, on the calling thread."""

from collections.abc import Sequence

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray


class Network:
    """Not to be shared between threads. Callers write straight into its inputs, which saves a copy a frame."""

    def __init__(self, model: bytes, input_shape: tuple[int, ...] | None = None) -> None:
        self._interpreter = Interpreter(model_content=model, num_threads=1)
        if input_shape:
            self._interpreter.resize_tensor_input(self._interpreter.get_input_details()[0]["index"], (1, *input_shape))
        self._interpreter.allocate_tensors()
        self._inputs = [self._interpreter.tensor(each["index"]) for each in self._interpreter.get_input_details()]
        self._outputs = [self._interpreter.tensor(each["index"]) for each in self._interpreter.get_output_details()]

    def input(self, position: int = 0) -> NDArray[np.float32]:
        """Return a view of an input. LiteRT refuses to run while a view is held, so do not keep it."""
        view: NDArray[np.float32] = self._inputs[position]()[0]
        return view

    def output(self, position: int) -> NDArray[np.float32]:
        """Return a view of an output, which likewise must not be kept."""
        view: NDArray[np.float32] = self._outputs[position]()[0]
        return view

    def run(self) -> None:
        self._interpreter.invoke()


def part_of(model: bytes, inputs: Sequence[int], outputs: Sequence[int]) -> bytes:
    """Return a model with only the operators that lead from the tensors `inputs` to the tensors `outputs`."""
    part = schema.ModelT.InitFromPackedBuf(model, 0)
    graph = part.subgraphs[0]
    needed, operators = set(outputs), []
    for operator in reversed(graph.operators):
        if needed.intersection(operator.outputs).difference(inputs):
            operators.append(operator)
            needed.update(operator.inputs)
    graph.operators, graph.inputs, graph.outputs = operators[::-1], list(inputs), list(outputs)

    # LiteRT resolves every operator code in the file, whether or not the graph uses it.
    codes = sorted({operator.opcodeIndex for operator in operators})
    part.operatorCodes = [part.operatorCodes[code] for code in codes]
    for operator in operators:
        operator.opcodeIndex = codes.index(operator.opcodeIndex)

    builder = flatbuffers.Builder(len(model))
    builder.Finish(part.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())
