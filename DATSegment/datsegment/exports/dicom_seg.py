"""DICOM Segmentation objects, which refer to the images that they outline."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import highdicom
import numpy as np
import pydicom
from pydicom.sr.coding import Code as DicomCode

from datsegment import __version__
from datsegment.errors import InputError
from datsegment.imaging.dicom.images import Image
from datsegment.imaging.labels import SIDES, Code, Label
from datsegment.imaging.scan import Array
from datsegment.imaging.source import DicomOrigin
from datsegment.inference.result import Findings

PRODUCT = "DATSegment"
SERIES_NUMBER = 900
ARTIFICIAL_INTELLIGENCE = DicomCode("123110", "DCM", "Artificial Intelligence")
# The standard lets these be empty; anonymisers often drop them altogether.
MAY_BE_EMPTY = (
    *("PatientID", "PatientName", "PatientBirthDate", "PatientSex", "AccessionNumber"),
    *("StudyID", "StudyDate", "StudyTime", "ReferringPhysicianName"),
)


def write_dicom_seg(
    labels: Array,
    meanings: Sequence[Label],
    origin: DicomOrigin,
    findings: Findings,
    path: Path,
) -> None:
    """`labels` is one volume on the scan's grid; it goes back onto the images' own pixels."""
    images = origin.frames[findings.frame]
    reviewed = {segment.label for segment in findings.segments if segment.state != "automatic"}
    kind = "SEMIAUTOMATIC" if reviewed else "AUTOMATIC"
    headers = [_header(file) for file in dict.fromkeys(image.path for image in images)]
    number_of_value = np.zeros(256, np.uint8)
    number_of_value[[label.value for label in meanings]] = range(1, len(meanings) + 1)
    numbers = number_of_value[origin.layout.to_images(labels)]
    try:
        segmentation = highdicom.seg.Segmentation(
            source_images=headers,
            pixel_array=_in_source_order(numbers, images, headers),
            segmentation_type="BINARY",
            segment_descriptions=[
                _described(n, lb, findings.model, lb in reviewed)
                for n, lb in enumerate(meanings, 1)
            ],
            series_instance_uid=highdicom.UID(),
            series_number=SERIES_NUMBER,
            sop_instance_uid=highdicom.UID(),
            instance_number=1,
            manufacturer=PRODUCT,
            manufacturer_model_name=PRODUCT,
            software_versions=__version__,
            device_serial_number="none",
            series_description=f"{PRODUCT}, {kind.lower()}",
            content_label=kind,
        )
    except (AttributeError, ValueError, TypeError) as error:
        raise InputError(
            "A DICOM SEG needs one series, of plain images or one multi-frame volume, with its "
            "UIDs intact; choose another format for this scan."
        ) from error
    segmentation.save_as(path)


def _header(path: Path) -> Any:
    header = pydicom.dcmread(path, stop_before_pixels=True, force=True)
    for name in MAY_BE_EMPTY:
        header.setdefault(name, "")
    return header


def _in_source_order(numbers: Array, images: list[Image], headers: list[Any]) -> Array:
    if len(headers) > 1:
        return numbers
    frames = np.zeros((int(headers[0].NumberOfFrames), *numbers.shape[1:]), np.uint8)
    frames[[image.frame for image in images]] = numbers
    return frames


def _described(number: int, label: Label, model: str, is_reviewed: bool) -> Any:
    description = highdicom.seg.SegmentDescription(
        segment_number=number,
        segment_label=label.name[:64],
        segmented_property_category=_coded(label.category),
        segmented_property_type=_coded(label.snomed),
        algorithm_type="SEMIAUTOMATIC" if is_reviewed else "AUTOMATIC",
        algorithm_identification=highdicom.AlgorithmIdentificationSequence(
            PRODUCT, ARTIFICIAL_INTELLIGENCE, f"{__version__}, {model}"[:64]
        ),
        display_color=highdicom.color.CIELabColor.from_rgb(*label.colour),
    )
    if label.region:
        region = _coded(label.region)
        if label.side:
            region.AnatomicRegionModifierSequence = [_coded(SIDES[label.side])]
        description.AnatomicRegionSequence = [region]
    elif label.side:
        kind = description.SegmentedPropertyTypeCodeSequence[0]
        kind.SegmentedPropertyTypeModifierCodeSequence = [_coded(SIDES[label.side])]
    return description


def _coded(code: Code) -> Any:
    return highdicom.sr.CodedConcept(code.code, "SCT", code.meaning)
