"""Finds the images among any files, and reads what places them in space and time."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom.uid import UID

from datsegment.errors import InputError
from datsegment.imaging.scan import Array

# How a file without DICOM's preamble starts: with the first tag of group 2 or 8.
BARE_STARTS = (b"\2\0\0\0", b"\2\0\1\0", b"\x08\0\0\0", b"\x08\0\5\0", b"\x08\0\x08\0")
# Where the frames of an enhanced file keep what a plain file has at the top.
FRAME_GROUPS = {
    "ImagePositionPatient": ["PlanePositionSequence"],
    "ImageOrientationPatient": ["PlaneOrientationSequence"],
    "PixelSpacing": ["PixelMeasuresSequence"],
    "RescaleSlope": ["PixelValueTransformationSequence"],
    "RescaleIntercept": ["PixelValueTransformationSequence"],
    "FrameType": ["CTImageFrameTypeSequence", "MRImageFrameTypeSequence"],
    "NominalCardiacTriggerDelayTime": ["CardiacSynchronizationSequence"],
    "TemporalPositionIndex": ["FrameContentSequence"],
}
NOT_ANATOMY = {"LOCALIZER", "SUB", "SUBTRACTION", "MIP", "PHASE", "P"}
DIXON_IMAGES = {"W", "WATER", "F", "FAT", "IP", "IN_PHASE", "OP", "OPP_PHASE", "OUT_PHASE"}
# Not every scanner marks a subtraction in ImageType; GE names it "(5/1)-(4/1)".
SUBTRACTION = re.compile(r"(?<![a-z])sub(tr|s?(?![a-z]))|\d\)-\(\d", re.IGNORECASE)
SUBTRACTED = "subtracted"


@dataclass(frozen=True, eq=False)
class Image:
    """One plane of pixels: a plain file, or a frame of an enhanced one."""

    path: Path
    frame: int
    study: str
    series: str
    series_number: int
    modality: str
    technique: str  # Equal for images that were taken and reconstructed alike.
    protocol: str  # Equal for the phases of one dynamic MRI.
    acquisition: int
    instance: int
    clock: str  # When it was taken, as text that sorts.
    shape: tuple[int, int]
    pixel_mm: tuple[float, ...]  # column, row
    position: Array
    orientation: Array
    trigger_ms: float | None
    time_index: int | None
    rescale: tuple[float, float]
    body: tuple[float, float]  # Height in metres and weight in kilograms; 0 if unknown.

    @property
    def direction(self) -> Array:
        across, down = self.orientation / np.linalg.norm(self.orientation, axis=1, keepdims=True)
        normal = np.cross(across, down)
        normal /= np.linalg.norm(normal)
        return np.column_stack([across, np.cross(normal, across), normal])


def is_dicom(path: Path) -> bool:
    if not path.is_file() or path.name.startswith(("._", ".partial-")):
        return False
    with path.open("rb") as file:
        start = file.read(132)
    return start[128:] == b"DICM" or start[:4] in BARE_STARTS or path.suffix.lower() == ".dcm"


def find_images(place: Path) -> list[Image]:
    """Stray files, reports, screenshots, localisers and derived maps are left out."""
    files = sorted(place.rglob("*")) if place.is_dir() else [place]
    return [image for path in filter(is_dicom, files) for image in read_images(path)]


def read_images(path: Path) -> list[Image]:
    try:
        with path.open("rb") as file:
            header = pydicom.dcmread(file, stop_before_pixels=True, force=True)
            syntax = header.file_meta.get("TransferSyntaxUID")
            has_pixels = bool(file.read(1)) or bool(syntax and syntax.is_deflated)
        kind = UID(header.file_meta.get("MediaStorageSOPClassUID") or header.SOPClassUID).name
        if "Image Storage" not in kind or "Secondary Capture" in kind:
            return []
        if not has_pixels:
            raise EOFError
        if header.get("SamplesPerPixel") != 1:
            return []
        shared = header.get("SharedFunctionalGroupsSequence") or []
        frames = header.get("PerFrameFunctionalGroupsSequence")
        if not frames and int(header.get("NumberOfFrames") or 1) > 1:
            return []
        groups = [[frame, *shared] for frame in frames] if frames else [[]]
        described = (_describe(path, frame, header, own) for frame, own in enumerate(groups))
        return [image for image in described if image]
    except (MemoryError, PermissionError):
        raise
    except Exception as error:  # pydicom raises many kinds for a broken header.
        raise damaged() from error


def first_study(files: Iterable[Path]) -> str | None:
    """That of the first image; empty if all are damaged, and None if there is none."""
    study = None
    for path in files:
        try:
            for image in read_images(path) if is_dicom(path) else ():
                return image.study
        except (InputError, OSError):
            study = ""
    return study


def damaged() -> InputError:
    return InputError("A DICOM file is damaged or cut short; export the series again.")


def _number(header: Any, name: str) -> float:
    """Of a field that must not make a scan unreadable, whatever was typed into it."""
    try:
        return float(header.get(name) or 0)
    except (ValueError, TypeError):
        return 0.0


def _protocol(header: Any, kind: list[str]) -> str:
    if SUBTRACTION.search(str(header.get("SeriesDescription"))):
        return SUBTRACTED
    settings = (round(_number(header, name)) for name in ("RepetitionTime", "FlipAngle"))
    return f"{list(settings)} {sorted(DIXON_IMAGES.intersection(kind))}"


def _describe(path: Path, frame: int, header: Any, groups: list[Any]) -> Image | None:
    def value(name: str) -> Any:
        items = (item for g in groups for key in FRAME_GROUPS[name] for item in g.get(key) or [])
        return next((item.get(name) for item in items if name in item), header.get(name))

    position, orientation = value("ImagePositionPatient"), value("ImageOrientationPatient")
    spacing, kind = value("PixelSpacing"), value("FrameType") or header.get("ImageType") or ()
    kind = [kind] if isinstance(kind, str) else list(kind)
    if not (position and orientation and spacing) or NOT_ANATOMY.intersection(kind[2:]):
        return None
    trigger_ms = value("NominalCardiacTriggerDelayTime") if groups else header.get("TriggerTime")
    index = value("TemporalPositionIndex") if groups else header.get("TemporalPositionIdentifier")
    image = Image(
        path=path,
        frame=frame,
        study=f"{header.get('PatientID')} {header.get('StudyInstanceUID')}",
        series=str(header.get("SeriesInstanceUID")),
        series_number=int(header.get("SeriesNumber") or 0),
        modality=str(header.get("Modality") or "OT"),
        technique=f"{header.get('ScanningSequence')} {header.get('EchoNumbers')}",
        protocol=_protocol(header, kind),
        acquisition=int(header.get("AcquisitionNumber") or 0),
        instance=int(header.get("InstanceNumber") or 0),
        clock=f"{header.get('AcquisitionDate') or ''}{header.get('AcquisitionTime') or ''}",
        shape=(int(header.Rows), int(header.Columns)),
        pixel_mm=(float(spacing[1]), float(spacing[0])),
        position=np.array(position, float).reshape(3),
        orientation=np.array(orientation, float).reshape(2, 3),
        trigger_ms=None if trigger_ms is None else float(trigger_ms),
        time_index=None if index is None else int(index),
        rescale=(float(value("RescaleSlope") or 1), float(value("RescaleIntercept") or 0)),
        body=(_number(header, "PatientSize"), _number(header, "PatientWeight")),
    )
    area = np.linalg.norm(np.cross(*image.orientation)) * min(image.pixel_mm)
    return image if np.isfinite([area, *image.position]).all() and area > 0 else None
