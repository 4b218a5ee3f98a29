"""The output folder: which result is whose, and what may be replaced."""

import json
import os
import shutil
from collections import defaultdict
from pathlib import Path

from datsegment.batch.case import OVERVIEW_FILE, PARTS_FOLDER, Engine, Task, failure
from datsegment.batch.inputs import Input
from datsegment.batch.record import FAILED, KEPT, RECORDS_FOLDER, Record, stored_records
from datsegment.files import written_whole

OVERVIEWS_FOLDER, SURFACES_FOLDER = "overviews", "surfaces"
NOTHING_KNOWN: Record = {"warnings": [], "segments": [], "measurements": {}}


class OutputFolder:
    """Workers write to scratch folders; only this names results and moves them into place.

    Each result has a record, which ties its name to the scan it came from.
    """

    def __init__(self, path: Path, ending: str, overwrite: bool, inputs: list[Input]) -> None:
        self.path, self.ending, self.overwrite = path, ending, overwrite
        self.inputs = {path.resolve() for case in inputs for path in case.paths}
        self.hidden = path / RECORDS_FOLDER
        # By folded name, since Windows and macOS take A and a for one file.
        self.records = {r["file"].casefold(): r for r in stored_records(path)}
        self.by_stamp = {r.get("stamp"): r for r in self.records.values() if self._is_own(r)}
        self.done_scans = defaultdict(set)
        for record in filter(self._is_own, self.records.values()):
            plain_name = record["case"].removesuffix(f"-{record['scan_id']}")
            self.done_scans[plain_name.casefold()].add(record["scan_id"])
        self.written: set[str] = set()
        self.failures: list[Record] = []

    def settled(self, case: Input, stamp: str, number: int) -> Record | None:
        """The record of a case that needs no reading."""
        name = self._file(case.name)
        if (self.path / name).resolve() in self.inputs:
            cause = f"The result would replace the input {name}; choose another folder."
            return self.commit(case, stamp, None, failure(cause) | {"input": number})
        if self.overwrite:
            return None
        if stamp in self.by_stamp:
            return self._kept(self.by_stamp[stamp])
        if (self.path / name).exists() and "scan_id" not in self.records.get(name.casefold(), {}):
            unknown = {"case": case.name, "file": name, "status": KEPT} | NOTHING_KNOWN
            return self._kept(self.records.setdefault(name.casefold(), unknown))
        return None

    def task(self, engine: Engine, case: Input, stamp: str) -> Task:
        scratch = self.hidden.resolve() / f"{stamp}-{os.urandom(4).hex()}.scratch"
        done = frozenset(() if self.overwrite else self.done_scans[case.name.casefold()])
        sources = tuple(path.absolute() for path in case.paths)
        return Task(engine, sources, case.series, scratch / self._file("result"), True, done)

    def commit(self, case: Input, stamp: str, task: Task | None, record: Record) -> Record:
        if record["status"] == FAILED or task is None:
            self.failures.append({"case": case.name, "file": ""} | record)
            return self.failures[-1]
        name = self._free_name(case.name, record["scan_id"])
        file = self._file(name)
        record = {"case": name, "file": file} | NOTHING_KNOWN | record | {"stamp": stamp}
        record["series"] = case.series
        if (self.path / file).exists() and not self.overwrite:
            return self._kept(
                self.records.setdefault(file.casefold(), record | NOTHING_KNOWN | {"status": KEPT})
            )
        # The result moves last: a record without its result counts for nothing.
        with written_whole(self.hidden / f"{file}.record") as scratch:
            scratch.write_text(json.dumps(record))
        _move(task.target.with_name(OVERVIEW_FILE), self.path / overview_of(record))
        for part in task.target.with_name(PARTS_FOLDER).glob("*"):
            target = self.path / SURFACES_FOLDER / name / part.name
            if self.overwrite or not target.exists():
                _move(part, target)
        _move(task.target, self.path / file)
        shutil.rmtree(task.target.parent, ignore_errors=True)
        self.records[file.casefold()] = record
        self.written.add(file.casefold())
        return record

    def sweep(self, stamps: set[str]) -> None:
        """Removes what these cases left half done, in this run or a killed one."""
        for scratch in self.hidden.glob("*.scratch"):
            if scratch.name.partition("-")[0] in stamps:
                shutil.rmtree(scratch, ignore_errors=True)

    def _free_name(self, name: str, scan_id: str) -> str:
        """A name that another scan's result holds gets a suffix, so that none is mistaken."""
        key, suffixed = self._file(name).casefold(), f"{name}-{scan_id}"
        holder = self.records.get(key, {}).get("scan_id", scan_id)
        is_taken = holder != scan_id and (key in self.written or not self.overwrite)
        return suffixed if is_taken or self._file(suffixed).casefold() in self.records else name

    def _kept(self, record: Record) -> Record:
        notice = f"{record['file']} exists and was kept; add --overwrite to replace it."
        return dict(record, status=KEPT, warnings=[*record["warnings"], notice])

    def _is_own(self, record: Record) -> bool:
        return bool(record["file"] == self._file(record["case"]))

    def _file(self, name: str) -> str:
        return f"{name}.{self.ending}"


def overview_of(record: Record) -> str:
    return f"{OVERVIEWS_FOLDER}/{record['case']}.png"


def _move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)
