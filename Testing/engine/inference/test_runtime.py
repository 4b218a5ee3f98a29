import numpy as np
import pytest
import torch

from datsegment.imaging.stack import stack_by_content
from datsegment.imaging.window import Window
from datsegment.inference import runtime, torch_runtime
from datsegment.inference.onnx_runtime import OnnxRuntime
from datsegment.inference.prepare import cut_window
from datsegment.inference.segmenter import Segmenter
from datsegment.inference.torch_runtime import TorchRuntime, load_network, usable_gpus
from samples import dice


@pytest.mark.parametrize("device", ["cpu", *usable_gpus()])
def test_the_runtimes_agree(model, heart, device):
    window = Window((160, 140), 0, 1.4, 128)
    inputs = cut_window(heart.voxels[0], (1.5, 1.5), window, model.card.input).reshape(
        3, 3, 128, 128
    )
    scores = OnnxRuntime(model)(inputs)
    assert scores[:, 1:].max() > 0.9
    tolerance = 1e-3 if device == "cpu" else 5e-2
    assert np.abs(scores - TorchRuntime(load_network(model), device)(inputs)).max() < tolerance


def test_the_runtimes_agree_on_several_slices_at_once(abdomen):
    inputs = np.random.default_rng(0).random((2, 7, 128, 192), np.float32)
    scores = OnnxRuntime(abdomen.runtime.model)(inputs)
    assert scores.shape == (2, 9, 3 * 128, 192)
    assert (
        np.abs(scores - TorchRuntime(load_network(abdomen.runtime.model), "cpu")(inputs)).max()
        < 1e-3
    )


@pytest.mark.parametrize(
    ("error", "notice"),
    [
        (
            torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB"),
            "The GPU ran out of memory, so the CPU was used.",
        ),
        (
            RuntimeError("CUDA error: no kernel image is available for execution"),
            "The GPU failed, so the CPU was used; check that PyTorch's build suits the GPU.",
        ),
    ],
)
def test_a_gpu_that_fails_hands_over_to_the_cpu(
    model, segmenter, heart, monkeypatch, error, notice
):
    def fail(*_):
        raise error

    monkeypatch.setattr(runtime, "choose_device", lambda wanted: wanted.replace("auto", "cuda"))
    monkeypatch.setattr(torch_runtime, "load_network", fail)
    result = Segmenter(model).segment(heart)
    assert notice in result.findings.warnings
    assert np.array_equal(result.labels.voxels, segmenter.segment(heart).labels.voxels)


def test_half_precision_chooses_the_same_labels(segmenter, heart):
    half = TorchRuntime(load_network(segmenter.runtime.model), "cpu", half=True)
    stack = stack_by_content(heart)
    window = Window(stack.centre_mm, 0, 1.4, 128)
    inputs = cut_window(stack.voxels[0], stack.pixel_mm, window, segmenter.card.input)[None, 2:5]
    ours, expected = (run(inputs).argmax(axis=1) for run in (half, segmenter.runtime))
    assert all(dice(ours == value, expected == value) > 0.99 for value in (1, 2, 3))


def test_batches_shrink_until_they_fit(model):
    runtime = TorchRuntime(load_network(model), "cpu")
    network = runtime.network

    def in_little_memory(batch):
        if len(batch) > 2:
            raise RuntimeError("CUDA out of memory")
        return network(batch)

    inputs = np.random.default_rng(0).random((5, 3, 128, 128), np.float32)
    expected, runtime.network = runtime(inputs), in_little_memory
    assert np.allclose(runtime(inputs), expected, atol=1e-4)
