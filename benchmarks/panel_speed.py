"""Run inside Slicer by speed.py, with a scan and the file for the median seconds."""

import statistics
import sys
import time
from pathlib import Path

import slicer

slicer.util.loadVolume(sys.argv[1])
slicer.util.selectModule("DATSegment")
button = slicer.util.findChild(slicer.modules.datsegment.widgetRepresentation(), "segmentButton")
seconds = []
for _ in range(4):
    started = time.perf_counter()
    button.click()
    while not button.enabled:
        slicer.app.processEvents()
        time.sleep(0.005)
    slicer.util.forceRenderAllViews()
    seconds.append(time.perf_counter() - started)
Path(sys.argv[2]).write_text(str(statistics.median(seconds[1:])))
