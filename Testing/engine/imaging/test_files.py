import gzip
import struct

import numpy as np
import pytest
import SimpleITK as sitk

from datsegment.errors import InputError
from datsegment.imaging.formats import LABEL_ENDINGS
from datsegment.imaging.reading import read_scan
from datsegment.imaging.scan import Grid, Scan
from datsegment.imaging.writing import write_labels, write_scan
from samples import ACDC_SCAN, OBLIQUE


@pytest.mark.parametrize("frames", [1, 3])
@pytest.mark.parametrize("ending", [*LABEL_ENDINGS, "NII.GZ", "NRRD", "MHA"])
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


@pytest.mark.parametrize("seed", range(20))
def test_any_grid_comes_back(tmp_path, seed):
    random = np.random.default_rng(seed)
    direction = np.linalg.qr(random.normal(size=(3, 3)))[0] * random.choice([-1, 1], 3)
    grid = Grid(
        *(
            tuple(part.ravel().tolist())
            for part in (random.uniform(0.3, 9, 3), random.uniform(-900, 900, 3), direction)
        )
    )
    labels = Scan(random.integers(0, 9, (1 + seed % 2, *random.integers(2, 9, 3)), np.uint8), grid)
    path = tmp_path / f"labels.{LABEL_ENDINGS[seed % 5]}"
    write_labels(labels, [], path)
    read = read_scan(path)
    assert np.array_equal(read.voxels, labels.voxels)
    assert np.allclose(read.grid.axes, grid.axes, atol=1e-4)
    assert np.allclose(read.grid.origin, grid.origin, atol=1e-3)
