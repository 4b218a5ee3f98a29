"""The network in PyTorch, for GPUs and for training."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn

from datsegment.imaging.scan import Array
from datsegment.inference.card import Card
from datsegment.inference.model import WEIGHTS_FILE, Model, damaged
from datsegment.networks.datunet import DATUnet
from datsegment.networks.presets import ShiftedUnetSettings
from datsegment.networks.shifted_unet import ShiftedUnet

BATCH = 64


def build_network(card: Card, device: torch.device) -> nn.Module:
    seen, classes = card.input, len(card.class_values)
    network: nn.Module
    if isinstance(card.network, ShiftedUnetSettings):
        network = ShiftedUnet(card.network, seen.channels, classes, seen.scored_slices)
    else:
        network = DATUnet(card.network, seen.channels, classes, seen.shape, seen.scored_slices)
    return network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload, no-any-return]


def load_network(model: Model, device: torch.device) -> nn.Module:
    network = build_network(model.card, device)
    try:
        network.load_state_dict(load_file(model.folder / WEIGHTS_FILE))
    except (SafetensorError, RuntimeError) as error:
        raise damaged(model.folder) from error
    return network.eval()


def usable_gpus() -> list[str]:
    usable = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [name for name, available in usable.items() if available]


class TorchRuntime:
    def __init__(self, model: Model, device: str) -> None:
        self.device = torch.device(device)
        with gpu_memory_as_memory_error():
            self.network = load_network(model, self.device)

    @torch.inference_mode()
    def __call__(self, inputs: Array) -> Array:
        with gpu_memory_as_memory_error():
            batches = torch.from_numpy(np.ascontiguousarray(inputs)).split(BATCH)
            scores = [self.network(batch.to(self.device)).softmax(1).cpu() for batch in batches]
        return torch.cat(scores).numpy()


@contextmanager
def gpu_memory_as_memory_error() -> Iterator[None]:
    """CUDA and MPS raise different errors, which share only these words."""
    try:
        yield
    except RuntimeError as error:
        if "out of memory" in str(error):
            raise MemoryError from error
        raise
