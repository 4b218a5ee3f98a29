"""Where a slab is cut from its volume, and how much of it the scan covers."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from datsegment.inference.card import OrganInput
from datsegment.training.draws import Draws
from datsegment.training.recipe import OrganAugmentation

EACH = (slice(None), None, None, None)  # One number for each sample, against its pixels.


class Points(NamedTuple):
    """Millimetres in x and y from the organs' centre, and in z from the sample's own slice."""

    x: Tensor  # [batch, 1, y, x]
    y: Tensor
    z: Tensor  # [batch, channel, y, x]

    def of(self, samples: slice) -> "Points":
        return Points(*(along[samples] for along in self))


def plain_points(settings: OrganInput, slice_mm: Tensor) -> Points:
    x, y = _plane_mm(settings, slice_mm.device)
    z = torch.tensor(settings.context, device=x.device)[:, None, None] * slice_mm[EACH]
    return Points(x, y, z.expand(-1, -1, *settings.shape))


def random_points(
    draws: Draws, limits: OrganAugmentation, settings: OrganInput, slice_mm: Tensor
) -> Points:
    warp = draws.field(limits.elastic_mm, 3, settings.shape, 5) * draws.chance(0.7, 1, 1, 1)
    zoom = draws.within(limits.zoom, 1, 1, 1)
    x, y = (
        (along + warp[:, axis, None]) * (zoom + draws.within(limits.stretch, 1, 1, 1)).exp()
        for axis, along in enumerate(_plane_mm(settings, draws.device))
    )
    angle = draws.within(math.radians(limits.rotation_degrees), 1, 1, 1) * draws.uniform(1, 1, 1)
    x, y = turned(x, y, angle)
    tilt = math.tan(math.radians(limits.tilt_degrees))
    z = x * draws.within(tilt, 1, 1, 1) + y * draws.within(tilt, 1, 1, 1) + warp[:, 2:]
    z = z + draws.within(0.5, 1, 1, 1) * slice_mm[EACH]
    thinnest, thickest = limits.slice_mm
    step_mm = draws.between(math.log(thinnest), math.log(thickest), 1, 1, 1).exp()
    # The rest lie on the scan's own slices, where the labels are exact.
    oblique = draws.chance(limits.oblique_share, 1, 1, 1)
    step_mm = torch.where(oblique, step_mm, slice_mm[EACH])
    z = z * oblique + _context(draws, limits, settings) * step_mm
    x, y = (along + draws.within(limits.shift_mm, 1, 1, 1) for along in (x, y))
    return Points(x, y, z)


def narrow_field(
    draws: Draws, limits: OrganAugmentation, images: Tensor, classes: Tensor, points: Points
) -> None:
    """Blank all but a disc or a square, as a scan aimed at the spine or one organ does."""
    x, y = (along - draws.within(60, 1, 1, 1) for along in points[:2])
    reach = torch.where(draws.chance(0.5, 1, 1, 1), x.hypot(y), x.abs().maximum(y.abs()))
    whole = ~draws.chance(limits.narrow_field_share, 1, 1, 1)
    seen = whole | (reach < draws.between(70, 150, 1, 1, 1))
    images *= seen.float()
    classes *= seen.byte()


def turned(x: Tensor, y: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
    return x * angle.cos() - y * angle.sin(), x * angle.sin() + y * angle.cos()


def _context(draws: Draws, limits: OrganAugmentation, settings: OrganInput) -> Tensor:
    """Where a scan ends, its last slice stands in for those beyond."""
    offsets = torch.tensor(settings.context, device=draws.device)[:, None, None]
    below, above = (
        torch.where(
            draws.chance(limits.scan_end_share, 1, 1, 1), draws.between(0, 4, 1, 1, 1).floor(), 1e9
        )
        for _ in range(2)
    )
    return offsets.clamp(-below, above)


def _plane_mm(settings: OrganInput, device: torch.device) -> tuple[Tensor, Tensor]:
    y, x = (
        (torch.arange(count, device=device) - (count - 1) / 2) * settings.spacing_mm
        for count in settings.shape
    )
    return x[None], y[:, None]
