"""Prints the peak memory as a batch of 1,000 small synthetic hearts goes on."""

import resource
import tempfile
from pathlib import Path

import datsegment
from datsegment.imaging.phantom import beating_heart
from datsegment.imaging.writing import write_scan

CASES, REPORTED = 1000, (50, 200, 500, 1000)


def report(share: float) -> None:
    if (done := round(share * CASES)) in REPORTED:
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1.024 / 1000
        print(f"{done} cases: {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    heart = beating_heart(1)[0]
    with tempfile.TemporaryDirectory() as folder:
        cases = [Path(folder, f"{number}.nii") for number in range(CASES)]
        write_scan(heart.with_voxels(heart.voxels[:, 3:5]), cases[0])
        for case in cases[1:]:
            case.symlink_to(cases[0])
        datsegment.segment(cases, Path(folder, "out"), "cardiac", on_progress=report)
