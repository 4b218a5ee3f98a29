"""Batches of windows: tumours where they lay, tumours set into other slices, and none."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from datsegment.errors import InputError
from datsegment.inference.lesions.channels import channels, unsquashed
from datsegment.training.cache import View
from datsegment.training.draws import Draws
from datsegment.training.lesions.appearance import as_another_scanner
from datsegment.training.lesions.classes import BREAST, TUMOUR, UNKNOWN
from datsegment.training.recipe import LesionRecipe

Batch = tuple[Tensor, Tensor]  # Images [batch, channel, y, x]; class shares [batch, class, y, x].
SPOTS = 32  # For each slice: the places that windows are aimed at.
PATCH_CELLS = 8  # The shape of a blended patch is drawn this much coarser than the window.


@dataclass(frozen=True)
class Plane:
    """One slice. Spots are [SPOTS, (x, y)], in millimetres from its middle."""

    pixels: Tensor
    classes: Tensor
    size_mm: Tensor
    in_breast: Tensor  # In the tumour, if there is one.
    enhancing: Tensor


class LesionSampler:
    def __init__(self, views: list[View], recipe: LesionRecipe, device: torch.device) -> None:
        self.recipe, self.device = recipe, device
        random = np.random.default_rng(recipe.seed)
        self.patients: list[list[Plane]] = []
        self.free: list[Plane] = []
        weights = []
        for view in views:
            planes = [self._plane(view, index, random) for index in range(len(view.pixels))]
            areas = (view.classes == TUMOUR).sum(axis=(1, 2))
            if areas.any():
                self.patients.append(planes)
                # Patients count equally; a tumour's last slices have the least sure masks.
                weight = 0.3 + areas / areas.max()
                weights += list(weight / weight.sum())
            else:
                self.free += planes
        if not self.patients:
            raise InputError("Training and validation each need a study with a tumour; add one.")
        self.tumours = [plane for planes in self.patients for plane in planes]
        self.weights = torch.tensor(weights, device=device)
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
        self.drawn = draws.choice(self.weights)
        tumours = [self.tumours[number] for number in self.drawn.tolist()]
        shift_mm = draws.within(limits.shift_mm, 1, 1, 2)
        layers = self._windows(tumours, [p.in_breast for p in tumours], shift_mm, draws)
        if self.free:
            is_free = kinds < limits.tumour_free_share
            is_blended = ~is_free & (kinds < limits.tumour_free_share + limits.blended_share)
            numbers = draws.choice(torch.ones(len(self.free), device=self.device))
            hosts = [self.free[number] for number in numbers.tolist()]
            bright = (is_free.flatten() & draws.chance(0.7)).tolist()
            spots = [h.enhancing if b else h.in_breast for h, b in zip(hosts, bright, strict=True)]
            host = self._windows(hosts, spots, shift_mm, draws)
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
        for planes in self.patients:
            layers = torch.stack([_cut(p, self.positions_mm, False, False) for p in planes])
            pre, post, tumour, unknown, has_pre = layers.split(1, dim=1)
            yield torch.cat(channels(pre, post, has_pre), 1), _shares(tumour, unknown)

    def _windows(
        self, planes: list[Plane], spots: list[Tensor], shift_mm: Tensor, draws: Draws
    ) -> Tensor:
        """[batch, (pre, post, tumour, unknown, has pre), y, x], each with one spot at the shift."""
        limits = self.recipe.augmentation
        angle = draws.within(math.pi, 1)
        rotation = torch.cat([angle.cos(), angle.sin(), -angle.sin(), angle.cos()], 1)
        scale = (draws.within(limits.zoom, 1) + draws.within(limits.stretch, 2)).exp()
        scale[:, 1:] *= torch.where(draws.chance(0.5, 1), -1, 1)
        warp = draws.field(limits.elastic_mm, 2, self.positions_mm.shape[:2]).permute(0, 2, 3, 1)
        moved = (self.positions_mm - shift_mm + warp) * scale[:, None, None]
        places = moved @ rotation.reshape(-1, 1, 2, 2)
        picks = (draws.uniform() * SPOTS).long().tolist()
        late, mirrored = draws.chance(limits.late_phase_share).tolist(), draws.chance(0.7).tolist()
        layers = torch.stack(
            [
                _cut(plane, places[n] + spots[n][picks[n]], late[n], mirrored[n])
                for n, plane in enumerate(planes)
            ]
        )
        pre, post = layers[:, :1], layers[:, 1:2]
        strength = draws.sometimes(limits.enhancement, 0.7).exp() - 1
        post += (post - pre).clamp_min(0) * strength * layers[:, 4:]
        layers[:, :2] *= draws.within(limits.gain / 2, 1, 1, 1).exp()
        return layers

    def _plane(self, view: View, index: int, random: np.random.Generator) -> Plane:
        pixels, classes = view.pixels[index], view.classes[index]
        size_mm = np.multiply(classes.shape[::-1], view.pixel_mm)
        chosen = classes == (TUMOUR if (classes == TUMOUR).any() else BREAST)
        rise = unsquashed(pixels[len(pixels) // 2] / 256) - unsquashed(pixels[0] / 256)

        def spots(weights: np.ndarray) -> Tensor:
            odds = weights.ravel() + 1e-9
            flat = random.choice(odds.size, SPOTS, p=odds / odds.sum())
            places = np.column_stack(np.unravel_index(flat, classes.shape)[::-1]) + 0.5
            return self._tensor((places * view.pixel_mm - size_mm / 2).astype(np.float32))

        return Plane(
            self._tensor(pixels),
            self._tensor(classes),
            self._tensor(size_mm.astype(np.float32)),
            spots(chosen),
            spots(rise.clip(0, 3) ** 2),
        )

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.device)


def _cut(plane: Plane, places_mm: Tensor, late: bool, mirrored: bool) -> Tensor:
    """Beyond the slice lies its mirror image, or nothing."""
    has_pre = len(plane.pixels) > 1
    phases = (plane.pixels[0], plane.pixels[(1 + late) * has_pre])
    layers = torch.stack([*phases, plane.classes == TUMOUR, plane.classes == UNKNOWN]).float()
    grid, beyond = 2 * places_mm / plane.size_mm, "reflection" if mirrored else "zeros"
    cut = functional.grid_sample(layers[None], grid[None], "bilinear", beyond, False)[0]
    return torch.cat([unsquashed(cut[:2] / 256), cut[2:], torch.full_like(cut[:1], has_pre)])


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
