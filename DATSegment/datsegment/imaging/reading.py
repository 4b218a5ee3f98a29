"""NIfTI, NRRD and MetaImage files, and DICOM folders, to scans."""

import gzip
import math
import os
import zlib
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from datsegment.errors import InputError
from datsegment.imaging.checks import check_size
from datsegment.imaging.formats import image_ending
from datsegment.imaging.scan import Grid, Scan

# Slicer keeps the frames of these as the components of a voxel.
FRAMES_AS_COMPONENTS = ("seq.nrrd", "seg.nrrd")


def read_scan(path: Path) -> Scan:
    # ITK's warnings would come between our messages; what matters is checked here.
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    if path.is_dir():
        from datsegment.imaging.dicom import read_dicom_series  # pydicom is slow to import.

        return read_dicom_series(path)
    ending = _ending(path)
    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    if ending in ("mha", "mhd"):
        reader.SetImageIO("MetaImageIO")  # ITK knows these two endings in lower case only.
    try:
        reader.ReadImageInformation()
        _check_header(reader, path, ending)
        if ending.startswith("nii"):
            _check_nifti_is_whole(reader, path, ending)
        image = reader.Execute()
    except (RuntimeError, OSError, EOFError, zlib.error) as error:
        if "orthonormal" in str(error):
            raise InputError(f"The axes of {path.name} are skewed; resample it.") from error
        raise InputError(
            f"{path.name} is damaged, cut short or not an image; copy or export it again."
        ) from error
    return _to_scan(image, path)


def _ending(path: Path) -> str:
    if not path.exists():
        raise InputError(f"{path.name} does not exist; check the path.")
    ending = image_ending(path)
    if ending is None:
        raise InputError(
            f"{path.name} is not a NIfTI, NRRD or MetaImage file; convert it to one, "
            "or for DICOM give the folder of the series."
        )
    if not os.access(path, os.R_OK):
        raise InputError(f"{path.name} may not be read; change its permissions.")
    return ending


def _check_header(reader: sitk.ImageFileReader, path: Path, ending: str) -> None:
    components = reader.GetNumberOfComponents()
    if reader.GetDimension() not in (3, 4):
        raise InputError(
            f"{path.name} has {reader.GetDimension()} dimensions; give a 3D volume or a 4D cine."
        )
    if components > 1 and ending not in FRAMES_AS_COMPONENTS:
        raise InputError(
            f"{path.name} has {components} values in each voxel; give a grey image "
            "(a Slicer sequence must end in .seq.nrrd)."
        )
    check_size((*reader.GetSize(), components) if components > 1 else reader.GetSize())


def _check_nifti_is_whole(reader: sitk.ImageFileReader, path: Path, ending: str) -> None:
    """ITK fills the missing end of a NIfTI file with zeros, and says nothing."""
    voxel_bytes = math.prod(reader.GetSize()) * int(reader.GetMetaData("bitpix")) // 8
    with (gzip.open if ending == "nii.gz" else open)(path, "rb") as file:
        if file.seek(0, os.SEEK_END) < float(reader.GetMetaData("vox_offset")) + voxel_bytes:
            raise EOFError


def _to_scan(image: sitk.Image, path: Path) -> Scan:
    voxels, dimensions = sitk.GetArrayFromImage(image), image.GetDimension()
    if image.GetNumberOfComponentsPerPixel() > 1:
        voxels = np.moveaxis(voxels, -1, 0)
    direction = np.reshape(image.GetDirection(), (dimensions, dimensions))[:3, :3]
    if abs(np.linalg.det(direction)) < 0.5:
        raise InputError(f"The first three axes of {path.name} do not span space; put time last.")
    grid = Grid(image.GetSpacing()[:3], image.GetOrigin()[:3], tuple(direction.ravel().tolist()))
    return Scan(voxels.reshape(-1, *voxels.shape[-3:]), grid, *image.GetSpacing()[3:])
