"""A folder with one DICOM series: a volume, or a cine with several images at each position."""

import hashlib
import io
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pydicom
import SimpleITK as sitk
from pydicom.misc import is_dicom

from datsegment.errors import InputError
from datsegment.imaging.checks import check_size
from datsegment.imaging.scan import Array, Grid, Scan

SAME_PLACE_MM = 0.05
# How far a slice may lie from its place on an even grid, as a share of a voxel.
PLACE_TOLERANCE = 0.1
IN_SLICER = "load it through Slicer's DICOM module and use the panel"


@dataclass(frozen=True)
class _Image:
    """No message quotes `path` or a description: either may name the patient."""

    path: Path
    series: str
    summary: str
    shape: tuple[int, int]
    pixel_mm: tuple[float, ...]  # column, row
    position: Array
    orientation: Array
    trigger_ms: float | None


def read_dicom_series(folder: Path) -> Scan:
    images = _one_series(_find_images(folder))
    first = images[0]
    check_size((*first.shape[::-1], len(images)))
    if not all(_same_plane(image, first) for image in images):
        raise InputError(f"The series mixes orientations or image sizes; {IN_SLICER}.")
    direction = np.column_stack([*first.orientation, np.cross(*first.orientation)])
    slices = _by_position(images, direction[:, 2])
    grid = _even_grid([frames[0] for frames in slices], direction)
    _order_frames(slices)
    voxels = np.stack([_pixels(image) for frame in zip(*slices, strict=True) for image in frame])
    times = [image.trigger_ms or 0.0 for image in slices[0]]
    seconds = float(np.diff(times).mean()) / 1000 if len(times) > 1 else 1.0
    return Scan(voxels.reshape(len(times), len(slices), *first.shape), grid, seconds)


def _find_images(folder: Path) -> list[_Image]:
    """Stray files, reports and second copies of an image are left out."""
    images = {}
    for path in sorted(folder.rglob("[!.]*")):
        if not path.is_file() or not (path.suffix.lower() == ".dcm" or is_dicom(path)):
            continue
        content = path.read_bytes()
        try:
            with warnings.catch_warnings(action="ignore"):  # pydicom's would quote the header.
                header = pydicom.dcmread(io.BytesIO(content), stop_before_pixels=True)
                if "Image Storage" not in header.file_meta.MediaStorageSOPClassUID.name:
                    continue
                if int(header.get("NumberOfFrames") or 1) > 1:
                    raise InputError(f"The folder holds multi-frame DICOM; {IN_SLICER}.")
                if header.SOPClassUID != pydicom.uid.SecondaryCaptureImageStorage:
                    # Copies go by content: some anonymisers give all images one UID.
                    images[hashlib.sha256(content).digest()] = _describe(path, header)
        except InputError:
            raise
        except Exception as error:  # pydicom raises many kinds for a broken header.
            raise _damaged() from error
    return list(images.values())


def _describe(path: Path, header: pydicom.Dataset) -> _Image:
    trigger_ms = header.get("TriggerTime")
    return _Image(
        path=path,
        series=header.SeriesInstanceUID,
        summary=f"{header.Modality} series {header.get('SeriesNumber') or 'without a number'}",
        shape=(header.Rows, header.Columns),
        pixel_mm=tuple(float(mm) for mm in reversed(header.PixelSpacing)),
        position=np.array(header.ImagePositionPatient, float).reshape(3),
        orientation=np.array(header.ImageOrientationPatient, float).reshape(2, 3),
        trigger_ms=None if trigger_ms is None else float(trigger_ms),
    )


def _one_series(images: list[_Image]) -> list[_Image]:
    counts = Counter((image.series, image.summary) for image in images)
    if not counts:
        raise InputError("The folder holds no DICOM scan; give one series' folder, or image files.")
    if len(counts) > 1:
        largest = (f"{summary} of {count} images" for (_, summary), count in counts.most_common(5))
        raise InputError(
            f"The folder holds {len(counts)} series ({', '.join(largest)}); give a folder with one."
        )
    return images


def _same_plane(one: _Image, other: _Image) -> bool:
    return (
        one.shape == other.shape
        and np.allclose(one.pixel_mm, other.pixel_mm, atol=1e-3)
        and np.allclose(one.orientation, other.orientation, atol=1e-3)
    )


def _by_position(images: list[_Image], normal: Array) -> list[list[_Image]]:
    slices: list[list[_Image]] = []
    for image in sorted(images, key=lambda image: image.position @ normal):
        if not slices or np.linalg.norm(image.position - slices[-1][0].position) > SAME_PLACE_MM:
            slices.append([])
        slices[-1].append(image)
    return slices


def _even_grid(slices: list[_Image], direction: Array) -> Grid:
    if len(slices) < 2:
        raise InputError("The series is a single slice; give the whole stack as one series.")
    first = slices[0]
    offsets_mm = np.array([image.position - first.position for image in slices]) @ direction
    if np.abs(offsets_mm[:, :2]).max() > min(first.pixel_mm) / 2:
        raise InputError(f"The slices are tilted or shifted against each other; {IN_SLICER}.")
    even_mm, slice_mm = np.linspace(0, offsets_mm[-1, 2], len(slices), retstep=True)
    if np.abs(offsets_mm[:, 2] - even_mm).max() > PLACE_TOLERANCE * slice_mm:
        gaps = np.diff(offsets_mm[:, 2])
        raise InputError(
            f"The slices are {gaps.min():.3g} to {gaps.max():.3g} mm apart; if some are missing, "
            f"export the series again, and otherwise {IN_SLICER}."
        )
    spacing = (*first.pixel_mm, float(slice_mm))
    return Grid(spacing, tuple(first.position.tolist()), tuple(direction.ravel().tolist()))


def _order_frames(slices: list[list[_Image]]) -> None:
    counts = sorted({len(frames) for frames in slices})
    if len(counts) > 1:
        raise InputError(
            f"The slices have {counts[0]} to {counts[-1]} images each, so some are missing or "
            "repeated; export the series again."
        )
    for frames in slices:
        if len(frames) > 1 and len({image.trigger_ms for image in frames} - {None}) < len(frames):
            raise InputError(
                "Images at one position lack different trigger times, so their order is unknown; "
                "export one volume or one cine."
            )
        frames.sort(key=lambda image: image.trigger_ms or 0.0)


def _pixels(image: _Image) -> Array:
    """ITK decodes the compressed forms, and applies the rescale slope and intercept."""
    try:
        pixels = sitk.GetArrayFromImage(sitk.ReadImage(image.path, imageIO="GDCMImageIO"))
    except RuntimeError as error:
        raise _damaged() from error
    if pixels.shape != (1, *image.shape):
        raise InputError("The series is in colour; give the grey images that the scanner made.")
    return np.asarray(pixels[0])


def _damaged() -> InputError:
    return InputError("A DICOM file is cut short or lacks its geometry; export the series again.")
