"""NIfTI, NRRD and MetaImage files, and DICOM, to scans."""

import gzip
import os
import threading
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from datsegment.cores import usable_cores
from datsegment.errors import InputError
from datsegment.imaging.checks import check_size
from datsegment.imaging.formats import image_ending
from datsegment.imaging.nifti import read_nifti
from datsegment.imaging.phase_files import joined
from datsegment.imaging.scan import Array, Grid, Scan
from datsegment.imaging.source import Source, Wanted

# Slicer keeps the frames of these as the components of a voxel.
FRAMES_AS_COMPONENTS = ("seq.nrrd", "seg.nrrd")
ALLOW_SKEW = "ITK_NIFTI_SFORM_PERMISSIVE"  # `read_nifti` sets the limit.
_environment = threading.Lock()


def read_scan(path: Path) -> Scan:
    return read_source(path, Wanted()).scan


def read_study(paths: Sequence[Path], wanted: Wanted) -> Source:
    """One input, or the phases of one study in their order; these go onto the second's grid."""
    with ThreadPoolExecutor(usable_cores()) as threads:
        sources = list(threads.map(lambda path: read_source(path, wanted), paths))
    if len(sources) == 1:
        return sources[0]
    reference, scans = sources[1], [source.scan for source in sources]
    origin = reference.dicom
    if origin:  # An export refers to the reference's images, whichever phase it outlines.
        frames = [
            origin.frames[n if scan is reference.scan else 0]
            for scan in scans
            for n in range(len(scan.voxels))
        ]
        origin = replace(origin, frames=frames)
    notices = tuple(notice for source in sources for notice in source.notices)
    return Source(joined(scans, reference.scan), notices, origin)


def read_source(path: Path, wanted: Wanted) -> Source:
    # ITK's warnings would come between our messages; what matters is checked here.
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    if not path.exists():
        raise InputError(f"{path.name} does not exist; check the path.")
    if not os.access(path, os.R_OK):
        raise InputError(f"{path.name} may not be read; change its permissions.")
    if path.is_file() and (ending := image_ending(path)):
        return Source(_read_file(path, ending))
    from datsegment.imaging.dicom.images import is_dicom  # pydicom is slow to import.
    from datsegment.imaging.dicom.reading import read_dicom

    if not (path.is_dir() or is_dicom(path)):
        raise InputError(
            f"{path.name} is not a NIfTI, NRRD, MetaImage or DICOM scan; give a grey 3D volume "
            "in one of those formats."
        )
    return read_dicom(path, wanted)


def _read_file(path: Path, ending: str) -> Scan:
    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    if ending in ("mha", "mhd"):
        reader.SetImageIO("MetaImageIO")  # ITK knows these two endings in lower case only.
    try:
        _read_header(reader)
        _check_header(reader, path, ending)
        if ending.startswith("nii"):
            voxels, direction = read_nifti(path, reader.GetSize()[::-1])
            return _to_scan(voxels, reader, path, direction)
        image = reader.Execute()
    except (RuntimeError, gzip.BadGzipFile, EOFError, zlib.error) as error:
        if "allocate" in str(error):
            raise MemoryError from error
        raise InputError(
            f"{path.name} is damaged, cut short or not an image; copy or export it again."
        ) from error
    voxels = sitk.GetArrayFromImage(image)
    if image.GetNumberOfComponentsPerPixel() > 1:
        voxels = np.moveaxis(voxels, -1, 0)
    return _to_scan(voxels, image, path)


def _read_header(reader: sitk.ImageFileReader) -> None:
    with _environment:
        try:
            reader.ReadImageInformation()
        except RuntimeError as error:
            if "orthonormal" not in str(error):
                raise
            # Only now, or ITK would prefer a skewed sform to a sound qform.
            os.environ[ALLOW_SKEW] = "1"
            try:
                reader.ReadImageInformation()
            finally:
                del os.environ[ALLOW_SKEW]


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


def _to_scan(
    voxels: Array,
    header: sitk.Image | sitk.ImageFileReader,
    path: Path,
    direction: Array | None = None,
) -> Scan:
    dimensions, spacing = header.GetDimension(), np.array(header.GetSpacing())
    if direction is None:
        direction = np.reshape(header.GetDirection(), (dimensions, dimensions))[:3, :3]
    if not abs(np.linalg.det(direction)) > 0.5:
        raise InputError(f"The first three axes of {path.name} do not span space; put time last.")
    direction = direction * np.where(spacing[:3] < 0, -1, 1)
    sizes = np.abs(spacing).tolist()
    grid = Grid(tuple(sizes[:3]), header.GetOrigin()[:3], tuple(direction.ravel().tolist()))
    return Scan(voxels.reshape(-1, *voxels.shape[-3:]), grid, *sizes[3:])
