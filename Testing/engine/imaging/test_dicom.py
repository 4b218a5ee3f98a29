import shutil

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom.uid import ExplicitVRLittleEndian, MRImageStorage, RLELossless, generate_uid

from datsegment.errors import InputError
from datsegment.imaging.reading import read_scan
from datsegment.imaging.scan import Grid
from samples import OBLIQUE

GRID = Grid((1.2, 1.6, 8.0), OBLIQUE.origin, OBLIQUE.direction)
VOXELS = np.random.default_rng(0).integers(0, 999, (3, 5, 16, 20), np.uint16)


def write_series(folder, change=lambda header, frame, z: None):
    """Names and instance numbers are shuffled, so that only geometry and time give the order."""
    series, paths = generate_uid(), {}
    numbers = iter(np.random.default_rng(1).permutation(15).tolist())
    for frame, z in np.ndindex(3, 5):
        header = pydicom.Dataset()
        header.SOPClassUID, header.Modality, header.SeriesInstanceUID = MRImageStorage, "MR", series
        header.InstanceNumber, header.TriggerTime = next(numbers), 60 * frame
        header.PixelSpacing = [1.6, 1.2]
        header.ImageOrientationPatient = np.reshape(GRID.direction, (3, 3)).T[:2].ravel().tolist()
        header.ImagePositionPatient = (GRID.origin + z * GRID.axes[:, 2]).round(3).tolist()
        header.set_pixel_data(VOXELS[frame, z], "MONOCHROME2", 16)
        header.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        change(header, frame, z)
        paths[frame, z] = folder / f"part {z % 2}" / f"IM{header.InstanceNumber}"
        paths[frame, z].parent.mkdir(exist_ok=True)
        header.save_as(paths[frame, z], enforce_file_format=True)
    return paths


@pytest.mark.parametrize(
    "change", [lambda *_: None, lambda header, *_: header.compress(RLELossless)]
)
def test_a_cine_is_ordered_by_position_and_time(tmp_path, change):
    paths = write_series(tmp_path, change)
    (tmp_path / "notes.txt").write_text("stray")
    shutil.copy(paths[1, 1], tmp_path / "second copy")
    scan = read_scan(tmp_path)
    assert np.array_equal(scan.voxels, VOXELS)
    assert np.allclose(scan.grid.axes, GRID.axes, atol=1e-3)
    assert np.allclose(scan.grid.origin, GRID.origin)
    assert scan.frame_spacing == pytest.approx(0.06)


def tilt(header, frame, z):
    header.ImagePositionPatient[1] = round(header.ImagePositionPatient[1] + z, 3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (tilt, "tilted"),
        (lambda header, *_: setattr(header, "TriggerTime", None), "order is unknown"),
        (lambda header, _, z: setattr(header, "SeriesInstanceUID", f"1.2.{z % 2}"), "2 series"),
        (lambda header, _, z: setattr(header, "PixelSpacing", [1 + z, 1]), "mixes"),
        (lambda header, *_: setattr(header, "NumberOfFrames", 2), "multi-frame"),
        (lambda header, *_: delattr(header, "PixelSpacing"), "geometry"),
    ],
)
def test_what_is_no_even_stack_is_refused(tmp_path, change, cause):
    write_series(tmp_path, change)
    with pytest.raises(InputError, match=cause):
        read_scan(tmp_path)


@pytest.mark.parametrize("frames", [[1], [0, 1, 2]])
def test_a_gap_is_never_closed_up(tmp_path, frames):
    paths = write_series(tmp_path)
    for frame in frames:
        paths[frame, 2].unlink()
    with pytest.raises(InputError, match="missing"):
        read_scan(tmp_path)


@pytest.mark.parametrize("kept", [0.15, 0.3, 0.7, 0.99])
def test_a_file_cut_short_is_refused(tmp_path, capfd, kept):
    path = write_series(tmp_path)[0, 4]
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(InputError, match="cut short"):
        read_scan(tmp_path)
    assert capfd.readouterr().err == ""


def test_a_real_ct_reads_as_itk_reads_it(data):
    folder = data / "ct" / "dicom"
    expected = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder)))
    scan = read_scan(folder)
    assert np.array_equal(scan.voxels[0], sitk.GetArrayFromImage(expected))
    for name in ("Spacing", "Origin", "Direction"):
        assert np.allclose(getattr(scan.grid, name.lower()), getattr(expected, f"Get{name}")())
