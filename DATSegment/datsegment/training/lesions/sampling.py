"""Batches of windows: tumours where they lay, tumours set into other slices, and none."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from datsegment.errors import InputError
from datsegment.imaging.scan import Array
from datsegment.inference.lesions.channels import channels
from datsegment.training.cache import View
from datsegment.training.draws import Draws, rotations
from datsegment.training.lesions.appearance import as_another_scanner
from datsegment.training.lesions.classes import TUMOUR
from datsegment.training.lesions.planes import SPOTS, Planes
from datsegment.training.recipe import LesionRecipe

Batch = tuple[Tensor, Tensor]  # Images [batch, channel, y, x]; class shares [batch, class, y, x].
PATCH_CELLS = 8  # The shape of a blended patch is drawn this much coarser than the window.


class LesionSampler:
    def __init__(self, views: list[View], recipe: LesionRecipe, device: torch.device) -> None:
        self.recipe, self.device = recipe, device
        patients = [view for view in views if (view.classes == TUMOUR).any()]
        if not patients:
            raise InputError("Training and validation each need a study with a tumour; add one.")
        self.counts = [len(view.pixels) for view in patients]
        self.tumours = Planes(patients, recipe.seed, device)
        free = [view for view in views if not (view.classes == TUMOUR).any()]
        self.free = Planes(free, recipe.seed, device)
        self.weights = torch.tensor(np.concatenate([_weights(v) for v in patients]), device=device)
        settings = recipe.model.input
        steps = (torch.arange(settings.size, device=device) - (settings.size - 1) / 2).float()
        mesh = torch.meshgrid(steps, steps, indexing="xy")
        self.positions_mm = torch.stack(mesh, dim=-1) * settings.spacing_mm

    @property
    def slices_per_epoch(self) -> int:
        return len(self.tumours)

    def random_batch(self, step: int) -> Batch:
        draws = Draws(self.recipe.seed, step, self.recipe.batch_size, self.device)
        limits, kinds = self.recipe.augmentation, draws.uniform(1, 1, 1)
        own = self.drawn = draws.choice(self.weights)
        shift_mm = draws.within(limits.shift_mm, 1, 1, 2)
        layers = self._windows(self.tumours, own, torch.zeros_like(own), shift_mm, draws)
        if self.free:
            is_free = kinds < limits.tumour_free_share
            is_blended = ~is_free & (kinds < limits.tumour_free_share + limits.blended_share)
            hosts = draws.choice(torch.ones(len(self.free), device=self.device))
            enhancing = is_free.flatten() & draws.chance(0.7)
            host = self._windows(self.free, hosts, enhancing.long(), shift_mm, draws)
            # Where fat is darker, a heart or a vessel is as many tissue levels as any tumour.
            boost = draws.between(0, limits.host_boost, 2, 1, 1).exp()
            host[:, 1:2] += (host[:, 1:2] - host[:, :1]).clamp_min(0) * (boost[:, :1] - 1)
            host[:, :2] *= torch.where(is_free, boost[:, 1:], 1)
            share = _patch_share(layers, is_free, draws)
            share = torch.where(is_free | is_blended, share, 1)
            # A study with no phase before contrast mixes with none that has one.
            share = torch.where(host[:, 4:, :1, :1] == layers[:, 4:, :1, :1], share, 1)
            layers = host.lerp(layers, share)
        pre, post, tumour, unknown, has_pre = layers.split(1, dim=1)
        images = as_another_scanner(pre, post, has_pre > 0.5, limits, draws)
        return images, _shares(tumour, unknown)

    def volumes(self) -> Iterator[Batch]:
        """Each patient's slices, centred and unchanged."""
        for own in torch.arange(len(self.tumours), device=self.device).split(self.counts):
            layers = self.tumours.cut(own, self.positions_mm, late=own < 0, mirrored=own < 0)
            pre, post, tumour, unknown, has_pre = layers.split(1, dim=1)
            yield torch.cat(channels(pre, post, has_pre), 1), _shares(tumour, unknown)

    def _windows(
        self, planes: Planes, own: Tensor, spot_kinds: Tensor, shift_mm: Tensor, draws: Draws
    ) -> Tensor:
        """As `Planes.cut` gives them, each with one spot at the shift."""
        limits = self.recipe.augmentation
        angle, scale = draws.within(math.pi, 1), draws.scale(limits.zoom, limits.stretch, True)
        warp = draws.field(limits.elastic_mm, 2, self.positions_mm.shape[:2]).permute(0, 2, 3, 1)
        places = ((self.positions_mm - shift_mm + warp) * scale) @ rotations(angle)
        places += planes.spots[own, spot_kinds, (draws.uniform() * SPOTS).long(), None, None]
        layers = planes.cut(own, places, draws.chance(limits.late_phase_share), draws.chance(0.7))
        pre, post = layers[:, :1], layers[:, 1:2]
        strength = draws.sometimes(limits.enhancement, 0.7).exp() - 1
        post += (post - pre).clamp_min(0) * strength * layers[:, 4:]
        layers[:, :2] *= draws.within(limits.gain / 2, 1, 1, 1).exp()
        return layers


def _weights(view: View) -> Array:
    """Patients count equally; a tumour's last slices have the least sure masks."""
    areas = (view.classes == TUMOUR).sum(axis=(1, 2))
    weights = 0.3 + areas / areas.max()
    return np.asarray(weights / weights.sum())


def _patch_share(layers: Tensor, is_free: Tensor, draws: Draws) -> Tensor:
    """How much of each pixel comes from the tumour's slice.

    Patches without the tumour get the same soft, ragged seam, so that a seam says nothing.
    """
    size = layers.shape[2:]
    near = functional.max_pool2d(layers[:, 2:4].sum(1, keepdim=True), PATCH_CELLS) > 0
    near = functional.max_pool2d(near.float(), 3, 1, 1)
    ragged = draws.field(1, 1, near.shape[2:], knots=4) > draws.between(-0.2, 0.9, 1, 1, 1)
    cells = torch.where(is_free, ragged * (1 - near) * draws.chance(0.6, 1, 1, 1), near + ragged)
    return functional.interpolate(cells.clamp(0, 1), size, mode="bilinear")


def _shares(tumour: Tensor, unknown: Tensor) -> Tensor:
    return torch.cat([(1 - tumour - unknown).clamp_min(0), tumour], dim=1)
