import json
from pathlib import Path

import numpy as np
import pytest

from datsegment.batch.inputs import find_inputs
from datsegment.errors import InputError
from datsegment.imaging.phase_files import joined
from datsegment.imaging.reading import read_source
from datsegment.imaging.region import parse_region
from datsegment.imaging.scan import Scan
from datsegment.imaging.source import WANTED, Wanted
from dicom_files import headers, save
from samples import OBLIQUE, reoriented

DCE = Scan(np.random.default_rng(0).integers(1, 900, (3, 6, 8, 10), np.int16), OBLIQUE)


def series(frame, number, **fields):
    made = headers(DCE.with_voxels(DCE.voxels[frame : frame + 1]), number)
    for header in made.values():
        header.update({"ScanningSequence": "GR", "RepetitionTime": 4.1} | fields)
    return made


@pytest.mark.parametrize("wanted", [WANTED["lesions"], Wanted(frames="any")])
def test_a_series_for_each_phase_among_subtractions_and_other_scans(tmp_path, wanted):
    for made in (
        *(series(n, number, AcquisitionTime=f"08{n}000") for n, number in enumerate((9, 4, 7))),
        series(1, 20, SeriesDescription="ax dyn_SUB"),
        series(1, 21, SeriesDescription="(5/1)-(4/1)"),
        series(1, 22, ImageType=["DERIVED", "PRIMARY", "SUB"]),
        series(2, 23, RepetitionTime=600, ScanningSequence="SE"),
        series(2, 24, RepetitionTime=7),
    ):
        save(made, tmp_path)
    source = read_source(tmp_path, wanted)
    assert np.array_equal(source.scan.voxels, DCE.voxels)
    assert "series 4,7,9 " in source.notices[0]


@pytest.mark.parametrize(
    "field",
    [
        "TemporalPositionIdentifier",
        "AcquisitionNumber",
        "TriggerTime",
        "AcquisitionTime",
        "InstanceNumber",
    ],
)
def test_one_series_with_all_phases(tmp_path, field):
    made = headers(DCE)
    for (frame, _), header in made.items():
        del header.TriggerTime
        setattr(header, field, f"08{frame}000" if field == "AcquisitionTime" else 1 + frame)
    save(made, tmp_path)
    assert np.array_equal(read_source(tmp_path, WANTED["lesions"]).scan.voxels, DCE.voxels)


def test_a_phase_that_lacks_a_slice_is_not_passed_over(tmp_path):
    save(series(0, 1), tmp_path)[0, 5].unlink()
    save(series(1, 2), tmp_path)
    save(series(2, 3), tmp_path)
    with pytest.raises(InputError, match="2 to 3 phases"):
        read_source(tmp_path, WANTED["lesions"])


def test_a_phase_on_another_grid_is_moved_or_refused():
    pre, post = (DCE.with_voxels(DCE.voxels[n : n + 1]) for n in (0, 1))
    study = joined([reoriented(pre, (3, 1, 2), (2,)), post], post)
    assert np.allclose(study.voxels, DCE.voxels[:2], atol=0.01)
    with pytest.raises(InputError, match="same place"):
        joined([Scan(pre.voxels, OBLIQUE.part((0, 0, 3))), post], post)


@pytest.mark.parametrize(
    ("files", "cases"),
    [
        ("a_post2 a_pre a_post1 b_post1", {"a": "a_pre a_post1 a_post2", "b_post1": "b_post1"}),
        ("p1/post p1/pre p2/PRE p2/post", {"p1": "pre post", "p2": "PRE post"}),
        ("D_1/D_1_0001 D_1/D_1_0000", {"D_1": "D_1_0000 D_1_0001"}),
        ("c_0001 c_0002", {"c_0001": "c_0001", "c_0002": "c_0002"}),
        ("c_0000 c_0012", {"c_0000": "c_0000", "c_0012": "c_0012"}),
    ],
)
def test_files_of_one_study_are_one_case(tmp_path, files, cases):
    for name in files.split():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.nii").touch()
    found = find_inputs([tmp_path], None, Path("out"), "lesions")
    assert {case.name: " ".join(path.stem for path in case.paths) for case in found} == cases


def test_regions_as_numbers_and_as_markups(tmp_path):
    box = {"type": "ROI", "coordinateSystem": "RAS", "center": [2, 4, 6], "size": [2, 4, 6]}
    point = {"type": "Fiducial", "controlPoints": [{"position": [-1, 2, 3.5]}]}
    for name, markup, numbers in (("box", box, "-1 -2 3 -3 -6 9"), ("point", point, "-1,2,3.5")):
        (file := tmp_path / f"{name}.mrk.json").write_text(json.dumps({"markups": [markup]}))
        assert set(parse_region(file).points_mm) == set(parse_region(numbers).points_mm)


@pytest.mark.parametrize("text", ["", "1 2", "1 2 nan", "1,5 2,5 3", "left", "1 " * 9])
def test_what_is_no_region_is_refused(text):
    with pytest.raises(InputError, match="neither a point"):
        parse_region(text)
