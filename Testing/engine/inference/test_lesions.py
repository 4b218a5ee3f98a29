"""The bundled breast model. It learnt from the Duke study's far slices: no independent test."""

import json

import numpy as np
import pytest

from breasts import DUKE_BOX
from datsegment.imaging.reading import read_scan, read_study
from datsegment.imaging.region import parse_region
from datsegment.imaging.scan import Scan
from datsegment.imaging.source import WANTED
from datsegment.inference.torch_runtime import TorchRuntime, load_network
from datsegment.networks.local_attention import LocalAttention

PHASES = ("dce/duke153_pre.nii.gz", "dce/duke153_post1.nii.gz")


@pytest.fixture(scope="module")
def duke(data):
    return read_study([data / name for name in PHASES], WANTED["lesions"]).scan


def share_in_box(labels):
    places = labels.grid.to_mm(np.argwhere(labels.voxels[0] == 1)[:, ::-1])
    return ((places > DUKE_BOX[0] - 2) & (places < DUKE_BOX[1] + 2)).all(axis=1).mean()


def test_it_has_shifted_attention_and_both_runtimes_agree(breast):
    in_torch = TorchRuntime(load_network(breast.runtime.model), "cpu")
    blocks = [part for part in in_torch.network.modules() if isinstance(part, LocalAttention)]
    assert {len(block.shifts) for block in blocks} == {1, 2}
    inputs = np.random.default_rng(0).random((2, 3, *breast.card.input.shape), np.float32)
    assert np.allclose(in_torch(inputs), breast.runtime(inputs), atol=1e-3)
    assert "machine-made" in breast.card.training_data.description


def test_the_first_lesion_lies_in_the_radiologists_box(command, data, tmp_path):
    pre, post = (data / name for name in PHASES)
    out = tmp_path / "out.seg.nrrd"
    status, text, _ = command(
        "segment", post, "--pre", pre, "--model", "breast", "-o", out, "--json"
    )
    segments = json.loads(text)["segments"]
    assert status == 0 and len(segments) <= 2 and segments[0]["side"] == "right"
    assert 3 < segments[0]["volume_ml"] < 7 and share_in_box(read_scan(out)) > 0.9


def test_one_volume_after_contrast_is_served_with_a_warning(breast, duke):
    result = breast.segment(Scan(duke.voxels[1:, 25:45], duke.grid.part((0, 0, 25))))
    assert "weaker" in result.findings.warnings[0] and share_in_box(result.labels) > 0.9


@pytest.mark.parametrize("roi", [DUKE_BOX.mean(axis=0), DUKE_BOX.ravel()])
def test_region_mode(breast, duke, roi):
    result = breast.segment(duke, region=parse_region(roi.tolist()))
    (lesion,) = result.findings.segments
    assert 3 < lesion.volume_ml < 7 and share_in_box(result.labels) > 0.9


def test_a_slab_of_one_breast_with_heart_and_liver(breast, duke):
    result = breast.segment(Scan(duke.voxels[:, 31:36, :, :112], duke.grid.part((0, 0, 31))))
    assert result.findings.segments[0].label.side == "right" and share_in_box(result.labels) > 0.9
    assert result.labels.voxels[:, :, 100:].max() == 0


def test_the_other_breast_has_no_lesion(breast, duke):
    other = Scan(duke.voxels[:, 20:48, :, 112:], duke.grid.part((112, 0, 20)))
    assert not breast.segment(other).findings.segments
