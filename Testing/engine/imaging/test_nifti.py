import gzip
import struct

import numpy as np
import pytest
import SimpleITK as sitk

from datsegment.errors import InputError
from datsegment.imaging.nifti import TYPES
from datsegment.imaging.reading import read_scan
from samples import OBLIQUE

VOXELS = np.arange(120).reshape(4, 5, 6)
RAS = np.array([-1, -1, 1])[:, None]


def nifti(path, voxels=VOXELS, kind="<i2", axes=OBLIQUE.axes, scale=(0, 0), spacing=None, qform=0):
    """Written by the standard's offsets, with an sform; any qform is upright."""
    order, header = kind[0], bytearray(352)
    code = {name: code for code, name in TYPES.items()}[kind[1:]]
    rows = np.column_stack([axes, OBLIQUE.origin]) * RAS
    struct.pack_into(f"{order}i", header, 0, 348)
    struct.pack_into(f"{order}8h", header, 40, 3, *voxels.shape[::-1], 1, 1, 1, 1)
    struct.pack_into(f"{order}2h", header, 70, code, 8 * np.dtype(kind).itemsize)
    struct.pack_into(f"{order}4f", header, 76, 1, *(spacing or OBLIQUE.spacing))
    struct.pack_into(f"{order}3f", header, 108, 352, *scale)
    struct.pack_into(f"{order}2h", header, 252, qform, 1)
    struct.pack_into(f"{order}12f", header, 280, *rows.ravel())
    header[344:348] = b"n+1\0"
    path.write_bytes(gzip.compress(header + voxels.astype(kind).tobytes()))
    return path


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("kind", TYPES.values())
def test_any_type_and_byte_order(tmp_path, order, kind):
    scan = read_scan(nifti(tmp_path / "a.nii.gz", kind=order + kind))
    assert np.array_equal(scan.voxels[0], VOXELS)
    assert np.allclose(scan.grid.axes, OBLIQUE.axes, atol=1e-4)


@pytest.mark.parametrize("kind", ["<u2", "<i2", "<u1"])
@pytest.mark.parametrize("scale", [(1, -1024), (0.5, 3), (1, 32700), (0, 5), (np.nan, np.nan)])
def test_values_are_scaled_as_the_standard_says(tmp_path, kind, scale):
    expected = VOXELS * scale[0] + scale[1] if scale[0] > 0 else VOXELS
    assert np.array_equal(
        read_scan(nifti(tmp_path / "a.nii.gz", kind=kind, scale=scale)).voxels[0], expected
    )


def test_axes_a_little_off_square_are_mended_and_a_shear_is_refused(tmp_path):
    off = OBLIQUE.axes @ [[1, 0.003, 0], [0, 1, 0.02], [0, 0, 1]]
    grid = read_scan(nifti(tmp_path / "a.nii.gz", axes=off)).grid
    assert np.allclose(grid.axes, OBLIQUE.axes, atol=0.05)
    sheared = OBLIQUE.axes @ [[1, 0, 0], [0, 1, 2], [0, 0, 1]]
    with pytest.raises(InputError, match="skewed"):
        read_scan(nifti(tmp_path / "a.nii.gz", axes=sheared))


@pytest.mark.parametrize("spacing", [(1, 2, 3), (-1.5, 1.5, 10)])
def test_the_grid_is_the_one_that_itk_and_slicer_show(tmp_path, spacing):
    path = nifti(tmp_path / "a.nii.gz", spacing=spacing)
    grid, image = read_scan(path).grid, sitk.ReadImage(path)
    assert np.allclose(grid.spacing, image.GetSpacing())
    assert np.allclose(grid.direction, image.GetDirection())


def test_a_damaged_stream_is_noticed(tmp_path):
    path = nifti(tmp_path / "a.nii.gz", np.random.default_rng(0).integers(0, 9999, (40, 50, 60)))
    content = bytearray(path.read_bytes())
    content[-5] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        read_scan(path)


def test_a_qform_stands_in_for_a_skewed_sform(tmp_path):
    sheared = OBLIQUE.axes @ [[1, 0, 0], [0, 1, 2], [0, 0, 1]]
    grid = read_scan(nifti(tmp_path / "a.nii.gz", axes=sheared, qform=1)).grid
    assert np.allclose(grid.axes, np.diag([-1.5, -1.5, 10]))
