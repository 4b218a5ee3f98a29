"""Starts the Slicer that the variable SLICER names, once, for all of scenarios.py."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from samples import ACDC_SCAN, CT_SCAN, DATA, ROOT

SCRIPT = Path(__file__).with_name("scenarios.py")

pytestmark = pytest.mark.skipif(
    not os.environ.get("SLICER"), reason="set SLICER to a 3D Slicer executable"
)


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slicer")
    # Another version of the engine, as pip would leave it, early on Slicer's path.
    (folder / "path" / "datsegment").mkdir(parents=True)
    (folder / "path" / "datsegment" / "__init__.py").touch()
    environment = os.environ | {
        "DATSEGMENT_TEST_OUTCOMES": str(folder / "outcomes.json"),
        "DATSEGMENT_TEST_SCAN": str(DATA / ACDC_SCAN),
        "DATSEGMENT_TEST_CT": str(DATA / CT_SCAN),
        "PYTHONPATH": str(folder / "path"),
        "TMPDIR": str(folder),
    }
    options = ["--no-splash", "--exit-after-startup", "--python-script", SCRIPT]
    module = ["--additional-module-paths", ROOT / "DATSegment", ROOT / "DATSegment/DATSegmentBatch"]
    subprocess.run(
        [os.environ["SLICER"], *options, *module], env=environment, timeout=600, check=True
    )
    return json.loads((folder / "outcomes.json").read_text())


@pytest.mark.parametrize("name", re.findall(r"^def (test_\w+)", SCRIPT.read_text(), re.MULTILINE))
def test_in_slicer(outcomes, name):
    if outcomes[name].startswith("skipped"):
        pytest.skip(outcomes[name])
    assert outcomes[name] == "passed", outcomes[name]
