"""Random changes to a whole batch at once, on whichever device holds it."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from datsegment.training.recipe import Augmentation


class Augmenter:
    def __init__(self, limits: Augmentation, batch: int, generator: torch.Generator) -> None:
        self.limits, self.batch, self.generator = limits, batch, generator

    def neighbours(self, slices: Tensor, own: Tensor) -> Tensor:
        """Reverse the stack's direction, and drop neighbours as a stack's ends do."""
        if self.limits.mirror:
            slices = torch.where(self._chance(0.5, 1), slices.flip(1), slices)
        alone = self._chance(self.limits.lone_slice_share, slices.shape[1])
        return torch.where(alone, own[:, None], slices)

    def positions(self, positions: Tensor, is_search: Tensor) -> Tensor:
        """Move a window's sample points [batch, size, size, 2], given in window widths."""
        limits = self.limits
        any_way = is_search[:, None] | self._chance(limits.any_rotation_share, 1)
        angle = self._within(1, 1) * torch.where(
            any_way, math.pi, math.radians(limits.rotation_degrees)
        )
        rotation = torch.cat([angle.cos(), angle.sin(), -angle.sin(), angle.cos()], 1)
        scale = (self._within(limits.zoom, 1) + self._within(limits.stretch, 2)).exp()
        if limits.mirror:
            # Top to bottom only: an aimed window keeps its leftmost structure on the left.
            scale[:, 1:] *= torch.where(self._chance(0.5, 1), -1, 1)
        warp = self._field(limits.elastic, 2, positions.shape[1]) * self._chance(0.5, 1, 1, 1)
        moved = (positions + warp.permute(0, 2, 3, 1)) * scale[:, None, None]
        shift = self._within(limits.shift, 1, 1, 2) * (1 + 2 * is_search[:, None, None, None])
        return moved @ rotation.reshape(-1, 1, 2, 2) + shift

    def intensities(self, images: Tensor) -> Tensor:
        limits = self.limits
        images = images.clamp_min(0) ** self._sometimes(limits.gamma, 0.7).exp()
        shading = self._field(limits.shading, 1, images.shape[2], knots=3) * self._chance(
            0.5, 1, 1, 1
        )
        images = images * (shading + self._sometimes(limits.gain, 0.7)).exp()
        # Negative blur sharpens, as some scanners' filters do.
        blurred = functional.avg_pool2d(images, 3, 1, 1)
        images = images.lerp(blurred, self._sometimes(limits.blur, 0.3))
        noise = torch.randn(images.shape, generator=self.generator, device=images.device)
        return (images + noise * self._sometimes(limits.noise, 0.3)).clamp(0, 1)

    def _uniform(self, *shape: int) -> Tensor:
        device = self.generator.device
        return torch.rand((self.batch, *shape), generator=self.generator, device=device)

    def _chance(self, share: float, *shape: int) -> Tensor:
        return self._uniform(*shape) < share

    def _within(self, limit: float, *shape: int) -> Tensor:
        return (2 * self._uniform(*shape) - 1) * limit

    def _sometimes(self, limit: float, share: float) -> Tensor:
        return self._within(limit, 1, 1, 1) * self._chance(share, 1, 1, 1)

    def _field(self, limit: float, channels: int, size: int, knots: int = 6) -> Tensor:
        """Smooth random maps. Bicubic is slow, so it only goes part of the way."""
        field = self._within(limit, channels, knots, knots)
        field = functional.interpolate(field, 24, mode="bicubic", align_corners=True)
        return functional.interpolate(field, size, mode="bilinear", align_corners=True)
