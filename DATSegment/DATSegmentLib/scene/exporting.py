"""A reviewed segmentation in the format that a file's ending names."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from datsegment.errors import InputError
from datsegment.exports.report import write_report
from datsegment.exports.result_file import write_result
from datsegment.exports.tables import write_measurements
from datsegment.imaging.formats import output_ending
from datsegment.imaging.reading import read_source
from datsegment.imaging.resampling import resampled
from datsegment.imaging.source import WANTED, Source
from datsegment.inference.result import Result
from DATSegmentLib.scene.review import Review, Snapshot
from DATSegmentLib.scene.segmentations import save_segmentation
from DATSegmentLib.steps import Steps, in_thread

OVERLAP = (
    "Segments overlap, and this format has one label for each voxel; the lower in the list won."
)


def export(
    review: Review, path: Path, dicom: Path | None = None, series: str | None = None
) -> Steps[list[str]]:
    """Gives notices. A DICOM SEG needs the folder of the images that it refers to."""
    snapshot = yield from review.snapshot()
    if output_ending(path) == "seg.nrrd":
        save_segmentation(review.frames, path)
        return []
    return (yield from in_thread(lambda: _write(snapshot, path, dicom, series)))


def _write(snapshot: Snapshot, path: Path, dicom: Path | None, series: str | None) -> list[str]:
    if path.suffix.lower() == ".csv":
        write_measurements(path, snapshot.findings)
        return []
    result, source = snapshot.result(), Source(snapshot.scan)
    if path.suffix.lower() == ".html":
        write_report(path, snapshot.scan, result, snapshot.curve)
        return []
    if output_ending(path) is None:
        raise InputError(f"{path.name} has none of the formats' endings; choose one of those.")
    counted = sum(outline.count for own in snapshot.outlines for outline in own)
    notices = [OVERLAP] if counted > np.count_nonzero(result.labels.voxels) else []
    if output_ending(path) == "dcm":
        if not (dicom and result.findings.segments):
            raise InputError(
                "A DICOM SEG needs a segment and the scan's DICOM; choose another format."
            )
        source = read_source(dicom, replace(WANTED[result.findings.task], series=series))
        result = _on_images(result, snapshot, source)
    return notices + write_result(source, result, (), path)


def _on_images(result: Result, snapshot: Snapshot, source: Source) -> Result:
    """Slicer may store the same voxels in another order, and may have loaded one phase."""
    grid, shape = source.scan.grid, source.scan.voxels.shape[1:]

    def reordered(volume: np.ndarray) -> np.ndarray:
        return resampled(volume, snapshot.scan.grid, grid, shape, 0, nearest=True)

    shown = reordered(snapshot.scan.voxels[result.findings.frame])
    same = [np.allclose(shown, frame, atol=0.51) for frame in source.scan.voxels]
    if not (any(same) and source.dicom):
        raise InputError("That DICOM is not the scan that was segmented; choose its folder.")
    labels = source.scan.with_voxels(reordered(result.main_volume).astype(np.uint8)[None])
    return Result(labels, replace(result.findings, frame=same.index(True)))
