"""Times a call, the command and the panel."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
# A small parent, since a child starts out with its parent's peak memory.
MEASURED = (
    "import resource, subprocess, sys, time; started = time.perf_counter(); "
    "subprocess.run(sys.argv[1:], check=True, capture_output=True); "
    "print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def median_seconds(act: Callable[[], object], runs: int) -> float:
    act()  # Warms what stays warm.
    seconds = []
    for _ in range(runs):
        started = time.perf_counter()
        act()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def command(
    model: str, sources: Sequence[Path], out: Path, runs: int, *options: str
) -> tuple[float, float]:
    """Median seconds, and the peak megabytes of the largest process (as Linux counts them)."""
    line = [
        sys.executable,
        "-m",
        "datsegment",
        "segment",
        *map(str, sources),
        "-o",
        str(out),
        *options,
    ]
    line += ["--model", model, "--device", "cpu", "--overwrite"]
    outputs = [
        subprocess.check_output([sys.executable, "-c", MEASURED, *line]) for _ in range(runs)
    ]
    seconds, kibibytes = zip(*(map(float, output.split()) for output in outputs), strict=True)
    return statistics.median(seconds), max(kibibytes) * 1.024 / 1000


def panel_seconds(scans: Sequence[Path], out: Path) -> list[float]:
    """From the click to segments on show, and the longest stall on the way."""
    module = ["--additional-module-paths", str(HERE.parent / "DATSegment")]
    script = ["--python-script", str(HERE / "panel_speed.py"), str(out), *map(str, scans)]
    line = [os.environ["SLICER"], "--no-splash", "--exit-after-startup", *module, *script]
    subprocess.run(line, check=True, capture_output=True)
    return [float(text) for text in out.read_text().split()]
