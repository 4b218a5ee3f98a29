"""One way to call the network, wherever it runs."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from datsegment.imaging.scan import Array
from datsegment.inference.devices import choose_device
from datsegment.inference.model import Model

if TYPE_CHECKING:
    from datsegment.inference.torch_runtime import TorchRuntime

# Inputs [slice, channel, y, x] to scores [slice, class, y, x] that sum to 1.
Predict = Callable[[Array], Array]


class Runtime:
    """PyTorch on a GPU, and ONNX Runtime on the CPU. The network loads when it is first needed."""

    def __init__(self, model: Model, device: str) -> None:
        self.model, self.device = model, choose_device(device)
        self._predict: Predict | None = None
        self._loading = threading.Lock()

    def warm_up(self) -> None:
        """Loads the network in the background, as while a scan is read."""

        def load() -> None:
            with suppress(Exception):  # The first call meets the same error, and reports it.
                self._loaded()

        if self._predict is None:
            threading.Thread(target=load).start()

    def __call__(self, inputs: Array) -> Array:
        return self._loaded()(inputs)

    def hold(self, voxels: Array) -> Array:
        """Only CUDA has all that the pipelines need; Apple's GPU shares the CPU's memory anyway."""
        return (
            cast("TorchRuntime", self._loaded()).hold(voxels) if self.device == "cuda" else voxels
        )

    def _loaded(self) -> Predict:
        with self._loading:
            self._predict = self._predict or self._load()
            return self._predict

    def _load(self) -> Predict:
        if self.device == "cpu":
            from datsegment.inference.onnx_runtime import OnnxRuntime

            return OnnxRuntime(self.model)
        from datsegment.inference.torch_runtime import TorchRuntime, load_network

        return TorchRuntime(load_network(self.model), self.device)


def is_out_of_memory(error: RuntimeError) -> bool:
    """PyTorch, its GPU libraries and MPS raise different errors, with no class in common."""
    return "out of memory" in str(error) or "ALLOC_FAILED" in str(error)
