"""From what the user names, such as a folder of cases or a list, to the cases."""

import glob
import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

from datsegment.batch.case_list import read_case_list
from datsegment.batch.record import RECORDS_FOLDER
from datsegment.imaging.formats import case_name, image_ending
from datsegment.imaging.phase_files import studies_among
from datsegment.imaging.source import WANTED

LONGEST_NAME = 150  # File systems allow 255 bytes.
LIST_ENDINGS = (".csv", ".tsv", ".txt")


@dataclass(frozen=True)
class Input:
    path: Path
    name: str
    series: str | None
    phases: tuple[Path, ...] = ()  # Of a DCE study in separate files: all, `path` too, in order.

    @property
    def paths(self) -> tuple[Path, ...]:
        return self.phases or (self.path,)

    def stamp(self) -> str:
        """Changes when the input does, and costs no reading. It reveals no path."""
        try:
            states = [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in self._files()]
        except OSError:  # Reading it will give the cause, and for this case alone.
            states = []
        described = ascii((str(self.path.resolve()), self.series, states))
        return hashlib.sha256(described.encode()).hexdigest()[:16]

    def _files(self) -> list[Path]:
        return [file for path in self.paths for file in _files_of(path)]


def find_inputs(named: list[Path], series: str | None, output: Path, task: str) -> list[Input]:
    inputs = []
    for path in named:
        if is_list(path):
            inputs += [Input(p, case_name(p), own or series) for p, own in read_case_list(path)]
        elif path.is_dir():
            cases = _folder_of_cases(path, output.resolve())
            inputs += [Input(case, _nested_name(case, path), series) for case in cases]
        else:
            inputs.append(Input(path, case_name(path), series))
    return _as_studies(inputs) if WANTED[task].frames == "phases" else inputs


def _as_studies(inputs: list[Input]) -> list[Input]:
    studies = studies_among(case.path for case in inputs if image_ending(case.path))
    joined = []
    for case in inputs:
        name, phases = studies.get(case.path, ("", ()))
        if not phases:
            joined.append(case)
        elif case.path == phases[1]:
            folders = case.name.removesuffix(case_name(case.path))
            name = folders.removesuffix(f"{name}_") + name
            joined.append(replace(case, name=name, phases=phases))
    return joined


def _files_of(path: Path) -> list[Path]:
    if image_ending(path) in ("mhd", "nhdr"):  # Their voxels lie in another file.
        files = path.parent.glob(f"{glob.escape(path.stem)}.*")
    elif path.is_dir():
        files = path.rglob("*")
    else:
        return [path]
    return sorted(filter(Path.is_file, files))


def is_list(path: Path) -> bool:
    return path.suffix.lower() in LIST_ENDINGS and path.is_file()


def _folder_of_cases(root: Path, output: Path) -> list[Path]:
    cases = _cases_in(root, output)
    if cases and root not in cases and any(study is not None for study in cases.values()):
        # Among DICOM cases, a folder without a scan is a case that failed, not one to forget.
        used = {case.relative_to(root).parts[0] for case in cases}
        cases |= {e: None for e in _entries(root, output) if e.is_dir() and e.name not in used}
    return sorted(cases) or [root]


def _cases_in(folder: Path, output: Path) -> dict[Path, str | None]:
    """Image files, and the largest folders whose DICOM is all of one study, with that study."""
    entries = _entries(folder, output)
    images = [entry for entry in entries if image_ending(entry) and entry.is_file()]
    if others := sorted({entry for entry in entries if entry.is_file()}.difference(images)):
        from datsegment.imaging.dicom.images import first_study  # pydicom is slow to import.

        if (study := first_study(others)) is not None:
            return {folder: study}
    cases: dict[Path, str | None] = {f: None for f in images if image_ending(f) != "seg.nrrd"}
    for inside in filter(Path.is_dir, entries):
        if not (inside.is_symlink() and folder.resolve().is_relative_to(inside.resolve())):
            cases |= _cases_in(inside, output)
    if len(studies := set(cases.values()) - {None}) == 1:
        return {case: None for case in cases if cases[case] is None} | {folder: studies.pop()}
    return cases


def _entries(folder: Path, output: Path) -> list[Path]:
    """Not what is hidden, nor a folder of results."""
    return [
        entry
        for entry in sorted(folder.glob("[!.]*"))
        if not (entry.is_dir() and (entry.resolve() == output or (entry / RECORDS_FOLDER).exists()))
    ]


def _nested_name(case: Path, root: Path) -> str:
    return "_".join([*case.relative_to(root).parts[:-1], case_name(case)])[-LONGEST_NAME:]
