"""nnU-Net's networks with random weights: one fold, no mirroring, the network alone."""

import math

import numpy as np
import torch
from dynamic_network_architectures.architectures.unet import PlainConvUNet
from timing import median_seconds

from datsegment.imaging.scan import Scan

CT_PATCH, CT_SPACING_MM = (112, 112, 128), 3


def seconds_per_cine_slice() -> float:
    return _seconds((32, 64, 128, 256, 512, 512), classes=4, patch=(256, 224), runs=10)


def seconds_per_ct_patch() -> float:
    """TotalSegmentator's fast mode."""
    return _seconds((32, 64, 128, 256, 320), classes=118, patch=CT_PATCH, runs=1)


def ct_patches(scan: Scan) -> int:
    """They overlap by half."""
    sizes = np.multiply(scan.voxels.shape[:0:-1], scan.grid.spacing) / CT_SPACING_MM
    return math.prod(
        1 + math.ceil(max(0, size - side) / (side / 2))
        for size, side in zip(sizes, CT_PATCH, strict=True)
    )


def _seconds(features: tuple[int, ...], classes: int, patch: tuple[int, ...], runs: int) -> float:
    network = PlainConvUNet(
        input_channels=1,
        n_stages=len(features),
        features_per_stage=features,
        conv_op=getattr(torch.nn, f"Conv{len(patch)}d"),
        kernel_sizes=3,
        strides=(1, *[2] * (len(features) - 1)),
        n_conv_per_stage=2,
        num_classes=classes,
        n_conv_per_stage_decoder=2,
        conv_bias=True,
        norm_op=getattr(torch.nn, f"InstanceNorm{len(patch)}d"),
        norm_op_kwargs={"affine": True},
        nonlin=torch.nn.LeakyReLU,
        nonlin_kwargs={"inplace": True},
    ).eval()
    with torch.inference_mode():
        return median_seconds(lambda: network(torch.rand(1, 1, *patch)), runs)
