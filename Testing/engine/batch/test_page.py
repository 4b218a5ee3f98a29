"""The page in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

import datsegment
from datsegment.imaging.writing import write_scan

BROWSER = next(filter(None, map(shutil.which, ["chromium", "google-chrome"])), None)
ODD_NAME = '<img src=x onerror="alert(1)"> #1 100% ü?'
PROBE = """<iframe src="out/index.html" width=1000 height=4000 onload="setTimeout(() => {
  document.title = JSON.stringify([...this.contentDocument.querySelectorAll('section')].map(s =>
    [s.querySelector('h2').textContent, [...s.querySelectorAll('img')].map(i => i.naturalWidth)]))
}, 1000)"></iframe>"""
QUIET = "disable-gpu disable-quic no-first-run disable-background-networking disable-sync"


@pytest.mark.skipif(BROWSER is None, reason="needs Chromium on the PATH")
def test_the_least_confident_come_first_with_their_pictures_and_names_stay_text(heart, tmp_path):
    write_scan(heart, tmp_path / "in" / "a sure.nrrd")
    write_scan(heart.with_voxels(heart.voxels[:, 2:4]), tmp_path / "in" / f"{ODD_NAME}.nrrd")
    (tmp_path / "in" / "z bad.nii").touch()
    datsegment.segment(tmp_path / "in", tmp_path / "out", "cardiac")
    (tmp_path / "probe.html").write_text(PROBE)
    flags = [*QUIET.split(), "disable-component-update", "headless", "dump-dom"]
    flags += ["allow-file-access-from-files", "virtual-time-budget=5000"]
    flags += [f"user-data-dir={tmp_path / 'profile'}", "host-resolver-rules=MAP * ~NOTFOUND"]
    flags += ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = [BROWSER, *(f"--{flag}" for flag in flags), (tmp_path / "probe.html").as_uri()]
    page = subprocess.run(command, capture_output=True, timeout=120).stdout.decode()
    shown = json.loads(html.unescape(re.search("<title>(.*)</title>", page)[1]))
    assert shown == [["z bad", []], [ODD_NAME, [1440]], ["a sure", [1440]]]
