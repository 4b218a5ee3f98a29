import json
from argparse import Namespace
from pathlib import Path
from typing import Any

from datsegment.cli.printing import print_report, print_warnings
from datsegment.errors import InputError
from datsegment.imaging.formats import OUTPUT_ENDINGS, image_ending
from datsegment.imaging.reading import read_scan
from datsegment.inference.batch import FAILED, SUMMARY_FILE, Batch, refuse_inputs, segment_to_file
from datsegment.inference.model import find_model
from datsegment.inference.segmenter import Segmenter
from datsegment.progress import ProgressBar

SOME_FAILED = 1
# A name with one of these is meant as a file, and must not silently become a folder.
OTHER_FILE_ENDINGS = (
    ".gz",
    ".dcm",
    ".png",
    ".jpg",
    ".tif",
    ".tiff",
    ".stl",
    ".obj",
    ".hdr",
    ".img",
)


def run(arguments: Namespace) -> int:
    segmenter = Segmenter(find_model(arguments.model), arguments.device)
    output: Path = arguments.output
    if image_ending(output) or output.suffix.lower() in OTHER_FILE_ENDINGS:
        _show(_to_file(segmenter, arguments), output, arguments.json)
        return 0
    if output.is_file():
        raise InputError(f"{output.name} is a file; give a folder, or a name like out.seg.nrrd.")
    ending = arguments.format or "seg.nrrd"
    batch = Batch(segmenter, arguments.inputs, output, ending, arguments.overwrite)
    if len(arguments.inputs) == 1:
        record = batch.segment(arguments.inputs[0])
        batch.write_summary()
        _show(record, output / record["file"], arguments.json)
        return 0
    return _many(batch, arguments)


def _to_file(segmenter: Segmenter, arguments: Namespace) -> dict[str, Any]:
    output, ending = arguments.output, image_ending(arguments.output)
    if len(arguments.inputs) > 1:
        raise InputError(f"{output.name} can hold only one result; give a folder for several.")
    if ending not in OUTPUT_ENDINGS:
        endings = ", ".join(OUTPUT_ENDINGS)
        raise InputError(f"Labels cannot be written as {output.name}; end it in one of {endings}.")
    if arguments.format not in (None, ending):
        raise InputError(f"--format {arguments.format} contradicts {output.name}; leave it out.")
    refuse_inputs(output, {arguments.inputs[0].resolve()})
    if output.exists() and not arguments.overwrite:
        raise InputError(
            f"{output.name} exists and may hold edits; choose another name or add --overwrite."
        )
    return segment_to_file(segmenter, read_scan(arguments.inputs[0]), output)


def _many(batch: Batch, arguments: Namespace) -> int:
    records: list[dict[str, Any]] = []
    try:
        with ProgressBar("Segmenting") as bar:
            for path in arguments.inputs:
                records.append(batch.segment_or_record_failure(path))
                bar.show(len(records) / len(arguments.inputs))
    finally:
        batch.write_summary()
    warnings = [f"{record['case']}: {text}" for record in records for text in record["warnings"]]
    failed = sum(record["status"] == FAILED for record in records)
    if arguments.json:
        print(
            json.dumps({"warnings": warnings, "segments": [], "measurements": {}, "cases": records})
        )
    else:
        print_warnings(warnings)
        summary = arguments.output / SUMMARY_FILE
        print(f"{len(records) - failed} of {len(records)} cases have a result; see {summary}")
    return SOME_FAILED if failed else 0


def _show(report: dict[str, Any], path: Path, as_json: bool) -> None:
    if as_json:
        print(json.dumps(report))
    else:
        print_report(report)
        print(f"The result is in {path}")
