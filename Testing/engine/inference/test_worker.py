import json
import subprocess
import sys

import numpy as np

from datsegment.inference.jobs import LABELS_FILE, SCAN_FILE, SCORES_FILE, Job, Reply, to_line
from datsegment.inference.score_map import unpacked
from datsegment.settings import parse
from samples import ROOT


def test_the_worker_outlives_a_bad_job_and_leaves_no_scan(segmenter, heart, tmp_path):
    jobs = []
    for name, voxels in (("blank", heart.voxels * 0), ("heart", heart.voxels)):
        (tmp_path / name).mkdir()
        jobs.append(Job("cardiac", "cpu", heart.grid, str(tmp_path / name)))
        jobs[-1].put(SCAN_FILE, voxels)
    output = subprocess.check_output(
        [sys.executable, "-c", "from datsegment.inference.worker import main; main()"],
        input="".join(map(to_line, jobs)).encode(),
        cwd=ROOT / "DATSegment",
    )
    refusal, progress, done = (parse(Reply, json.loads(line), "") for line in output.splitlines())
    expected = segmenter.segment(heart)
    assert "blank" in refusal.error
    assert 0 < progress.progress < 1
    assert done.findings == expected.findings
    assert unpacked(jobs[1].take(SCORES_FILE).tobytes().decode()).label_values == (1, 2, 3)
    assert np.array_equal(jobs[1].take(LABELS_FILE), expected.labels.voxels)
    assert not list(tmp_path.glob("*/*"))
