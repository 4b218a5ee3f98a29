"""A batch's results as cases to review, and the way back to their scans."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from datsegment.batch.inputs import Input, find_inputs
from datsegment.batch.record import Record, review_rank, stored_records
from datsegment.batch.stored import is_approved_as_is
from datsegment.errors import InputError
from datsegment.imaging import tags
from datsegment.imaging.formats import case_name
from datsegment.imaging.reading import read_study
from datsegment.imaging.segment_header import segment_fields
from datsegment.imaging.source import WANTED, Source

ENDING = ".seg.nrrd"
REVIEWED_FOLDER = "reviewed"


class Worklist:
    """A batch stores no path to its scans, since paths name patients: the user gives them."""

    def __init__(self, folder: Path, scans: Path) -> None:
        self.folder, self.scans = folder, scans
        self.cases = cases_in(folder)
        self._inputs: dict[str, dict[str, list[Input]]] = {}

    def file_of(self, case: Record) -> Path:
        return self.folder / str(case["file"])

    def table_of(self, case: Record) -> Path:
        return self.folder / REVIEWED_FOLDER / f"{case['case']}.csv"

    def approval_of(self, case: Record) -> Path:
        """For a case without segments, which has no tag to say so."""
        return self.table_of(case).with_suffix(".approved")

    def is_approved(self, case: Record) -> bool:
        file, table = self.file_of(case), self.table_of(case)
        try:
            states = [own.get(tags.STATE) for own in segment_fields(file)]
            if set(states) != {"approved"}:
                return not states and self.approval_of(case).exists()
            # The worklist writes the table last, so only a later file can have stale tags.
            is_own = table.exists() and file.stat().st_mtime_ns <= table.stat().st_mtime_ns
            return is_own or is_approved_as_is(file)
        except (RuntimeError, InputError):  # Opening the case gives the cause.
            return False

    def read_scan(self, case: Record) -> Source:
        """Only the very scan that was segmented."""
        task = task_of(case)
        named = self._inputs_for(task)
        name = case["case"].removesuffix(f"-{case['scan_id']}")
        for found in named.get(name, ()):
            wanted = replace(WANTED[task], series=found.series or case.get("series"))
            source = read_study(found.paths, wanted)
            if source.scan.fingerprint() == case["scan_id"]:
                return source
        raise InputError(
            "This case's scan is not among those chosen, or has changed; choose the folder or "
            "list that the batch was run on."
        )

    def _inputs_for(self, task: str) -> dict[str, list[Input]]:
        if task not in self._inputs:
            self._inputs[task] = defaultdict(list)
            for found in find_inputs([self.scans], None, self.folder, task):
                # Files that were named one by one have no folders in their names.
                for name in {found.name, case_name(found.path)}:
                    self._inputs[task][name].append(found)
        return self._inputs[task]


def cases_in(folder: Path) -> list[Record]:
    """Least confident first."""
    cases = [record for record in stored_records(folder) if record["file"].endswith(ENDING)]
    if not cases:
        raise InputError(
            "That folder holds no .seg.nrrd results of a batch; choose a batch's output folder, "
            "written in the default format."
        )
    return sorted(cases, key=lambda case: (review_rank(case), case["case"]))


def task_of(case: Record) -> str:
    """Release 0.2 recorded none, and had two: only the one for CT measured attenuation."""
    is_ct = any(name.endswith("_hu") for name in case["measurements"]) or any(
        "organs" in warning for warning in case["warnings"]
    )
    return str(case.get("task", "organs" if is_ct else "cine"))
