"""The table of a folder's results, as CSV and JSON."""

import json
from pathlib import Path

from datsegment.batch.record import Record, lowest_confidence
from datsegment.exports.tables import write_table
from datsegment.files import written_whole
from datsegment.imaging.labels import key_of

SUMMARY_FILE, JSON_FILE = "summary.csv", "summary.json"
PRIVATE_FIELDS = ("stamp", "series", "task", "phases", "frame")


def write_summary(folder: Path, records: list[Record]) -> None:
    write_table(folder / SUMMARY_FILE, [_row(record) for record in records])
    with written_whole(folder / JSON_FILE) as scratch:
        scratch.write_text(json.dumps({"cases": [public(record) for record in records]}, indent=1))


def public(record: Record) -> Record:
    return {key: value for key, value in record.items() if key not in PRIVATE_FIELDS}


def _row(record: Record) -> Record:
    row = {key: record[key] for key in ("case", "status", "file")}
    row["confidence"] = lowest_confidence(record)
    row["warnings"] = " ".join(record["warnings"])
    row["input"] = record.get("input")
    cut = (segment["name"] for segment in record["segments"] if segment.get("cut_by_edge"))
    row["cut_by_edge"] = ", ".join(cut)
    for segment in record["segments"]:
        row[f"{key_of(segment['name'])}_ml"] = segment["volume_ml"]
        if segment.get("side"):
            row[f"{key_of(segment['name'])}_side"] = segment["side"]
    return row | dict(record["measurements"])
