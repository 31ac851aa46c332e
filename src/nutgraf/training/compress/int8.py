"""8-bit weights and products, as a rewrite of an exported graph.

A weight keeps its torch name and layout, with a scale for each row beside it, so fine-tuning can
read it back. ONNX Runtime's own quantizer would rename it, and would give all tokens one scale.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper, numpy_helper

from nutgraf.training.export import SCALE, with_inner_nodes

_TRANSFORMER = "network.encoder.model."
_LEAST_PEAK = "int8:least_peak"  # A constant of the graph, so that a token of zeros divides safely.
_MIN_WEIGHTS = 256  # Smaller matrices, such as the output layers, save nothing and matter most.
# Without VNNI, x86 adds pairs of 8-bit products in 16 bits, and full-range weights overflow.
_STORED_RANGE, _MULTIPLIED_RANGE = 127, 63


def is_quantized(path: Path) -> bool:
    weights = onnx.load(path, load_external_data=False).graph.initializer
    return any(weight.name.endswith(SCALE) for weight in weights)


def quantize(source: Path, target: Path) -> None:
    """Store every matrix in 8 bits, and multiply by the transformer's in 8 bits too."""
    model = onnx.load(source, load_external_data=False)
    graph = model.graph
    matrices = {weight.name: weight for weight in graph.initializer if _is_matrix(weight)}
    products = {
        product: weight
        for product, weight in _linear_layers(graph).items()
        if weight in matrices and weight.startswith(_TRANSFORMER)
    }
    multiplied = set(products.values())
    for name, weight in matrices.items():
        scale = _round(weight, _MULTIPLIED_RANGE if name in multiplied else _STORED_RANGE)
        graph.initializer.append(scale)

    nodes = [_node("Constant", [], _LEAST_PEAK, value_float=1e-12)]
    nodes += (node for name in sorted(multiplied) for node in _as_columns(name))
    for node in graph.node:
        if node.output[0] in products:
            nodes += _integer_product(node.input[0], products[node.output[0]], node.output[0])
        elif node.input and node.input[0] in matrices:
            nodes += _rescaled(node)
        else:
            nodes.append(node)
    nodes = _needed(nodes, {output.name for output in graph.output})
    del graph.node[:]
    graph.node.extend(nodes)
    onnx.save(model, target)


def _is_matrix(weight: TensorProto) -> bool:
    is_large = len(weight.dims) > 1 and np.prod(weight.dims) >= _MIN_WEIGHTS
    return bool(is_large and weight.dims[0] > 1 and weight.data_type == TensorProto.FLOAT16)


def _linear_layers(graph: onnx.GraphProto) -> dict[str, str]:
    """The weight behind each MatMul(x, Transpose(Cast(weight))), by the product's name."""

    def sources(op_type: str) -> dict[str, str]:
        return {node.output[0]: node.input[0] for node in graph.node if node.op_type == op_type}

    casts, transposes = sources("Cast"), sources("Transpose")
    return {
        node.output[0]: casts[transposes[node.input[1]]]
        for node in graph.node
        if node.op_type == "MatMul" and transposes.get(node.input[1]) in casts
    }


def _round(weight: TensorProto, largest: int) -> TensorProto:
    """Make the weight whole numbers, in place, and return its rows' scales."""
    values = numpy_helper.to_array(weight).astype(np.float32)
    peaks = np.abs(values).max(axis=tuple(range(1, values.ndim)), keepdims=True)
    scale = np.where(peaks > 0, peaks / largest, 1).astype(np.float32)
    weight.CopyFrom(numpy_helper.from_array((values / scale).round().astype(np.int8), weight.name))
    return numpy_helper.from_array(scale, weight.name + SCALE)


def _rescaled(reader: NodeProto) -> Iterator[NodeProto]:
    """An exported weight is read by a Cast of the whole, or by a Gather of some rows."""
    weight, output = reader.input[0], reader.output[0]
    whole, scale = f"{output}:whole", weight + SCALE
    if reader.op_type == "Gather":
        yield _node("Gather", [weight, reader.input[1]], f"{output}:rows")
        yield _node("Gather", [scale, reader.input[1]], f"{output}:scales")
        weight, scale = f"{output}:rows", f"{output}:scales"
    yield _node("Cast", [weight], whole, to=TensorProto.FLOAT)
    yield _node("Mul", [whole, scale], output)


def _as_columns(weight: str) -> Iterator[NodeProto]:
    """Done once for a weight, on loading, however many layers share it."""
    yield _node("Transpose", [weight], f"{weight}:columns")
    yield _node("Squeeze", [weight + SCALE], f"{weight}:column_scales")


def _integer_product(tokens: str, weight: str, output: str) -> Iterator[NodeProto]:
    """Each token is scaled by its own peak: a few, such as [SEP], are far larger than the rest."""
    sizes, peaks, unit = f"{tokens}:sizes", f"{tokens}:peaks", f"{tokens}:unit"
    whole, step, zero = f"{tokens}:whole", f"{tokens}:step", f"{tokens}:zero"
    yield _node("Abs", [tokens], sizes)
    yield _node("ReduceMax", [sizes], f"{sizes}:max", axes=[-1])
    yield _node("Max", [f"{sizes}:max", _LEAST_PEAK], peaks)
    yield _node("Div", [tokens, peaks], unit)
    yield helper.make_node("DynamicQuantizeLinear", [unit], [whole, step, zero])
    # ONNX Runtime fuses these four into one kernel.
    yield _node("MatMulInteger", [whole, f"{weight}:columns", zero], f"{output}:sums")
    yield _node("Cast", [f"{output}:sums"], f"{output}:floats", to=TensorProto.FLOAT)
    yield _node("Mul", [step, f"{weight}:column_scales"], f"{output}:steps")
    yield _node("Mul", [f"{output}:floats", f"{output}:steps"], f"{output}:unscaled")
    yield _node("Mul", [f"{output}:unscaled", peaks], output)


def _needed(nodes: list[NodeProto], outputs: set[str]) -> list[NodeProto]:
    """Without the nodes that nothing reads, and with one of those that were made twice."""
    firsts: dict[str, NodeProto] = {}
    for node in nodes:
        firsts.setdefault(node.output[0], node)
    kept, wanted = [], set(outputs)
    for node in reversed(firsts.values()):
        if wanted.intersection(node.output):
            kept.append(node)
            wanted.update(name for inner in with_inner_nodes(node) for name in inner.input)
    return kept[::-1]


def _node(op_type: str, inputs: list[str], output: str, **attributes: object) -> NodeProto:
    return helper.make_node(op_type, inputs, [output], **attributes)  # type: ignore[arg-type]
