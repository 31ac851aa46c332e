"""Between a torch network and the ONNX file that holds a model's one copy of its weights."""

import io
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from nutgraf.arrays import Arrays
from nutgraf.errors import NutgrafError
from nutgraf.scoring.folder import GRAPH, ModelFolder
from nutgraf.training.batches import collate
from nutgraf.training.networks.parts import Network

SCALE = ":scale"  # Added to an int8 weight's name, it names the scales of that weight's rows.

_OPSET = 17
_PREFIX = "network."


def export_graph(network: Network, inputs: Arrays, path: Path) -> None:
    """Trace the network on one document's inputs; every axis stays free.

    Weights keep their torch names and layout, so that `load_weights` can read them back.
    """
    network = network.cpu().eval()
    batch = collate([inputs], torch.device("cpu"))
    tensors = tuple(torch.from_numpy(np.array(array)) for array in inputs.values())
    with torch.no_grad():
        outputs = network(batch)
    axes = {
        name: {axis: f"{name}_{axis}" for axis in range(tensor.ndim)}
        for name, tensor in (batch | outputs).items()
    }
    traced = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The tracer's cautions are what the export tests check.
        torch.onnx.export(
            _Positional(network, list(inputs)).eval(),
            tensors,
            traced,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=_OPSET,
            export_params=False,
            keep_initializers_as_inputs=True,  # Or weights that happen to be equal are merged.
            do_constant_folding=False,
            dynamo=False,
        )
    model = onnx.load_from_string(traced.getvalue())
    _embed_weights(model.graph, {_PREFIX + k: v for k, v in network.state_dict().items()})
    onnx.save(model, path)


def load_weights(network: Network, folder: ModelFolder) -> None:
    with folder.reading(GRAPH) as path:
        saved = {
            weight.name.removeprefix(_PREFIX): torch.tensor(numpy_helper.to_array(weight))
            for weight in onnx.load(path, load_external_data=False).graph.initializer
        }
    for name in [name for name in saved if name + SCALE in saved]:
        saved[name] = saved[name] * saved.pop(name + SCALE)
    wanted = network.state_dict()
    for name in wanted | saved:
        if name not in saved or name not in wanted or saved[name].shape != wanted[name].shape:
            raise NutgrafError(
                f"the recipe's network does not fit the weights in {folder.path}, at {name}"
            )
    network.load_state_dict(saved)


class _Positional(nn.Module):
    def __init__(self, network: Network, names: list[str]) -> None:
        super().__init__()
        self.network, self.names = network, names

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network(dict(zip(self.names, inputs, strict=True))).values())


def _embed_weights(graph: onnx.GraphProto, weights: dict[str, Tensor]) -> None:
    """Store weights in half precision, and widen them where they are used.

    ONNX Runtime widens them once, on loading. An embedding table is widened after each look-up
    instead, so that it stays small in memory.
    """
    inputs = [value for value in graph.input if value.name not in weights]
    del graph.input[:]
    graph.input.extend(inputs)
    halved = {name for name, weight in weights.items() if weight.is_floating_point()}
    graph.initializer.extend(
        numpy_helper.from_array((weight.half() if name in halved else weight).numpy(), name)
        for name, weight in weights.items()
    )

    nodes, widened = [], set()
    for node in graph.node:
        if node.op_type == "Gather" and node.input[0] in halved:
            output, node.output[0] = node.output[0], f"{node.output[0]}:half"
            nodes += [node, _widen(node.output[0], output)]
            continue
        for user in with_inner_nodes(node):
            for position, name in enumerate(user.input):
                if name in halved:
                    user.input[position] = f"{name}:float"
                    if name not in widened:
                        widened.add(name)
                        nodes.append(_widen(name, f"{name}:float"))
        nodes.append(node)
    del graph.node[:]
    graph.node.extend(nodes)


def with_inner_nodes(node: onnx.NodeProto) -> Iterator[onnx.NodeProto]:
    """A node, and those in its body if it is a loop or a branch."""
    yield node
    for attribute in node.attribute:
        for inner in attribute.g.node:
            yield from with_inner_nodes(inner)


def _widen(source: str, target: str) -> onnx.NodeProto:
    return helper.make_node("Cast", [source], [target], to=TensorProto.FLOAT)
