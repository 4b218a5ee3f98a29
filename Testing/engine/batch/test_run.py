import csv
import json
import multiprocessing
import os
import resource
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from distributed import LocalCluster

import datsegment
from datsegment.batch import case
from datsegment.batch.summary import write_summary
from datsegment.imaging.reading import read_scan
from dicom_files import PATIENT, headers, save


def rows(folder):
    with (folder / "summary.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def assert_whole(out, cases, segmenter):
    assert [row["case"] for row in rows(out)] == [f"c{number}" for number in range(6)]
    for row in rows(out):
        expected = segmenter.segment(read_scan(cases / f"{row['case']}.nii.gz"))
        assert np.array_equal(read_scan(out / row["file"]).voxels, expected.labels.voxels)
        assert float(row["lv_mass_g"]) == round(expected.findings.measurements["lv_mass_g"], 2)
    assert not [*out.rglob("*.scratch"), *out.rglob(".partial-*")]
    assert len(list(out.glob("overviews/*.png"))) == 6


def test_a_killed_batch_resumes_and_keeps_edits(start_without, cases, segmenter, tmp_path):
    out = tmp_path / "out"
    process = start_without([], "segment", cases, "--model", "cardiac", "-o", out)
    while not (out / "c0.seg.nrrd").exists():
        assert process.poll() is None
        time.sleep(0.005)
    process.kill(), process.communicate()
    first = (out / "c0.seg.nrrd").stat().st_mtime_ns
    report = datsegment.segment(cases, out, "cardiac")
    assert report["cases"][0]["status"] == "kept" != report["cases"][-1]["status"]
    assert (out / "c0.seg.nrrd").stat().st_mtime_ns == first
    assert_whole(out, cases, segmenter)


def test_resuming_reads_only_what_changed(cases, tmp_path, monkeypatch):
    datsegment.segment(cases, tmp_path / "out", "cardiac")
    shutil.copy(cases / "c1.nii.gz", cases / "c0.nii.gz")
    os.utime(cases / "c2.nii.gz")
    read, reader = [], case.read_study
    monkeypatch.setattr(case, "read_study", lambda p, w: read.append(p[0].name) or reader(p, w))
    records = datsegment.segment(cases, tmp_path / "out", "cardiac")["cases"]
    assert sorted(read) == ["c0.nii.gz", "c2.nii.gz"]
    assert [record["status"] == "kept" for record in records] == [False, *[True] * 5]
    assert records[0]["case"].startswith("c0-")


def test_a_folder_of_the_first_release_resumes(heart_file, tmp_path):
    out = tmp_path / "out"
    record = datsegment.segment(heart_file, out, "cardiac")
    shutil.rmtree(out / "overviews")
    del record["input"]
    for segment in record["segments"]:
        del segment["cut_by_edge"]
    (out / ".datsegment" / "heart.seg.nrrd.record").write_text(json.dumps(record))
    assert datsegment.segment(heart_file, out, "cardiac")["status"] == "kept"
    assert [(row["case"], row["status"]) for row in rows(out)] == [("heart", "done")]


@pytest.mark.parametrize("ending", ["seg.nrrd", "nii.gz", "mha", "stl"])
def test_a_full_disk_ends_the_batch_and_leaves_no_half_file(cases, tmp_path, ending):
    command = ["segment", cases, "--model", "cardiac", "-o", tmp_path / "out", "--format", ending]
    ended = subprocess.run(
        [sys.executable, "-m", "datsegment", *command],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (900, 900)),
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 2 and "free some space" in ended.stderr
    assert not [path for path in (tmp_path / "out").rglob("*") if path.is_file()]


def test_workers_give_the_same_results_though_one_is_killed(cases, segmenter, tmp_path):
    def kill_one(share):
        if share < 0.2:
            multiprocessing.active_children()[0].kill()

    datsegment.segment(cases, tmp_path / "out", "cardiac", workers=2, on_progress=kill_one)
    assert_whole(tmp_path / "out", cases, segmenter)


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(cases, segmenter, tmp_path):
    killed = []
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:

        def kill_one(_):
            if not killed:
                killed.append(cluster.workers[0].pid)
                os.kill(killed[0], 9)

        address = cluster.scheduler_address
        datsegment.segment(
            cases, tmp_path / "out", "cardiac", scheduler=address, on_progress=kill_one
        )
    assert killed
    assert_whole(tmp_path / "out", cases, segmenter)


def test_nothing_from_a_dicom_header_reaches_the_tables_or_the_page(heart, tmp_path):
    save(headers(heart), tmp_path / "in")
    datsegment.segment(tmp_path / "in", tmp_path / "out", "cardiac")
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    for text in (PATIENT[:6], str(tmp_path)):
        assert len(files) == 6 and not any(text.encode() in path.read_bytes() for path in files)


@pytest.mark.parametrize("name", ["=1+1", " @a", "-1", "a;=1+1", "a\t+1", "a\n=1"])
def test_no_cell_is_a_formula_whatever_the_separator(tmp_path, name):
    write_summary(tmp_path, [case.failure(name) | {"case": name, "file": ""}])
    for delimiter in ",;\t":
        with (tmp_path / "summary.csv").open(newline="") as file:
            cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
