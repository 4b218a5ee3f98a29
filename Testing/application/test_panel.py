"""Starts the Slicer that the variable SLICER names, once, for all the scenarios."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from samples import ROOT

SCRIPT = Path(__file__).with_name("run_scenarios.py")
SCENARIOS = "".join(path.read_text("utf-8") for path in SCRIPT.parent.glob("scenarios_*.py"))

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
        "PYTHONPATH": str(folder / "path"),
        "TMPDIR": str(folder),
    }
    options = ["--no-splash", "--disable-settings", "--exit-after-startup"]
    module = ["--additional-module-paths", ROOT / "DATSegment", ROOT / "DATSegment/DATSegmentBatch"]
    subprocess.run(
        [
            os.environ["SLICER"],
            *options,
            *module,
            "--python-script",
            SCRIPT,
            folder / "outcomes.json",
        ],
        env=environment,
        timeout=900,
    )
    return json.loads((folder / "outcomes.json").read_text())


@pytest.mark.parametrize("name", re.findall(r"^def (test_\w+)", SCENARIOS, re.MULTILINE))
def test_in_slicer(outcomes, name):
    if outcomes[name].startswith("skipped"):
        pytest.skip(outcomes[name])
    assert outcomes[name] == "passed", outcomes[name]
