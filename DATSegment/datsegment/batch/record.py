"""What a batch keeps of each case."""

import json
from pathlib import Path
from typing import Any

Record = dict[str, Any]
DONE, DOUBTFUL, KEPT, FAILED = "done", "doubtful", "kept", "failed"
RECORDS_FOLDER = ".datsegment"


def stored_records(folder: Path) -> list[Record]:
    """Those whose result is still there."""
    files = (f for f in (folder / RECORDS_FOLDER).glob("*.record") if not f.match(".partial-*"))
    stored = (json.loads(file.read_bytes()) for file in files)
    return [record for record in stored if (folder / record["file"]).exists()]


def lowest_confidence(record: Record) -> float | None:
    return min((segment["confidence"] for segment in record["segments"]), default=None)


def review_rank(record: Record) -> float:
    """Failures and empty results lead; of a kept file nothing is known, so it goes last."""
    confidence = lowest_confidence(record)
    return confidence if confidence is not None else 2 if record["status"] == KEPT else -1
