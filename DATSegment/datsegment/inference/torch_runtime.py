"""The network in PyTorch, for GPUs and for training."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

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

LARGEST_BATCH = 64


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
    """On a GPU, in half precision and in batches that are halved until they fit its memory."""

    def __init__(self, model: Model, device: str, half: bool | None = None) -> None:
        self.device, self.batch = torch.device(device), LARGEST_BATCH
        # Apple's has autocast only in recent releases.
        self.half = self.device.type == "cuda" if half is None else half
        with gpu_memory_as_memory_error():
            self.network = load_network(model, self.device)

    def __call__(self, inputs: Array) -> Array:
        while True:
            try:
                return self._scores(inputs)
            except MemoryError:
                self.batch = min(self.batch, len(inputs)) // 2
                if not self.batch:
                    self.batch = 1
                    raise

    @torch.inference_mode()
    def _scores(self, inputs: Array) -> Array:
        batches = torch.from_numpy(np.ascontiguousarray(inputs)).split(self.batch)
        with gpu_memory_as_memory_error():
            scores = [self._logits(batch.to(self.device)).softmax(1).cpu() for batch in batches]
        return torch.cat(scores).numpy()

    def _logits(self, batch: torch.Tensor) -> torch.Tensor:
        if self.half:
            with torch.autocast(self.device.type, torch.float16):
                logits: torch.Tensor = self.network(batch).float()
            if logits.isfinite().all():  # Weights trained in another precision may overflow.
                return logits
        return cast(torch.Tensor, self.network(batch))


@contextmanager
def gpu_memory_as_memory_error() -> Iterator[None]:
    """CUDA and MPS raise different errors, which share only these words."""
    try:
        yield
    except RuntimeError as error:
        if "out of memory" in str(error):
            raise MemoryError from error
        raise
