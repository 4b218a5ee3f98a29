"""The exported graph in ONNX Runtime, for CPUs."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from datsegment.imaging.scan import Array
from datsegment.inference.model import GRAPH_FILE, Model, damaged

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Read once, on import.
import onnxruntime


class OnnxRuntime:
    """One slice for each core: the layers are too small to share between cores."""

    def __init__(self, model: Model) -> None:
        onnxruntime.disable_telemetry_events()  # For the releases that ignore the variable.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        graph = str(model.folder / GRAPH_FILE)
        self.session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        size, card = model.card.input.size, model.card
        shapes = [port.shape for port in (*self.session.get_inputs(), *self.session.get_outputs())]
        if shapes != [
            [1, len(of), size, size] for of in (card.input.context_mm, card.class_values)
        ]:
            raise damaged(model.folder)
        self.threads = ThreadPoolExecutor(_usable_cores())

    def __call__(self, inputs: Array) -> Array:
        return np.concatenate(list(self.threads.map(self._one_slice, inputs)))

    def _one_slice(self, channels: Array) -> Array:
        scores: Array = self.session.run(None, {"slices": np.ascontiguousarray(channels[None])})[0]
        return scores


def _usable_cores() -> int | None:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
