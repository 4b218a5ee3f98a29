"""Random numbers for one batch, on whichever device holds it."""

import copy

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional


class Draws:
    """The same for the same seed and step, so that a resumed run goes on exactly."""

    def __init__(self, seed: int, step: int, batch: int, device: torch.device) -> None:
        mixed = np.random.SeedSequence([seed, step]).generate_state(1)[0]
        self.generator = torch.Generator(device).manual_seed(int(mixed))
        self.batch, self.device = batch, device

    def fewer(self, batch: int) -> "Draws":
        """The same stream, for some of the samples."""
        fewer = copy.copy(self)
        fewer.batch = batch
        return fewer

    def choice(self, weights: Tensor) -> Tensor:
        return torch.multinomial(weights, self.batch, replacement=True, generator=self.generator)

    def uniform(self, *shape: int) -> Tensor:
        return torch.rand((self.batch, *shape), generator=self.generator, device=self.device)

    def normal(self, *shape: int) -> Tensor:
        return torch.randn((self.batch, *shape), generator=self.generator, device=self.device)

    def chance(self, share: float, *shape: int) -> Tensor:
        return self.uniform(*shape) < share

    def within(self, limit: float | Tensor, *shape: int) -> Tensor:
        return (2 * self.uniform(*shape) - 1) * limit

    def between(self, low: float | Tensor, high: float | Tensor, *shape: int) -> Tensor:
        return self.uniform(*shape) * (high - low) + low

    def sometimes(self, limit: float, share: float) -> Tensor:
        return self.within(limit, 1, 1, 1) * self.chance(share, 1, 1, 1)

    def scale(self, zoom: float, stretch: float, mirrors: bool) -> Tensor:
        """[batch, 1, 1, (x, y)]. It mirrors top to bottom only."""
        scale = (self.within(zoom, 1) + self.within(stretch, 2)).exp()
        if mirrors:
            scale[:, 1:] *= torch.where(self.chance(0.5, 1), -1, 1)
        return scale[:, None, None]

    def field(self, limit: float, channels: int, shape: tuple[int, ...], knots: int = 6) -> Tensor:
        """Smooth random maps. Bicubic is slow, so it only goes part of the way."""
        field = self.within(limit, channels, knots, knots)
        field = functional.interpolate(field, 24, mode="bicubic", align_corners=True)
        return functional.interpolate(field, shape, mode="bilinear", align_corners=True)


def rotations(angles: Tensor) -> Tensor:
    """From [batch, 1], what turns points [batch, y, x, 2] when they are multiplied by it."""
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([cos, sin, -sin, cos], 1).reshape(-1, 1, 2, 2)
