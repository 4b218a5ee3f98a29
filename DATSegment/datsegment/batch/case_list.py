"""A list of cases, as a spreadsheet saves it."""

import csv
import io
import os
import re
from pathlib import Path

from datsegment.errors import InputError
from datsegment.imaging.formats import image_ending

MOST_BYTES = 20_000_000
DELIMITERS = ",;\t"
PATH_HEADINGS = ("input", "path", "image", "scan", "file", "folder", "dicom")
Row = list[str]


def read_case_list(path: Path) -> list[tuple[Path, str | None]]:
    """Each case's path and series. Relative paths count from the list's own folder."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path.name} is over {MOST_BYTES // 10**6} MB; split the list.")
    try:
        text = path.read_text(encoding="utf-8-sig")
        tables = [_rows(text, delimiter) for delimiter in DELIMITERS]
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path.name} is no readable list; save it as CSV UTF-8.") from error

    def located(cell: str) -> Path:
        return path.parent / os.path.expanduser(cell.replace("\\", "/"))  # noqa: PTH111

    def exists(cell: str) -> bool:
        return bool(cell) and os.path.exists(located(cell))  # noqa: PTH110

    # The right delimiter is the one that leaves paths.
    rows = max(tables, key=lambda rows: sum(exists(cell) for row in rows for cell in row))
    columns = sorted({index for row in rows for index, cell in enumerate(row) if exists(cell)})
    if not columns:
        raise InputError(
            f"No cell of {path.name} names a file or folder that exists; give whole paths, or "
            "paths from the list's own folder."
        )
    first = next(n for n, row in enumerate(rows) if any(exists(cell) for cell in row))
    top = next((n for n in range(first)[::-1] if _is_heading(rows[n], columns)), -1)
    headings = [cell.lower() for cell in rows[top]] if top >= 0 else []
    column = _path_column(columns, headings, path)
    series = headings.index("series") if "series" in headings else None
    return [
        (located(_cell(row, column)), _series(_cell(row, series)))
        for row in rows[top + 1 :]
        if _cell(row, column)
    ]


def _rows(text: str, delimiter: str) -> list[Row]:
    table = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = ([cell.strip() for cell in row] for row in table)
    return [row for row in rows if any(row) and not row[0].lower().startswith("sep=")]


def _is_heading(row: Row, columns: list[int]) -> bool:
    cells = (_cell(row, column).lower() for column in columns)
    return any(
        any(word in cell for word in PATH_HEADINGS)
        and not (re.search(r"[/\\\d]", cell) or image_ending(Path(cell)))
        for cell in cells
    )


def _path_column(columns: list[int], headings: Row, path: Path) -> int:
    named = [column for column in columns if _cell(headings, column) in PATH_HEADINGS]
    if len(named or columns) > 1:
        raise InputError(
            f"Columns {' and '.join(str(c + 1) for c in named or columns)} of {path.name} hold "
            "paths; head only the scans' column 'path'."
        )
    return (named or columns)[0]


def _series(cell: str) -> str | None:
    """A column of numbers with gaps is often saved as 4.0."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell) or None


def _cell(row: Row, column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""
