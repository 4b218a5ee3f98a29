import numpy as np
import pytest
import torch

from datsegment.imaging.window import Window
from datsegment.inference import runtime, torch_runtime
from datsegment.inference.onnx_runtime import OnnxRuntime
from datsegment.inference.prepare import cut_window
from datsegment.inference.segmenter import Segmenter
from datsegment.inference.torch_runtime import TorchRuntime, usable_gpus


@pytest.mark.parametrize("device", ["cpu", *usable_gpus()])
def test_the_runtimes_agree(model, heart, device):
    window = Window((160, 140), 0, 1.4, 128)
    inputs = cut_window(heart.voxels[0], (1.5, 1.5), window, model.card.input).reshape(
        3, 3, 128, 128
    )
    scores = OnnxRuntime(model)(inputs)
    assert scores[:, 1:].max() > 0.9
    tolerance = 1e-3 if device == "cpu" else 5e-2
    assert np.abs(scores - TorchRuntime(model, device)(inputs)).max() < tolerance


def test_the_runtimes_agree_on_several_slices_at_once(abdomen):
    inputs = np.random.default_rng(0).random((2, 7, 128, 192), np.float32)
    scores = OnnxRuntime(abdomen.runtime.model)(inputs)
    assert scores.shape == (2, 9, 3 * 128, 192)
    assert np.abs(scores - TorchRuntime(abdomen.runtime.model, "cpu")(inputs)).max() < 1e-3


def test_a_full_gpu_hands_over_to_the_cpu(model, segmenter, heart, monkeypatch):
    def full(*_):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    monkeypatch.setattr(runtime, "choose_device", lambda _: "cuda")
    monkeypatch.setattr(torch_runtime, "load_network", full)
    result = Segmenter(model).segment(heart)
    assert "The GPU ran out of memory, so the CPU was used." in result.findings.warnings
    assert np.array_equal(result.labels.voxels, segmenter.segment(heart).labels.voxels)
