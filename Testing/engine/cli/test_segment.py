import csv
import gzip
import json
import resource
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from datsegment.imaging.reading import read_scan
from datsegment.imaging.scan import Grid, Scan
from datsegment.imaging.writing import write_scan


@pytest.fixture
def segment(command):
    return lambda *arguments: command("segment", "--model", "cardiac", *arguments)


def summary(folder):
    with (folder / "summary.csv").open(encoding="utf-8") as file:
        return {row["case"]: row for row in csv.DictReader(file)}


def test_one_scan_without_pytorch(start_without, heart_file, heart, tmp_path):
    out = tmp_path / "labels.nii.gz"
    arguments = ("segment", heart_file, "--model", "cardiac", "-o", out, "--json")
    process = start_without(["torch", "onnx", "scipy"], *arguments)
    report = json.loads(process.communicate()[0])
    labels = read_scan(out)
    assert process.returncode == 0
    assert np.allclose(labels.grid.axes, heart.grid.axes, atol=1e-4)
    assert list(report) == ["warnings", "segments", "measurements"]
    assert [segment["label"] for segment in report["segments"]] == [1, 2, 3]
    for segment in report["segments"]:
        voxels = np.count_nonzero(labels.voxels == segment["label"])
        assert segment["volume_ml"] == pytest.approx(voxels * 0.0225, abs=0.01)


def test_a_bad_case_does_not_stop_the_rest(segment, heart_file, tmp_path):
    (bad := tmp_path / "=bad.nii").write_text("not an image")
    status, _, errors = segment(bad, heart_file, "-o", tmp_path / "out")
    rows = summary(tmp_path / "out")
    assert (status, rows["'=bad"]["status"], rows["heart"]["status"]) == (1, "failed", "done")
    assert "damaged" in errors and rows["'=bad"]["warnings"].startswith("'=bad.nii is damaged")
    assert [path.name for path in (tmp_path / "out").glob("*.nrrd")] == ["heart.seg.nrrd"]


def test_results_are_kept_unless_told_otherwise(segment, heart_file, tmp_path):
    out = tmp_path / "out"
    segment(heart_file, "-o", out)
    first, result = summary(out), out / "heart.seg.nrrd"
    result.write_text("edited")
    status, _, errors = segment(heart_file, "-o", out)
    assert (status, summary(out)) == (0, first) and "kept" in errors
    assert segment(heart_file, "-o", result)[0] == 2
    assert result.read_text() == "edited"
    assert segment(heart_file, "-o", out, "--overwrite")[0] == 0
    assert read_scan(result).voxels.max() == 3


@pytest.mark.parametrize("together", [True, False])
def test_scans_of_one_name_get_their_own_results(segment, heart, heart_file, tmp_path, together):
    other, out = tmp_path / "other" / "Heart.nrrd", tmp_path / "out"
    write_scan(heart.with_voxels(heart.voxels[:, :6]), other)
    for inputs in [(heart_file, other)] if together else [(heart_file,), (other,)]:
        assert segment(*inputs, "-o", out, "--format", "mha")[0] == 0
    rows = summary(out)
    assert [read_scan(out / row["file"]).voxels.shape[1] for row in rows.values()] == [9, 6]
    segment(other, heart_file, "-o", out, "--format", "mha")
    assert summary(out) == rows


def test_an_input_is_never_replaced(segment, heart_file):
    before = heart_file.read_bytes()
    for output in ([heart_file], [heart_file.parent, "--format", "nii.gz"]):
        status, _, errors = segment(heart_file, "--overwrite", "-o", *output)
        assert status == 2 and "replace the input" in errors
    assert heart_file.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.nii -o out", "does not exist"),
        ("in/heart.nii.gz -o out --workers 2 --scheduler x", "not both"),
        ("in/heart.nii.gz -o out.png", "cannot be written as"),
        ("in/heart.nii.gz in/heart.nii.gz -o out.nii", "only one result"),
        ("in/heart.nii.gz -o out.nii --format mha", "contradicts"),
        ("in/heart.nii.gz -o in/heart.nii.gz/out.nii", "could not be used"),
        ("in/heart.nii.gz -o out --model liver", "no model 'liver'"),
        ("in/heart.nii.gz -o out --model in", "no model.yaml"),
        ("in/heart.nii.gz", "required"),
    ],
)
def test_bad_usage_gets_one_line_and_no_file(
    segment, heart_file, tmp_path, monkeypatch, arguments, cause
):
    monkeypatch.chdir(tmp_path)
    status, output, errors = segment(*arguments.split())
    assert (status, output, len(errors.splitlines())) == (2, "", 1) and cause in errors
    assert sorted(tmp_path.rglob("*")) == [heart_file.parent, heart_file]


def test_demo(command):
    status, output, errors = command("demo")
    folder = Path(output.splitlines()[-1])
    assert (status, errors) == (0, "") and "lv_ef_percent" in output
    assert read_scan(folder / "cine-labels.nii.gz").voxels.shape == (10, 9, 192, 224)
    shutil.rmtree(folder)


def test_models(command):
    status, output, _ = command("models")
    assert status == 0 and "cardiac: Cardiac" in output and "CC BY-NC-SA" in output


def test_bad_scans_are_refused_within_8_gb(heart, heart_file, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "empty.nii.gz").touch()
    Image.new("RGB", (64, 64)).save(tmp_path / "photo.png")
    write_scan(heart.with_voxels(heart.voxels * 0), tmp_path / "blank.nrrd")
    write_scan(Scan(heart.voxels, Grid((0.001, 0.001, 0.01))), tmp_path / "metres.nrrd")
    header = bytearray(gzip.decompress(heart_file.read_bytes())[:400])
    for name, side in (("huge.nii", 30000), ("hollow.nii", 990)):
        struct.pack_into("<3h", header, 42, side, side, side)
        (tmp_path / name).write_bytes(header)
    causes = {
        "empty": "no DICOM scan",
        "empty.nii.gz": "cut short",
        "photo.png": "grey 3D volume",
        "blank.nrrd": "blank",
        "metres.nrrd": "not plausible",
        "huge.nii": "limit",
        "hollow.nii": "cut short",
    }
    for name, cause in causes.items():
        ended = subprocess.run(
            [
                sys.executable,
                "-m",
                "datsegment",
                "segment",
                tmp_path / name,
                "--model",
                "cardiac",
                "-o",
                tmp_path / "out",
            ],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (8 << 30, 8 << 30)),
            capture_output=True,
            text=True,
        )
        assert (ended.returncode, ended.stderr.count("\n")) == (2, 1) and cause in ended.stderr
    assert not (tmp_path / "out").exists()
