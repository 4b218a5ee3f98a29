"""From a trained network to a model folder."""

import io
import json
import warnings
from pathlib import Path

import torch
from safetensors.torch import save
from torch import nn

from datsegment.files import written_whole
from datsegment.inference.card import Card
from datsegment.inference.model import (
    GRAPH_FILE,
    WEIGHTS_FILE,
    Model,
    checksums,
    damaged,
    read_card,
    write_card,
)
from datsegment.inference.torch_runtime import load_network

OPSET = 17


class _ClassSoftmax(nn.Module):
    """Spelt out: ONNX Runtime's own is ten times slower along any axis but the last."""

    def forward(self, logits: torch.Tensor) -> torch.Tensor:
        odds = (logits - logits.amax(dim=1, keepdim=True)).exp()
        return odds / odds.sum(dim=1, keepdim=True)


def write_weights(folder: Path, network: nn.Module, card: Card) -> None:
    tensors = {
        name: (tensor.half() if tensor.is_floating_point() else tensor).cpu().contiguous()
        for name, tensor in network.state_dict().items()
    }
    with written_whole(folder / WEIGHTS_FILE) as scratch:
        scratch.write_bytes(save(tensors))
    write_card(folder, card)


def write_graph(folder: Path) -> None:
    """The graph holds no weights: it points into the safetensors file, and casts them up."""
    import onnx

    card = read_card(folder)
    if not card.crc32 or card.crc32.get(WEIGHTS_FILE) != checksums(folder).get(WEIGHTS_FILE):
        raise damaged(folder)
    model = onnx.load_from_string(_traced(Model(folder, card)))
    places, casts = _places(folder / WEIGHTS_FILE), []
    for tensor in model.graph.initializer:
        name = tensor.name
        start, end = places[name.removeprefix("0.")]
        tensor.name, tensor.data_type = f"{name}.half", onnx.TensorProto.FLOAT16
        onnx.external_data_helper.set_external_data(tensor, WEIGHTS_FILE, start, end - start)
        tensor.ClearField("raw_data")
        casts.append(
            onnx.helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
        )
    nodes = [*casts, *model.graph.node]
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    with written_whole(folder / GRAPH_FILE) as scratch:
        scratch.write_bytes(model.SerializeToString())
    write_card(folder, card)


def _traced(model: Model) -> bytes:
    settings, graph = model.card.input, io.BytesIO()
    with warnings.catch_warnings():
        # Tracing is deprecated, but it alone gives a lean graph that keeps the weights' names.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            nn.Sequential(load_network(model), _ClassSoftmax()).eval(),
            (torch.zeros(1, settings.channels, *settings.shape),),
            graph,  # type: ignore[arg-type]
            input_names=["slices"],
            output_names=["scores"],
            opset_version=OPSET,
            do_constant_folding=False,
            dynamo=False,
        )
    return graph.getvalue()


def _places(weights: Path) -> dict[str, list[int]]:
    """Where each tensor's bytes start and end in a safetensors file."""
    with weights.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        return {
            name: [file.tell() + at for at in entry["data_offsets"]]
            for name, entry in header.items()
        }
