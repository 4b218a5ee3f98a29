import os
import subprocess

import pytest

from samples import ROOT

INSTALL = """
import slicer.packaging
from DATSegmentLib.panel import packages

if not packages.are_installed():
    slicer.packaging.pip_install(list(packages.REQUIREMENTS), show_progress=False)
"""


@pytest.fixture(scope="session")
def worker_packages(tmp_path_factory):
    (script := tmp_path_factory.mktemp("install") / "install.py").write_text(INSTALL)
    options = ["--no-main-window", "--no-splash", "--exit-after-startup"]
    module = ["--additional-module-paths", ROOT / "DATSegment", "--python-script", script]
    subprocess.run([os.environ["SLICER"], *options, *module], check=True, timeout=600)
