"""Random changes to a whole batch at once, on whichever device holds it."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from datsegment.training.draws import Draws, rotations
from datsegment.training.recipe import CineAugmentation


class Augmenter:
    def __init__(self, limits: CineAugmentation, draws: Draws) -> None:
        self.limits, self.draws = limits, draws

    def neighbours(self, slices: Tensor, own: Tensor) -> Tensor:
        """Reverse the stack's direction, and drop neighbours as a stack's ends do."""
        if self.limits.mirror:
            slices = torch.where(self.draws.chance(0.5, 1), slices.flip(1), slices)
        alone = self.draws.chance(self.limits.lone_slice_share, slices.shape[1])
        return torch.where(alone, own[:, None], slices)

    def positions(self, positions: Tensor, is_search: Tensor) -> Tensor:
        """Move a window's sample points [batch, size, size, 2], given in window widths."""
        limits = self.limits
        any_way = is_search[:, None] | self.draws.chance(limits.any_rotation_share, 1)
        angle = self.draws.within(1, 1) * torch.where(
            any_way, math.pi, math.radians(limits.rotation_degrees)
        )
        # An aimed window keeps its leftmost structure on the left.
        scale = self.draws.scale(limits.zoom, limits.stretch, limits.mirror)
        warp = self.draws.field(limits.elastic, 2, positions.shape[1:3]) * self.draws.chance(
            0.5, 1, 1, 1
        )
        moved = (positions + warp.permute(0, 2, 3, 1)) * scale
        shift = self.draws.within(limits.shift, 1, 1, 2) * (1 + 2 * is_search[:, None, None, None])
        return moved @ rotations(angle) + shift

    def intensities(self, images: Tensor) -> Tensor:
        limits = self.limits
        images = images.clamp_min(0) ** self.draws.sometimes(limits.gamma, 0.7).exp()
        shading = self.draws.field(
            limits.shading, 1, images.shape[2:], knots=3
        ) * self.draws.chance(0.5, 1, 1, 1)
        images = images * (shading + self.draws.sometimes(limits.gain, 0.7)).exp()
        # Negative blur sharpens, as some scanners' filters do.
        blurred = functional.avg_pool2d(images, 3, 1, 1)
        images = images.lerp(blurred, self.draws.sometimes(limits.blur, 0.3))
        noise = self.draws.normal(*images.shape[1:])
        return (images + noise * self.draws.sometimes(limits.noise, 0.3)).clamp(0, 1)
