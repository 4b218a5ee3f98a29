"""nnU-Net's networks with random weights: one fold, no mirroring, the network alone."""

import math
from collections.abc import Callable

import numpy as np
import torch
from dynamic_network_architectures.architectures.unet import PlainConvUNet
from timing import median_seconds

from datsegment.imaging.scan import Scan

Peer = Callable[[Scan], float]  # Its seconds for a scan.


def cine() -> Peer:
    seconds = _seconds((32, 64, 128, 256, 512, 512), classes=4, patch=(256, 224), runs=10)
    return lambda scan: seconds * math.prod(scan.voxels.shape[:2])


def ct() -> Peer:
    """TotalSegmentator's fast mode."""
    return _in_patches((32, 64, 128, 256, 320), 118, (112, 112, 128), spacing_mm=3)


def breast() -> Peer:
    return _in_patches((32, 64, 128, 256, 320, 320), 2, (128, 128, 128), spacing_mm=1)


PEERS = {"abdomen": ct, "cardiac": cine, "breast": breast}


def _in_patches(
    features: tuple[int, ...], classes: int, patch: tuple[int, ...], spacing_mm: float
) -> Peer:
    """They overlap by half."""
    seconds = _seconds(features, classes, patch, runs=1)

    def peer(scan: Scan) -> float:
        sizes = np.multiply(scan.voxels.shape[:0:-1], scan.grid.spacing) / spacing_mm
        return seconds * math.prod(
            1 + math.ceil(max(0, size - side) / (side / 2))
            for size, side in zip(sizes, patch, strict=True)
        )

    return peer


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
