"""Files in, files out: one case, or a folder of results with its summary."""

import csv
import json
import traceback
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from datsegment.errors import UNEXPECTED, InputError, explain
from datsegment.files import written_whole
from datsegment.imaging.formats import case_name
from datsegment.imaging.reading import read_scan
from datsegment.imaging.scan import Scan
from datsegment.imaging.writing import write_labels
from datsegment.inference.segmenter import Segmenter

SUMMARY_FILE, RECORDS_FOLDER = "summary.csv", ".datsegment"
DONE, DOUBTFUL, KEPT, FAILED = "done", "doubtful", "kept", "failed"
Record = dict[str, Any]
NOTHING_KNOWN: Record = {"warnings": [], "segments": [], "measurements": {}}


def segment_to_file(segmenter: Segmenter, scan: Scan, target: Path) -> Record:
    result = segmenter.segment(scan)
    write_labels(result.labels, [segment.label for segment in result.findings.segments], target)
    return result.findings.report()


def refuse_inputs(target: Path, resolved_inputs: set[Path]) -> None:
    if target.resolve() in resolved_inputs:
        raise InputError(f"The result would replace the input {target.name}; choose another name.")


class Batch:
    """Each result has a record beside it, which ties its name to the scan it came from."""

    def __init__(
        self, segmenter: Segmenter, inputs: list[Path], folder: Path, ending: str, overwrite: bool
    ) -> None:
        self.segmenter, self.folder = segmenter, folder
        self.ending, self.overwrite = ending, overwrite
        self.inputs = {path.resolve() for path in inputs}
        files = (folder / RECORDS_FOLDER).glob("*.record")
        stored = (json.loads(path.read_bytes()) for path in files if not path.match(".partial-*"))
        # By folded name, since Windows and macOS take A and a for one file.
        self.records = {r["file"].casefold(): r for r in stored if (folder / r["file"]).exists()}
        self.seen: set[str] = set()
        self.failures: list[Record] = []

    def segment(self, source: Path) -> Record:
        scan = read_scan(source)
        record = self._new_record(case_name(source), _fingerprint(scan))
        target, key = self.folder / record["file"], record["file"].casefold()
        refuse_inputs(target, self.inputs)
        if target.exists() and not self.overwrite:
            earlier = self.records.setdefault(key, record | {"status": KEPT})
            notice = f"{target.name} exists and was kept; add --overwrite to replace it."
            return dict(earlier, status=KEPT, warnings=[*earlier["warnings"], notice])
        record |= segment_to_file(self.segmenter, scan, target)
        record["status"] = DOUBTFUL if record["warnings"] else DONE
        self.records[key] = record
        self.seen.add(key)
        with written_whole(self.folder / RECORDS_FOLDER / f"{target.name}.record") as scratch:
            scratch.write_text(json.dumps(record))
        return record

    def segment_or_record_failure(self, source: Path) -> Record:
        try:
            return self.segment(source)
        except Exception as error:
            cause = explain(error)
            if cause is None:
                traceback.print_exc()
            failure = {"case": case_name(source), "file": "", "status": FAILED}
            self.failures.append(failure | NOTHING_KNOWN | {"warnings": [cause or UNEXPECTED]})
            return self.failures[-1]

    def write_summary(self) -> None:
        records = sorted([*self.records.values(), *self.failures], key=lambda r: r["case"].lower())
        rows = [_row(record) for record in records]
        columns = list(dict.fromkeys(column for row in rows for column in row))
        with (
            written_whole(self.folder / SUMMARY_FILE) as scratch,
            scratch.open("w", newline="", encoding="utf-8") as file,
        ):
            writer = csv.DictWriter(file, columns)
            writer.writeheader()
            writer.writerows(rows)

    def _new_record(self, name: str, scan_id: str) -> Record:
        """A name that another scan's result holds gets a suffix, so that none is mistaken."""
        key = f"{name}.{self.ending}".casefold()
        held_by_another = key in self.records and self.records[key]["scan_id"] != scan_id
        if held_by_another and (key in self.seen or not self.overwrite):
            name = f"{name}-{scan_id}"
        return {"case": name, "file": f"{name}.{self.ending}", "scan_id": scan_id} | NOTHING_KNOWN


def _fingerprint(scan: Scan) -> str:
    grid = np.array([*scan.grid.origin, *scan.grid.axes.ravel()], np.float32)
    return f"{zlib.crc32(np.ascontiguousarray(scan.voxels).data, zlib.crc32(grid.data)):08x}"


def _row(record: Record) -> Record:
    row = {key: record[key] for key in ("case", "status", "file")}
    row["confidence"] = min((segment["confidence"] for segment in record["segments"]), default="")
    row["warnings"] = " ".join(record["warnings"])
    for segment in record["segments"]:
        row[f"{segment['name'].lower().replace(' ', '_')}_ml"] = segment["volume_ml"]
    return {_as_text(key): _as_text(cell) for key, cell in (row | record["measurements"]).items()}


def _as_text(cell: Any) -> Any:
    """A spreadsheet runs a cell that starts with one of these as a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
