from pathlib import Path

import numpy as np
import pytest

from datsegment.batch.inputs import find_inputs
from datsegment.errors import InputError
from datsegment.imaging.scan import Grid, Scan
from dicom_files import headers, save

SCAN = Scan(np.arange(96).reshape(1, 6, 4, 4), Grid((1, 1, 1)))


def names(path):
    return [case.name for case in find_inputs([path], None, path / "out", "organs")]


def touch(root, *files):
    for file in files:
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).touch()


def test_a_folder_of_files_leaves_out_results_and_strays(tmp_path):
    touch(tmp_path, "a.nii", "b/ct.NII.GZ", "c/ct.nrrd", "a.seg.nrrd", "._a.nii", "notes.txt")
    touch(tmp_path, "out/a.nii", "earlier/a.nii", "earlier/.datsegment/a.nii.record")
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    assert names(tmp_path) == ["a", "b_ct", "c_ct"]


def test_each_dicom_study_is_a_case(tmp_path):
    for folder, study in [("p1/s1", 1), ("p1/s2", 1), ("p2/2020/s1", 2), ("p2/2021/s1", 3)]:
        save(headers(SCAN, study=f"1.{study}"), tmp_path / folder)
    (tmp_path / "p3").mkdir()
    assert names(tmp_path) == ["p1", "p2_2020", "p2_2021", "p3"]
    assert names(tmp_path / "p1") == ["p1"]


@pytest.mark.parametrize(
    "text",
    [
        "a.nii\nsub/b, ü.nii\ngone.nii",
        '\ufeffpath\r\na.nii\r\n"sub/b, ü.nii"\r\ngone.nii\r\n\r\n',
        "sep=;\nScans of the study;\n;\nID;Image file\n1; a.nii \n2;sub\\b, ü.nii\n3;gone.nii\n;\n",
        "label\tPath\nlist.csv\ta.nii\n\t{root}/sub/b, ü.nii\n\tgone.nii\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, text):
    touch(tmp_path, "a.nii", "sub/b, ü.nii")
    (tmp_path / "list.csv").write_bytes(text.format(root=tmp_path).encode())
    found = [
        case.path for case in find_inputs([tmp_path / "list.csv"], None, Path("out"), "organs")
    ]
    assert found == [tmp_path / name for name in ("a.nii", "sub/b, ü.nii", "gone.nii")]


def test_a_missing_first_case_is_no_heading_and_rows_choose_their_series(tmp_path):
    touch(tmp_path, "scan2/x")
    (tmp_path / "list.csv").write_text("path,series\nscan1,\nscan2,4.0")
    found = find_inputs([tmp_path / "list.csv"], "9", Path("out"), "organs")
    assert [(case.name, case.series) for case in found] == [("scan1", "9"), ("scan2", "4")]
    (tmp_path / "list.csv").write_text("scan1\nscan2")
    assert names(tmp_path / "list.csv") == ["scan1", "scan2"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "No cell"), (b"a.nii,a.nii", "Columns 1 and 2"), ("ü".encode("cp1252"), "UTF-8")],
)
def test_an_unclear_list_is_explained(tmp_path, content, cause):
    touch(tmp_path, "a.nii")
    (tmp_path / "list.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        names(tmp_path / "list.csv")
