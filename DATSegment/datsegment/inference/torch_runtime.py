"""The network in PyTorch, for GPUs and for training."""

import copy
import threading
from typing import Any, cast

import torch
from torch import Tensor, nn

from datsegment.imaging import tensors
from datsegment.imaging.scan import Array
from datsegment.inference.card import Card
from datsegment.inference.model import WEIGHTS_FILE, Model, damaged
from datsegment.inference.runtime import is_out_of_memory
from datsegment.networks.datunet import DATUnet
from datsegment.networks.presets import ShiftedUnetSettings
from datsegment.networks.shifted_unet import ShiftedUnet

LARGEST_BATCH = 512
BYTES_PER_PIXEL = 4000  # Of an input, while the network works on it; with room to spare.


def build_network(card: Card) -> nn.Module:
    seen, classes = card.input, len(card.class_values)
    network: nn.Module
    if isinstance(card.network, ShiftedUnetSettings):
        network = ShiftedUnet(card.network, seen.channels, classes, seen.scored_slices)
    else:
        network = DATUnet(card.network, seen.channels, classes, seen.shape, seen.scored_slices)
    return network.to(memory_format=torch.channels_last)  # type: ignore[call-overload, no-any-return]


def load_network(model: Model) -> nn.Module:
    from safetensors import SafetensorError  # The GPU benchmark brings its own weights.
    from safetensors.torch import load_file

    network = build_network(model.card)
    try:
        network.load_state_dict(load_file(model.folder / WEIGHTS_FILE))
    except (SafetensorError, RuntimeError) as error:
        raise damaged(model.folder) from error
    return network.eval()


def usable_gpus() -> list[str]:
    usable = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [name for name, available in usable.items() if available]


class TorchRuntime:
    """In batches that fit the device's free memory. Scores stay where the inputs were."""

    def __init__(self, network: nn.Module, device: str, half: bool | None = None) -> None:
        self.device = torch.device(device)
        self.network = network.eval().requires_grad_(False).to(self.device)
        # Apple's has autocast only in recent releases.
        half = self.device.type == "cuda" if half is None else half
        self.halved = _in_half_precision(self.network) if half else None
        self._working = threading.Lock()  # Frames come in threads, and MPS allows one.

    def hold(self, voxels: Array) -> Any:
        return tensors.on_device(voxels, self.device).float()

    def __call__(self, inputs: Any) -> Any:
        with self._working:
            if isinstance(inputs, Tensor):
                return self._scores(inputs)
            return tensors.on_host(self._scores(tensors.on_device(inputs, self.device)))

    def _scores(self, inputs: Tensor) -> Tensor:
        fitting = tensors.free_bytes(self.device) // (BYTES_PER_PIXEL * inputs[0, 0].numel())
        size = max(1, min(fitting, len(inputs), LARGEST_BATCH))
        while True:
            try:
                return torch.cat([self._logits(batch).softmax(1) for batch in inputs.split(size)])
            except RuntimeError as error:
                if size == 1 or not is_out_of_memory(error):
                    raise
                size //= 2

    @torch.inference_mode()
    def _logits(self, batch: Tensor) -> Tensor:
        batch = batch.contiguous(memory_format=torch.channels_last)
        if self.halved:
            with torch.autocast(self.device.type, torch.float16):
                logits = cast(Tensor, self.halved(batch)).float()
            if logits.isfinite().all():  # Weights trained in another precision may overflow.
                return logits
        return cast(Tensor, self.network(batch))


def _in_half_precision(network: nn.Module) -> nn.Module:
    """Autocast would convert these weights anew in every call."""
    halved = copy.deepcopy(network)
    for layer in halved.modules():
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d | nn.Linear):
            layer.half()
    return halved
