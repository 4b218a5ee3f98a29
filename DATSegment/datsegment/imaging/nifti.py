"""NIfTI voxels. ITK would fill the missing end of a file with zeros, and say nothing."""

import gzip
import math
import struct
from pathlib import Path

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.scan import RAS_TO_LPS, Array

TYPES = {2: "u1", 4: "i2", 8: "i4", 16: "f4", 64: "f8", 256: "i1", 512: "u2", 768: "u4"}
TYPES |= {1024: "i8", 1280: "u8"}
HEADER_BYTES, CHUNK_BYTES = 348, 1 << 20
MOST_SKEW_DEGREES = 1


def read_nifti(path: Path, shape: tuple[int, ...]) -> tuple[Array, Array | None]:
    """The voxels, and the direction where ITK's cannot be trusted."""
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        header = file.read(HEADER_BYTES)
        order = "<" if header[0] else ">"  # The first field is the header's size, which is small.
        direction = _own_direction(header, order, path)
        kind = TYPES.get(struct.unpack_from(f"{order}h", header, 70)[0])
        if kind is None:
            raise InputError(f"{path.name} holds no plain numbers; give a grey image.")
        offset, slope, intercept = struct.unpack_from(f"{order}3f", header, 108)
        file.seek(max(int(offset), HEADER_BYTES))
        voxels = np.empty(shape, kind)
        content = voxels.data.cast("B")
        for start in range(0, len(content), CHUNK_BYTES):
            chunk = content[start : start + CHUNK_BYTES]
            if file.readinto(chunk) < len(chunk):
                raise EOFError
        file.read(1)  # Reaching the end checks gzip's checksum.
    if not np.dtype(order + kind).isnative:
        voxels.byteswap(inplace=True)
    return _rescaled(voxels, slope, intercept), direction


def _rescaled(voxels: Array, slope: float, intercept: float) -> Array:
    if not (slope and math.isfinite(slope + intercept)) or (slope, intercept) == (1, 0):
        return voxels
    if voxels.dtype.kind != "f" and voxels.itemsize == 2 and slope == 1 and intercept % 1 == 0:
        ends = np.array([voxels.min(), voxels.max(), 0], float) + intercept
        if np.abs(ends).max() < 2**15:  # A usual CT, which then needs no second copy.
            return np.add(voxels.view(np.int16), np.int16(intercept), out=voxels.view(np.int16))
    scaled = np.multiply(voxels, slope, dtype=np.float32)
    return np.add(scaled, np.float32(intercept), out=scaled)


def _own_direction(header: bytes, order: str, path: Path) -> Array | None:
    """The sform's axes made square, where there is no qform. ITK's own mending transposes them."""
    has_qform, has_sform = struct.unpack_from(f"{order}2h", header, 252)
    if has_qform or not has_sform:
        return None
    axes = np.reshape(struct.unpack_from(f"{order}12f", header, 280), (3, 4))[:, :3]
    axes *= RAS_TO_LPS[:, None]
    axes /= np.linalg.norm(axes, axis=0).clip(min=1e-9)
    # Rounding leaves axes a little off square; a real shear must not be hidden.
    if not np.abs(axes.T @ axes - np.eye(3)).max() < math.sin(math.radians(MOST_SKEW_DEGREES)):
        raise InputError(f"The axes of {path.name} are skewed; resample it, or give the DICOM.")
    left, _, right = np.linalg.svd(axes)
    return np.asarray(left @ right)
