import shutil
from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk
from pydicom.uid import DeflatedExplicitVRLittleEndian, JPEGLSLossless, RLELossless

from datsegment.errors import InputError
from datsegment.imaging.reading import read_scan, read_source
from datsegment.imaging.scan import Grid, Scan
from datsegment.imaging.source import Wanted
from dicom_files import PATIENT, enhanced, headers, save
from samples import OBLIQUE

GRID = Grid((1.2, 1.6, 8.0), OBLIQUE.origin, OBLIQUE.direction)
CINE = Scan(np.random.default_rng(0).integers(-99, 999, (3, 6, 16, 20), np.int16), GRID)
VOLUME = Scan(CINE.voxels[:1], Grid((1.0, 1.0, 2.0)))
CORONAL = Grid((1.0, 1.0, 2.0), direction=(1, 0, 0, 0, 0, 1, 0, -1, 0))
MR, CT = Wanted("MR", "cine"), Wanted("CT", "one")


def changed(made, **fields):
    for header in made.values():
        header.update(fields)
    return made


def assert_same(scan, expected):
    assert np.array_equal(scan.voxels, expected.voxels)
    assert np.allclose(scan.grid.axes, expected.grid.axes, atol=1e-3)
    assert np.allclose(scan.grid.origin, expected.grid.origin, atol=1e-3)


def one_slice(scan, z):
    origin = tuple(scan.grid.origin + z * scan.grid.axes[:, 2])
    return Scan(scan.voxels[:, z : z + 1], replace(scan.grid, origin=origin))


@pytest.mark.parametrize("form", ["plain", "bare", "deflated", RLELossless, JPEGLSLossless])
def test_a_cine_is_ordered_by_position_and_time(tmp_path, form):
    made = headers(CINE)
    for header in made.values():
        if form == "deflated":
            header.file_meta.TransferSyntaxUID = DeflatedExplicitVRLittleEndian
        elif form not in ("plain", "bare"):
            header.compress(form)
    paths = save(made, tmp_path)
    for place, header in made.items() if form == "bare" else ():
        del header.file_meta
        header.SpecificCharacterSet = "ISO_IR 100"
        header.save_as(paths[place], implicit_vr=True)
    (tmp_path / "notes.txt").write_text("stray")
    shutil.copy(paths[1, 1], tmp_path / "second copy")
    source = read_source(tmp_path, MR)
    assert_same(source.scan, CINE)
    assert (source.scan.frame_spacing, source.notices) == (pytest.approx(0.06), ())


@pytest.mark.parametrize("compressed", [False, True])
def test_an_enhanced_file_gives_each_frame_its_own_place_and_rescale(tmp_path, compressed):
    whole = enhanced(headers(CINE))
    if compressed:
        whole.compress(RLELossless)
    whole.save_as(tmp_path / "cine", enforce_file_format=True)
    assert_same(read_scan(tmp_path / "cine"), CINE)
    assert_same(read_scan(tmp_path), CINE)


@pytest.mark.parametrize(("slope", "intercept"), [(1, -1024), (0.5, 0), (100, 0)])
def test_values_are_rescaled_without_loss(tmp_path, slope, intercept):
    save(changed(headers(VOLUME), RescaleSlope=slope, RescaleIntercept=intercept), tmp_path)
    assert np.array_equal(read_scan(tmp_path).voxels, VOLUME.voxels * float(slope) + intercept)


