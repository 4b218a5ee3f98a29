"""Run inside Slicer by speed.py, with the file for the seconds, and a scan or two phases."""

import statistics
import sys
import time
from pathlib import Path

import slicer

slicer.util.selectModule("DATSegment")
panel = slicer.modules.datsegment.widgetRepresentation().self().panel


def longest_stall() -> float:
    longest = 0.0
    while not panel.controls.segment.enabled:
        started = time.perf_counter()
        slicer.app.processEvents()
        longest = max(longest, time.perf_counter() - started)
    return longest


volumes = []
for path in sys.argv[2:]:
    panel.open(Path(path))
    longest_stall()
    volumes.append(panel.controls.input.currentNode())
panel.controls.pre.setCurrentNode(volumes[0] if len(volumes) > 1 else None)
seconds, stalls = [], []
for _ in range(3):
    started = time.perf_counter()
    panel.controls.segment.click()
    stalls.append(longest_stall())
    slicer.util.forceRenderAllViews()
    seconds.append(time.perf_counter() - started)
    slicer.util.delayDisplay("", 700)  # The views settle, as between a person's clicks.
    assert panel.session.snapshot, panel.controls.status.label.text
Path(sys.argv[1]).write_text(f"{statistics.fmean(seconds[1:])} {max(stalls[1:])}")
