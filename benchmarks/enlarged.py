"""Scans of the usual size, from the small public ones. It needs only PyTorch and NumPy."""

import math

import numpy as np
import torch

from datsegment.imaging.scan import Array, Grid, Scan
from datsegment.imaging.stack import stack_by_orientation

CT_SHAPE, CT_SIZE_MM, CT_NOISE_HU = (150, 512, 512), (462, 474, 474), 15
BREAST_NOISE = 6
CINE_SLICES = 300


def usual_ct(source: Scan) -> Scan:
    stack = stack_by_orientation(source)
    voxel_mm = (stack.slice_mm, *stack.pixel_mm[::-1])
    lacking = (np.divide(CT_SIZE_MM, voxel_mm).round() - stack.voxels.shape[1:]).clip(min=0)
    slices, rows, columns = lacking.astype(int)
    voxels = np.pad(stack.voxels[0], ((slices, 0), (0, 0), (0, 0)), "edge")
    margins = ((0, 0), (rows // 2, (rows + 1) // 2), (columns // 2, (columns + 1) // 2))
    fine = _finer(np.pad(voxels, margins, constant_values=-1000), CT_SHAPE, CT_NOISE_HU)
    return Scan(fine[None], Grid(tuple(np.divide(CT_SIZE_MM, CT_SHAPE)[::-1].tolist())))


def usual_cine(source: Scan) -> Scan:
    frames = np.arange(math.ceil(CINE_SLICES / source.voxels.shape[1])) % len(source.voxels)
    return source.with_voxels(source.voxels[frames])


def usual_breast(source: Scan) -> Scan:
    shape = tuple(2 * side for side in source.voxels.shape[1:])
    phases = [abs(_finer(phase, shape, BREAST_NOISE)) for phase in source.voxels]
    return Scan(np.array(phases), source.grid.part((-0.25,) * 3, np.eye(3) / 2))


def _finer(voxels: Array, shape: tuple[int, ...], noise: float) -> Array:
    """With noise, which makes a file as slow to unpack as a scanner's."""
    coarse = torch.from_numpy(voxels.astype(np.float32))[None, None]
    fine = torch.nn.functional.interpolate(coarse, shape, mode="trilinear")[0, 0]
    seeded = torch.Generator().manual_seed(int(voxels.sum()) % 1000)
    return (fine + noise * torch.randn(fine.shape, generator=seeded)).short().numpy()
