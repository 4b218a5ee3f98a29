"""One result in the format that its file's ending names."""

import importlib.util
from collections.abc import Sequence
from pathlib import Path

from datsegment.errors import InputError
from datsegment.files import written_whole
from datsegment.imaging.formats import LABEL_ENDINGS, SURFACE_ENDINGS, output_ending
from datsegment.imaging.labels import Label
from datsegment.imaging.source import Source
from datsegment.imaging.writing import write_labels
from datsegment.inference.result import Result


def check_installed(ending: str) -> None:
    if ending in SURFACE_ENDINGS and importlib.util.find_spec("vtkmodules") is None:
        raise InputError("Surfaces need VTK; install datsegment with its extra 'surfaces'.")


def check_suits(source: Source, ending: str) -> None:
    if ending == "dcm" and source.dicom is None:
        raise InputError(
            "A DICOM SEG refers to DICOM images; give the scan as DICOM, or choose another format."
        )


def write_result(
    source: Source, result: Result, sought: Sequence[Label], path: Path, parts: Path | None = None
) -> list[str]:
    """Gives notices. STL knows no names, so each structure also goes alone into `parts`."""
    ending, findings, frame = output_ending(path), result.findings, result.findings.frame
    segments = {segment.label: segment for segment in findings.segments}
    meanings = list(segments)
    if ending in LABEL_ENDINGS:
        write_labels(
            result.labels, meanings, path, lambda o: findings.tags_of(segments[o.label], o)
        )
        return []
    volume = result.main_volume
    with written_whole(path) as scratch:
        if ending == "dcm":
            from datsegment.exports.dicom_seg import write_dicom_seg

            assert source.dicom
            write_dicom_seg(volume, meanings or sought, source.dicom, findings, scratch)
        else:
            from datsegment.exports.surfaces import surface_of, write_obj, write_stl

            surfaces = {lb: surface_of(volume == lb.value, result.labels.grid) for lb in meanings}
            (write_stl if ending == "stl" else write_obj)(surfaces, scratch)
            for label in meanings if parts and ending == "stl" else ():
                assert parts
                parts.mkdir(exist_ok=True)
                write_stl({label: surfaces[label]}, parts / f"{label.key}.stl")
    if not result.labels.is_cine:
        return []
    return [f"This format holds one volume: frame {frame + 1}, end-diastole."]
