"""A batch's approved cases, as a training set."""

from pathlib import Path

from datsegment.batch.stored import is_approved_as_is, read_outlines
from datsegment.batch.worklist import Worklist, task_of
from datsegment.review.training_set import add_case


def add_approved_cases(worklist: Worklist, folder: Path) -> int:
    listed = filter(worklist.is_approved, worklist.cases)
    # The list trusts the files' times, which copying a folder resets.
    approved = [case for case in listed if is_approved_as_is(worklist.file_of(case))]
    for case in approved:
        scan, task = worklist.read_scan(case).scan, task_of(case)
        frames = read_outlines(worklist.file_of(case), scan, task == "cine" and scan.is_cine)
        add_case(folder, task, scan, frames)
    return len(approved)
