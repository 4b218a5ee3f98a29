import gzip
import struct

import numpy as np
import pytest
import SimpleITK as sitk

from datsegment.errors import InputError
from datsegment.imaging.formats import OUTPUT_ENDINGS
from datsegment.imaging.reading import read_scan
from datsegment.imaging.scan import Scan
from datsegment.imaging.writing import write_labels, write_scan
from samples import ACDC_SCAN, OBLIQUE


@pytest.mark.parametrize("frames", [1, 3])
@pytest.mark.parametrize("ending", [*OUTPUT_ENDINGS, "NII.GZ", "NRRD", "MHA"])
def test_labels_come_back_on_their_grid(model, tmp_path, ending, frames):
    labels = Scan(np.random.default_rng(0).integers(0, 4, (frames, 4, 5, 6), np.uint8), OBLIQUE)
    path = tmp_path / "Herz ü 心" / f"a b.{ending}"
    write_labels(labels, model.card.labels, path)
    read = read_scan(path)
    assert np.array_equal(read.voxels, labels.voxels)
    assert np.allclose(read.grid.axes, OBLIQUE.axes, atol=1e-4)
    assert np.allclose(read.grid.origin, OBLIQUE.origin)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.99])
@pytest.mark.parametrize("ending", ["nii.gz", "nii", "nrrd", "mha"])
def test_a_file_cut_short_is_refused(heart, tmp_path, ending, kept):
    path = tmp_path / f"heart.{ending}"
    write_scan(heart, path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(InputError, match="cut short"):
        read_scan(path)


def test_a_huge_header_is_refused_before_reading(heart_file):
    header = bytearray(gzip.decompress(heart_file.read_bytes())[:400])
    struct.pack_into("<3h", header, 42, 30000, 30000, 30000)
    heart_file.write_bytes(gzip.compress(header))
    with pytest.raises(InputError, match="limit"):
        read_scan(heart_file)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (sitk.Image(8, 8, sitk.sitkUInt8), "2 dimensions"),
        (sitk.Image([8, 8, 8], sitk.sitkVectorUInt8, 3), "grey"),
    ],
)
def test_pictures_are_refused(tmp_path, image, cause):
    sitk.WriteImage(image, tmp_path / "picture.nrrd")
    with pytest.raises(InputError, match=cause):
        read_scan(tmp_path / "picture.nrrd")


def test_pixdim_wins_over_a_contradicting_sform(data):
    assert read_scan(data / ACDC_SCAN).grid.spacing == (1.40625, 1.40625, 10)
