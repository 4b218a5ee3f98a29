"""The table of a folder's results, as CSV and JSON."""

import csv
import json
import re
from pathlib import Path
from typing import Any

from datsegment.batch.case import Record
from datsegment.files import written_whole
from datsegment.imaging.labels import key_of

SUMMARY_FILE, JSON_FILE = "summary.csv", "summary.json"
PRIVATE_FIELDS = ("stamp",)
# A spreadsheet may split a cell at any of the separators, and runs what starts like this.
FORMULA = re.compile(r"(^|[;\t\r\n])(?=\s*[=+\-@])")


def write_summary(folder: Path, records: list[Record]) -> None:
    rows = [_row(record) for record in records]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    with (
        written_whole(folder / SUMMARY_FILE) as scratch,
        scratch.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file,
    ):
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows)
    with written_whole(folder / JSON_FILE) as scratch:
        scratch.write_text(json.dumps({"cases": [public(record) for record in records]}, indent=1))


def public(record: Record) -> Record:
    return {key: value for key, value in record.items() if key not in PRIVATE_FIELDS}


def lowest_confidence(record: Record) -> float | None:
    return min((segment["confidence"] for segment in record["segments"]), default=None)


def _row(record: Record) -> Record:
    row = {key: record[key] for key in ("case", "status", "file")}
    row["confidence"] = lowest_confidence(record)
    row["warnings"] = " ".join(record["warnings"])
    row["input"] = record.get("input")
    cut = (segment["name"] for segment in record["segments"] if segment.get("cut_by_edge"))
    row["cut_by_edge"] = ", ".join(cut)
    for segment in record["segments"]:
        row[f"{key_of(segment['name'])}_ml"] = segment["volume_ml"]
    return {_as_text(key): _as_text(cell) for key, cell in (row | record["measurements"]).items()}


def _as_text(cell: Any) -> Any:
    return FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell
