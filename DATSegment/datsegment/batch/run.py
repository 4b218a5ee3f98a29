"""Segments files: the one entry for the command, the Slicer CLI module and Python."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from datsegment.batch import executors
from datsegment.batch.case import Engine, Task, segment_case
from datsegment.batch.folder import OutputFolder
from datsegment.batch.inputs import Input, find_inputs, is_list
from datsegment.batch.page import write_page
from datsegment.batch.record import FAILED, Record
from datsegment.batch.summary import public, write_summary
from datsegment.errors import InputError
from datsegment.exports.result_file import check_installed
from datsegment.imaging.formats import OUTPUT_ENDINGS, image_ending, output_ending
from datsegment.imaging.region import parse_region
from datsegment.imaging.source import WANTED
from datsegment.inference.catalog import bundled_folders

Place = str | os.PathLike[str]
# A name with one of these is meant as a file, and must not silently become a folder.
OTHER_FILE_ENDINGS = (".gz", ".png", ".jpg", ".tif", ".tiff", ".hdr", ".img", ".csv", ".json")


def segment(
    inputs: Place | Iterable[Place],
    output: Place,
    model: Place,
    *,
    format: str | None = None,
    series: str | int | None = None,
    pre: Place | None = None,
    roi: Place | Sequence[float | str] | None = None,
    device: str = "auto",
    overwrite: bool = False,
    workers: int = 1,
    scheduler: str | None = None,
    on_progress: Callable[[float], None] = lambda _: None,
) -> Record:
    """As `datsegment segment`: gives what `--json` prints, and raises `InputError` for exit 2."""
    named = [Path(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    output, series = Path(output), None if series is None else str(series)
    is_file = _names_a_file(output)
    ending = _ending(output, format) if is_file else format or "seg.nrrd"
    _check_options(named, ending, workers, scheduler)
    if str(model) not in bundled_folders() and Path(model).is_dir():
        model = Path(model).absolute()  # Other machines have other working folders.
    region = (
        None if roi is None else parse_region(Path(roi) if isinstance(roi, os.PathLike) else roi)
    )
    engine = Engine(str(model), device, os.urandom(8).hex(), region)
    # A bad model or device is one error, not one for each case. A cluster has its own devices.
    task = (replace(engine, device="cpu") if scheduler else engine).segmenter().card.task
    cases = find_inputs(named, series, output, task)
    if pre is not None or region:
        cases = _one_study(cases, pre, task)
    if is_file:
        return _to_file(engine, cases, output, overwrite)
    if output.is_file():
        raise InputError(f"{output.name} is a file; give a folder, or a name like out.seg.nrrd.")
    folder = OutputFolder(output, ending, overwrite, cases)
    if any(is_list(path) and _is_summary(path, output) for path in named):
        raise InputError("The summary would replace the list of cases; rename or move the list.")
    is_single = len(cases) == 1 and {*named} <= {cases[0].path, *cases[0].paths}

    def execute(tasks: list[Task]) -> executors.Records:
        if scheduler:
            return executors.on_cluster(tasks, scheduler)
        if workers > 1:
            return executors.in_processes(tasks, workers)
        return executors.in_this_process(tasks)

    records = _to_folder(engine, cases, folder, execute, is_single, on_progress)
    if is_single:
        return records[0]
    warnings = [f"{record['case']}: {text}" for record in records for text in record["warnings"]]
    return {"warnings": warnings, "segments": [], "measurements": {}, "cases": records}


def _one_study(cases: list[Input], pre: Place | None, task: str) -> list[Input]:
    if WANTED[task].frames != "phases":
        raise InputError("--pre and --roi are for a breast model; leave them out.")
    if len(cases) > 1:
        raise InputError(
            "--pre and --roi are for one study; give one input, or name each study's files "
            "<case>_pre and <case>_post1."
        )
    (case,) = cases
    if pre is None or Path(pre) in case.phases:
        return cases
    return [replace(case, phases=(Path(pre), *case.paths))]


def _names_a_file(output: Path) -> bool:
    is_known = bool(image_ending(output) or output_ending(output))
    return is_known or output.suffix.lower() in OTHER_FILE_ENDINGS


def _ending(output: Path, format: str | None) -> str:
    ending = output_ending(output)
    if ending is None:
        endings = ", ".join(OUTPUT_ENDINGS)
        raise InputError(f"Labels cannot be written as {output.name}; end it in one of {endings}.")
    if format not in (None, ending):
        raise InputError(f"--format {format} contradicts {output.name}; leave it out.")
    return ending


def _check_options(named: list[Path], ending: str, workers: int, scheduler: str | None) -> None:
    if not named:
        raise InputError("There is no input; give a scan, a folder or a list of cases.")
    if ending not in OUTPUT_ENDINGS:
        raise InputError(f"There is no format '{ending}'; give {', '.join(OUTPUT_ENDINGS)}.")
    if workers < 1 or (workers > 1 and scheduler):
        raise InputError("Give --workers, from 1 up, or --scheduler, but not both.")
    check_installed(ending)


def _is_summary(path: Path, output: Path) -> bool:
    return path.name.lower() == "summary.csv" and path.parent.resolve() == output.resolve()


def _to_file(engine: Engine, cases: list[Input], output: Path, overwrite: bool) -> Record:
    if len(cases) > 1:
        raise InputError(f"{output.name} can hold only one result; give a folder for several.")
    (case,) = cases
    target, sources = output.resolve(), [path.resolve() for path in case.paths]
    among_images = target.suffix.lower() == ".dcm" and any(map(target.is_relative_to, sources))
    if target.exists() and (target in sources or among_images):
        raise InputError(f"The result would replace the input {output.name}; choose another name.")
    if output.exists() and not overwrite:
        raise InputError(
            f"{output.name} exists and may hold edits; choose another name or add --overwrite."
        )
    record = segment_case(Task(engine, case.paths, case.series, output))
    return {key: record[key] for key in ("warnings", "segments", "measurements")}


def _to_folder(
    engine: Engine,
    cases: list[Input],
    folder: OutputFolder,
    execute: Callable[[list[Task]], executors.Records],
    is_single: bool,
    on_progress: Callable[[float], None],
) -> list[Record]:
    stamps = [case.stamp() for case in cases]
    records = {
        n: r for n, case in enumerate(cases) if (r := folder.settled(case, stamps[n], n + 1))
    }
    tasks = {n: folder.task(engine, c, stamps[n]) for n, c in enumerate(cases) if n not in records}
    try:
        with closing(execute(list(tasks.values()))) as outcomes:
            for done, (n, outcome) in enumerate(zip(tasks, outcomes, strict=True), 1):
                records[n] = folder.commit(
                    cases[n], stamps[n], tasks[n], outcome | {"input": n + 1}
                )
                on_progress(done / len(tasks))
        if is_single and records[0]["status"] == FAILED:
            raise InputError(folder.failures.pop()["warnings"][0])
    finally:
        folder.sweep(set(stamps))
        if any(record["status"] != FAILED for record in records.values()) or folder.failures:
            listed = [*folder.records.values(), *folder.failures]
            listed.sort(key=lambda record: record["case"].lower())
            write_summary(folder.path, listed)
            write_page(folder.path, listed)
    return [public(records[n]) for n in sorted(records)]