def test_a_series_for_each_slice_with_long_axis_views_and_a_repeat(tmp_path):
    for z in range(6):
        spoilt = one_slice(CINE.with_voxels(CINE.voxels // 2), z)
        save(headers(spoilt if z == 2 else one_slice(CINE, z), number=10 + z), tmp_path)
    save(headers(one_slice(CINE, 2), number=20), tmp_path)
    aborted = one_slice(CINE.with_voxels(CINE.voxels[:2] // 3), 4)
    save(headers(aborted, number=21), tmp_path)
    save(headers(Scan(CINE.voxels[:, :3], CORONAL), number=5), tmp_path)
    save(headers(Scan(CINE.voxels[:1], GRID), number=30), tmp_path)
    source = read_source(tmp_path, MR)
    assert_same(source.scan, CINE)
    assert "series 10,11,12,13,14,15,20,21 " in source.notices[0]
    assert "2 of the slices were taken again" in source.notices[1]


def test_two_whole_cines_are_the_users_choice(tmp_path):
    for z, number in np.ndindex(6, 2):
        save(headers(one_slice(CINE, z), number=10 * number + z + 1), tmp_path)
    with pytest.raises(InputError, match="several cines"):
        read_source(tmp_path, MR)
    assert_same(read_source(tmp_path, replace(MR, series="1,2,3,4,5,6")).scan, CINE)


def test_the_one_series_that_suits_is_taken_and_named(tmp_path):
    other = VOLUME.with_voxels(VOLUME.voxels // 2)
    save(changed(headers(other, 1, "CT"), ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"]), tmp_path)
    save(headers(VOLUME, 2, "CT"), tmp_path)
    save(headers(replace(other, grid=CORONAL), 3, "CT"), tmp_path)
    save(headers(other, 4, "MR"), tmp_path)
    source = read_source(tmp_path, CT)
    assert_same(source.scan, VOLUME)
    assert source.notices == ("Took series 2 (CT, axial, 6 slices), and left the rest.",)
    assert read_source(tmp_path, replace(CT, series="3")).scan.voxels.max() == other.voxels.max()


@pytest.mark.parametrize(("number", "names"), [(7, ("2", "7")), (2, ("2.1", "2.2"))])
def test_several_series_are_listed_and_one_can_be_chosen(tmp_path, number, names):
    first = changed(headers(VOLUME, 2, "CT"), AcquisitionNumber=1)
    later = VOLUME.with_voxels(VOLUME.voxels + 1)
    second = changed(headers(later, number, "CT"), AcquisitionNumber=2)
    if number == 2:  # Two contrast phases in one series.
        changed(second, SeriesInstanceUID=first[0, 0].SeriesInstanceUID)
    save(first, tmp_path), save(second, tmp_path)
    with pytest.raises(
        InputError, match=f"series {names[0]} .*series {names[1]} .*--series"
    ) as error:
        read_source(tmp_path, CT)
    assert PATIENT not in str(error.value)
    assert_same(read_source(tmp_path, replace(CT, series=names[1])).scan, later)
    with pytest.raises(InputError, match="no series 9"):
        read_source(tmp_path, replace(CT, series="9"))
    with pytest.raises(InputError, match="needs MR"):
        read_source(tmp_path, MR)


def ramp(points):
    return points @ [3.0, -2.0, 5.0]


@pytest.mark.parametrize("seed", range(6))
def test_tilted_and_uneven_slices_keep_their_place_in_the_patient(tmp_path, seed):
    random = np.random.default_rng(seed)
    slant = random.uniform(-0.4, 0.4, 2) * (seed % 3 != 0)
    depths = np.cumsum([0, 2, 2, 2, 5, 5] if seed % 3 != 1 else [3] * 6)
    made, direction = headers(Scan(VOLUME.voxels, GRID)), np.reshape(GRID.direction, (3, 3))
    pixels = np.dstack(np.meshgrid(range(20), range(16))) @ GRID.axes[:, :2].T
    for (_, z), header in made.items():
        position = direction @ [*slant * depths[z], 1.0 * depths[z]]
        header.ImagePositionPatient = position.round(4).tolist()
        header.set_pixel_data(np.rint(ramp(pixels + position)).astype(np.int16), "MONOCHROME2", 16)
    save(made, tmp_path)
    source = read_source(tmp_path, MR)
    grid, voxels = source.scan.grid, source.scan.voxels[0]
    places = np.moveaxis(np.indices(voxels.shape)[::-1], 0, -1) @ grid.axes.T + grid.origin
    middle = np.s_[:, voxels.shape[1] // 2, voxels.shape[2] // 2]
    assert np.abs(voxels - ramp(places))[middle].max() <= 1 and source.notices
    back = source.dicom.layout.to_images(voxels)
    for z in range(6):
        assert abs(int(back[z, 8, 10]) - made[0, z].pixel_array[8, 10]) < 12


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"TriggerTime": None}, "order is unknown"),
        ({"PixelSpacing": None}, "geometry"),
        ({"ImageOrientationPatient": [0] * 6}, "geometry"),
        ({"SamplesPerPixel": 3}, "grey"),
        ({"ImagePositionPatient": [0, 0, 0]}, "single slice"),
        ({"Rows": 30000, "Columns": 30000}, "limit"),
        ({"Rows": 17}, "cut short"),
    ],
)
def test_what_is_no_stack_is_refused(tmp_path, fields, cause):
    save(changed(headers(CINE), **fields), tmp_path)
    with pytest.raises(InputError, match=cause):
        read_scan(tmp_path)


@pytest.mark.parametrize("z", [1, 2, 4])
@pytest.mark.parametrize("frames", [[1], [0, 1, 2]])
def test_a_gap_is_never_closed_up(tmp_path, frames, z):
    paths = save(headers(CINE), tmp_path)
    for frame in frames:
        paths[frame, z].unlink()
    with pytest.raises(InputError, match="missing"):
        read_scan(tmp_path)


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("kept", [0.15, 0.3, 0.7, 0.99])
def test_a_file_cut_short_is_refused(tmp_path, capfd, kept, compressed):
    made = headers(CINE)
    if compressed:
        made[0, 5].compress(RLELossless)
    path = save(made, tmp_path)[0, 5]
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
