#!/usr/bin/env python-real
"""Slicer's scripted CLI module: `datsegment segment`, with the flags of the XML beside it."""

import argparse
import sys
from pathlib import Path

# A checkout keeps the engine one folder up; a package keeps it beside cli-modules/.
HOMES = [
    folder
    for parent in Path(__file__).resolve().parents[1:3]
    for folder in (parent, parent / "qt-scripted-modules")
    if (folder / "datsegment" / "__init__.py").is_file()
]


def chosen(value: str) -> str:
    """A folder button that was never clicked gives a dot."""
    return "" if value == "." else value


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    for flag in ("--model", "--modelFolder", "--inputFolder", "--inputFile", "--outputFolder"):
        parser.add_argument(flag, type=chosen)
    known, options = parser.parse_known_args()
    sys.path[:0] = map(str, HOMES[:1])
    from datsegment.cli.main import main as datsegment

    inputs = [path for path in (known.inputFolder, known.inputFile) if path]
    if not (inputs and known.outputFolder):
        print("Choose an input folder or file, and an output folder.", file=sys.stderr)
        return 2
    print("<filter-start><filter-name>Segmenting</filter-name></filter-start>", flush=True)
    options += [f"--model={known.modelFolder or known.model or 'abdomen'}", "--slicer-progress"]
    status = datsegment(["segment", f"--output={known.outputFolder}", *options, "--", *inputs])
    print("<filter-end><filter-name>Segmenting</filter-name></filter-end>", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
