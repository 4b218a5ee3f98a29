"""CSV files in which no cell runs as a formula."""

import csv
import re
from pathlib import Path
from typing import Any

from datsegment.files import written_whole
from datsegment.inference.result import Findings

# A spreadsheet may split a cell at any of the separators, and runs what starts like this.
FORMULA = re.compile(r"(^|[;\t\r\n])(?=\s*[=+\-@])")


def write_table(path: Path, rows: list[dict[str, Any]]) -> None:
    rows = [{_as_text(key): _as_text(cell) for key, cell in row.items()} for row in rows]
    columns = list(dict.fromkeys(column for row in rows for column in row))
    with (
        written_whole(path) as scratch,
        scratch.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file,
    ):
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(rows)


def write_measurements(path: Path, findings: Findings) -> None:
    rows: list[dict[str, Any]] = [
        {
            "measurement": f"{segment.label.key}_ml",
            "value": round(segment.volume_ml, 2),
            "state": segment.state,
            "side": segment.label.side,
            "cut_by_edge": segment.cut_by_edge,
        }
        for segment in findings.segments
    ]
    measured = findings.report()["measurements"]
    write_table(path, rows + [{"measurement": name, "value": v} for name, v in measured.items()])


def _as_text(cell: Any) -> Any:
    return FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell
