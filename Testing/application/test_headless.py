"""Batches through the Slicer that the variable SLICER names, with no window."""

import os
import shutil
import subprocess

import pytest

from dicom_files import headers, save
from samples import ROOT

MODULE = ROOT / "DATSegment"

pytestmark = [
    pytest.mark.skipif(not os.environ.get("SLICER"), reason="set SLICER to a 3D Slicer executable"),
    pytest.mark.usefixtures("worker_packages"),
]


def slicer(*arguments):
    return subprocess.run([os.environ["SLICER"], *arguments], timeout=300).returncode


def test_the_launcher_runs_the_module_as_a_package_lays_it_out(heart, tmp_path):
    shutil.copytree(MODULE / "DATSegmentBatch", tmp_path / "cli-modules")
    (tmp_path / "qt-scripted-modules").symlink_to(MODULE)
    save(headers(heart), tmp_path / "case")
    script = tmp_path / "cli-modules" / "DATSegmentBatch.py"
    folders = ["--inputFolder", tmp_path / "case", "--outputFolder", tmp_path / "out"]
    launch = ["--launch", "python-real", script, *folders, "--format", "dcm"]
    assert slicer(*launch, "--model", "abdomen") != 0
    assert slicer(*launch, "--model", "cardiac") == 0
    assert (tmp_path / "out" / "case.dcm").exists()


def test_the_console_call_gives_its_exit_status(heart_file, tmp_path):
    (heart_file.parent / "bad.nii").touch()
    (tmp_path / "batch.py").write_text(
        "import sys, slicer\n"
        "from DATSegmentLib.console import segment\n"
        "refused = segment(sys.argv[1], sys.argv[2], model='none')\n"
        "partly = segment(sys.argv[1], sys.argv[2], model='cardiac', format='nii.gz')\n"
        "slicer.util.exit(10 * refused + partly)\n"
    )
    options = ["--no-main-window", "--no-splash", "--additional-module-paths", MODULE]
    script = ["--python-script", tmp_path / "batch.py", heart_file.parent, tmp_path / "out"]
    assert slicer(*options, *script) == 21
    assert (tmp_path / "out" / "heart.nii.gz").exists()
