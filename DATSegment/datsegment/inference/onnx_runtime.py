"""The exported graph in ONNX Runtime, for CPUs."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from datsegment.cores import usable_cores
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
        seen, classes = model.card.input, len(model.card.class_values)
        rows, columns = seen.shape
        shapes = [port.shape for port in (*self.session.get_inputs(), *self.session.get_outputs())]
        if shapes != [
            [1, seen.channels, rows, columns],
            [1, classes, seen.scored_slices * rows, columns],
        ]:
            raise damaged(model.folder)
        self.threads = ThreadPoolExecutor(usable_cores())

    def __call__(self, inputs: Array) -> Array:
        return np.concatenate(list(self.threads.map(self._one_slice, inputs)))

    def _one_slice(self, channels: Array) -> Array:
        scores: Array = self.session.run(None, {"slices": np.ascontiguousarray(channels[None])})[0]
        return scores
