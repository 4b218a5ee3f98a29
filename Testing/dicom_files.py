"""Scans written as scanners write them."""

import random

import numpy as np
import pydicom
from pydicom import Dataset
from pydicom.uid import (
    CTImageStorage,
    EnhancedMRImageStorage,
    ExplicitVRLittleEndian,
    MRImageStorage,
    generate_uid,
)

PATIENT = "Secret^Name"


def headers(scan, number=1, modality="MR", study="1.2.3"):
    """By (frame, slice). Instance numbers are shuffled: only geometry and time give the order."""
    grid, series, made = scan.grid, generate_uid(), {}
    places = list(np.ndindex(scan.voxels.shape[:2]))
    for instance, (frame, z) in enumerate(random.Random(0).sample(places, len(places)), 1):
        header = made[frame, z] = Dataset()
        header.SOPClassUID = MRImageStorage if modality == "MR" else CTImageStorage
        header.PatientName, header.PatientID, header.SeriesDescription = (PATIENT,) * 3
        header.StudyInstanceUID, header.FrameOfReferenceUID = study, f"{study}.1"
        header.Modality, header.SeriesInstanceUID, header.SeriesNumber = modality, series, number
        header.InstanceNumber, header.SliceThickness = instance, round(grid.spacing[2], 3)
        if scan.is_cine:
            header.TriggerTime = 60 * frame
        header.PixelSpacing = [grid.spacing[1], grid.spacing[0]]
        header.ImageOrientationPatient = np.reshape(grid.direction, (3, 3)).T[:2].ravel().tolist()
        header.ImagePositionPatient = (grid.origin + z * grid.axes[:, 2]).round(3).tolist()
        header.set_pixel_data(scan.voxels[frame, z].astype(np.int16), "MONOCHROME2", 16)
        header.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    return made


def save(made, folder):
    paths = {}
    for (frame, z), header in made.items():
        path = folder / f"part {z % 2}" / f"IM{header.SeriesNumber}-{generate_uid()[-9:]}"
        path.parent.mkdir(parents=True, exist_ok=True)
        header.save_as(path, enforce_file_format=True)
        paths[frame, z] = path
    return paths


def item(**fields):
    dataset = Dataset()
    dataset.update(fields)
    return [dataset]


def enhanced(made):
    """One multi-frame file, in which each frame has a rescale of its own."""
    images = list(made.values())
    whole = pydicom.Dataset()
    whole.update(images[0])
    whole.SOPClassUID = EnhancedMRImageStorage
    whole.SharedFunctionalGroupsSequence = item(
        PlaneOrientationSequence=item(ImageOrientationPatient=whole.ImageOrientationPatient),
        PixelMeasuresSequence=item(
            PixelSpacing=whole.PixelSpacing, SliceThickness=whole.SliceThickness
        ),
    )
    whole.PerFrameFunctionalGroupsSequence = [
        item(
            PlanePositionSequence=item(ImagePositionPatient=image.ImagePositionPatient),
            PixelValueTransformationSequence=item(RescaleSlope=1, RescaleIntercept=-place),
            CardiacSynchronizationSequence=item(
                NominalCardiacTriggerDelayTime=float(image.get("TriggerTime", 0))
            ),
        )[0]
        for place, image in enumerate(images)
    ]
    for name in ("ImagePositionPatient", "ImageOrientationPatient", "PixelSpacing", "TriggerTime"):
        whole.pop(name, None)
    stored = np.stack([image.pixel_array + place for place, image in enumerate(images)])
    whole.set_pixel_data(stored, "MONOCHROME2", 16)
    return whole
