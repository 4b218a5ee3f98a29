"""Runs the scenarios inside Slicer. Arguments: a file for the outcomes, and a part of a name."""

import importlib
import json
import sys
import traceback
from pathlib import Path

import slicer

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE), str(HERE.parent)]


def outcome_of(scenario):
    import driver

    raised = []
    sys.excepthook = lambda *error: raised.extend(traceback.format_exception(*error))
    try:
        slicer.mrmlScene.Clear()
        scenario()
        slicer.mrmlScene.Clear()
    except driver.Skipped as reason:
        return f"skipped: {reason}"
    except Exception:
        shown = (driver.widget(f"{name}Label").text for name in ("status", "review", "worklist"))
        return "".join(raised) + traceback.format_exc() + " ".join(shown)
    return "".join(raised) or "passed"


def main(file, wanted=""):
    from DATSegmentLib.panel import packages

    if not packages.are_installed():
        slicer.packaging.pip_install(list(packages.REQUIREMENTS), show_progress=False)
    slicer.util.selectModule("DATSegment")
    outcomes = {}
    for path in sorted(HERE.glob("scenarios_*.py"), reverse=True):
        for name, scenario in vars(importlib.import_module(path.stem)).items():
            if name.startswith("test_") and any(part in name for part in wanted.split(",")):
                outcomes[name] = outcome_of(scenario)
                Path(file).write_text(json.dumps(outcomes, indent=1))
    return int(not all(text.startswith(("passed", "skipped")) for text in outcomes.values()))


slicer.util.exit(main(*sys.argv[1:]))
