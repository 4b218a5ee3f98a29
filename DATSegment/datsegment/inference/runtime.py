"""One way to call the network, wherever it runs."""

import threading
from collections.abc import Callable
from contextlib import suppress

from datsegment.imaging.scan import Array
from datsegment.inference.devices import choose_device
from datsegment.inference.model import Model

# Inputs [slice, channel, y, x] to scores [slice, class, y, x] that sum to 1.
Predict = Callable[[Array], Array]


class Runtime:
    """PyTorch on a GPU, ONNX Runtime on the CPU; the CPU takes over from a GPU that is full."""

    def __init__(self, model: Model, device: str) -> None:
        self.model, self.device = model, choose_device(device)
        self.notices: list[str] = []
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
        device = self.device  # Another frame's thread may leave the GPU during this call.
        try:
            return self._loaded()(inputs)
        except MemoryError:
            if device == "cpu":
                raise
            with self._loading:
                if self.device != "cpu":
                    self.device, self._predict = "cpu", None
                    self.notices.append("The GPU ran out of memory, so the CPU was used.")
            return self(inputs)

    def _loaded(self) -> Predict:
        with self._loading:
            self._predict = self._predict or self._load()
            return self._predict

    def _load(self) -> Predict:
        if self.device == "cpu":
            from datsegment.inference.onnx_runtime import OnnxRuntime

            return OnnxRuntime(self.model)
        from datsegment.inference.torch_runtime import TorchRuntime

        return TorchRuntime(self.model, self.device)
