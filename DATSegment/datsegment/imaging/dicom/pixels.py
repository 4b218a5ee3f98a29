"""The pixels of DICOM images, in the scanner's units."""

import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pydicom
import SimpleITK as sitk
from pydicom.uid import (
    ImplicitVRLittleEndian,
    MultiFrameGrayscaleWordSecondaryCaptureImageStorage,
)

from datsegment.imaging.dicom.images import Image, damaged
from datsegment.imaging.scan import Array

PIXEL_FIELDS = (
    *("Rows", "Columns", "NumberOfFrames", "SamplesPerPixel", "PhotometricInterpretation"),
    *("BitsAllocated", "BitsStored", "HighBit", "PixelRepresentation", "PixelData"),
)


def read_pixels(images: list[Image]) -> Array:
    """[image, row, column], as int16 where that holds the values."""
    voxels: Array = np.empty((len(images), *images[0].shape), np.int16)
    places = defaultdict(list)
    for place, image in enumerate(images):
        places[image.path].append(place)
    for path, own in places.items():
        frames = _stored_values(path)
        for place in own:
            image = images[place]
            if image.frame >= len(frames):
                raise damaged()
            slope, intercept = image.rescale
            values = frames[image.frame] * np.float32(slope) + np.float32(intercept)
            if voxels.dtype == np.int16 and (slope % 1 or intercept % 1 or _overflows(values)):
                voxels = voxels.astype(np.float32)
            voxels[place] = values
    return voxels


def _overflows(values: Array) -> bool:
    return bool(values.min() < -(2**15) or values.max() >= 2**15)


def _stored_values(path: Path) -> Array:
    try:
        header = pydicom.dcmread(path, force=True, specific_tags=list(PIXEL_FIELDS))
        header.file_meta.setdefault("TransferSyntaxUID", ImplicitVRLittleEndian)
        is_compressed = header.file_meta.TransferSyntaxUID.is_compressed
        values = _decoded_by_itk(header) if is_compressed else header.pixel_array
        return np.asarray(values.reshape(-1, header.Rows, header.Columns))
    except (MemoryError, OSError):
        raise
    except Exception as error:  # pydicom raises many kinds for a broken file.
        raise damaged() from error


def _decoded_by_itk(pixels: pydicom.Dataset) -> Array:
    """ITK has every codec, but would apply one frame's rescale to all: it gets the pixels alone."""
    pixels.SOPClassUID = MultiFrameGrayscaleWordSecondaryCaptureImageStorage
    pixels.SOPInstanceUID, pixels.PhotometricInterpretation = "1.2", "MONOCHROME2"
    with tempfile.TemporaryDirectory(prefix="datsegment-") as folder:
        path = Path(folder) / "pixels.dcm"
        pixels.save_as(path, enforce_file_format=True)
        return np.asarray(sitk.GetArrayFromImage(sitk.ReadImage(path, imageIO="GDCMImageIO")))
