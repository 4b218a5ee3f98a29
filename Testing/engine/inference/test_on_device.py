"""The pipelines on tensors, as on a GPU. Without one, PyTorch's CPU device stands in."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from datsegment.imaging.reading import read_scan, read_study
from datsegment.imaging.region import region_of
from datsegment.imaging.scan import Scan
from datsegment.imaging.source import WANTED
from datsegment.inference.request import Request
from datsegment.inference.segmenter import pipeline_of
from datsegment.inference.torch_runtime import TorchRuntime, load_network
from samples import ROOT, dice

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@pytest.fixture
def compare(monkeypatch):
    """What only a GPU would refuse fails here too: NumPy on tensors, and tensors left behind."""

    def refuse(*_):
        raise TypeError("NumPy was given a tensor")

    def run(segmenter, scan, region=None):
        card, expected = segmenter.card, segmenter.segment(scan, region=region, keeps_scores=True)
        runtime = TorchRuntime(load_network(segmenter.runtime.model), DEVICE)
        request = Request(region=region, keeps_scores=True, hold=runtime.hold)
        with monkeypatch.context() as patch, torch.device("meta"):
            patch.setattr(torch.Tensor, "__array__", refuse)
            result = pipeline_of(card.task).segment(scan, card, runtime, request)
        assert result.findings.warnings == expected.findings.warnings
        assert expected.findings.segments
        for ours, theirs in zip(result.findings.segments, expected.findings.segments, strict=True):
            masks = (own.labels.voxels == theirs.label.value for own in (result, expected))
            assert dice(*masks) > 0.99 and ours.label == theirs.label
            assert ours.confidence == pytest.approx(theirs.confidence, abs=0.01)
        assert np.abs(result.scores.values.astype(int) - expected.scores.values).mean() < 0.1
        return result

    return run


def test_a_cine(compare, segmenter, data):
    scan = read_scan(data / "acdc/patient005/patient005_frame01.nii.gz")
    frames = [np.roll(scan.voxels[0], shift, axis=2) * (1 + shift) for shift in range(3)]
    compare(segmenter, scan.with_voxels(np.array(frames, ">u2")))


def test_a_ct_of_thin_slices(compare, abdomen, data):
    scan = read_scan(data / "ct/ct_3mm.nii.gz")
    grid = scan.grid.part((0, 0, 0), np.diag([1, 1, 0.5]))
    compare(abdomen, Scan(scan.voxels.repeat(2, axis=1)[:, 80:-1], grid))


def test_a_breast_study_and_a_point_in_it(compare, breast, data):
    paths = [data / f"dce/duke153_{phase}.nii.gz" for phase in ("pre", "post1")]
    scan = read_study(paths, WANTED["lesions"]).scan
    point = np.argwhere(compare(breast, scan).labels.voxels[0] == 1).mean(axis=0)[::-1]
    compare(breast, scan, region_of(scan.grid.to_mm(point)))


def test_the_benchmark_needs_only_pytorch_and_numpy(heart, tmp_path):
    def run(code):
        places = os.pathsep.join(str(ROOT / name) for name in ("DATSegment", "benchmarks"))
        start = "import sys, enlarged; enlarged.CINE_SLICES = 9; "
        line = [sys.executable, "-c", start + code, "cases.npz", "--device", DEVICE, "--runs", "0"]
        options = {"env": os.environ | {"PYTHONPATH": places}, "cwd": tmp_path}
        return subprocess.check_output(line, text=True, **options)

    run(
        "import gpu; from datsegment.imaging.phantom import beating_heart; "
        "gpu.pack({'cardiac': beating_heart(1)[0]}, 'cases.npz')"
    )
    absent = ["PIL", "SimpleITK", "onnxruntime", "pydicom", "safetensors", "scipy", "yaml"]
    assert "least Dice" in run(
        f"sys.modules.update(dict.fromkeys({absent})); import gpu; "
        "gpu.pipeline_of('organs'), gpu.pipeline_of('lesions'); sys.exit(gpu.main())"
    )
