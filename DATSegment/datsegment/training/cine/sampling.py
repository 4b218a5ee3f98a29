"""Batches of windows, drawn from the cached views."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from datsegment.imaging.scan import Array
from datsegment.imaging.stack import in_plane_rotation, neighbour_slices
from datsegment.training.cache import View
from datsegment.training.cine.augmentation import Augmenter
from datsegment.training.draws import Draws
from datsegment.training.recipe import CineRecipe

Batch = tuple[Tensor, Tensor]  # Images [batch, channel, y, x]; class shares [batch, class, y, x].


class CineSampler:
    """Holds every slice on the device, padded to one size, so that a batch is one gather."""

    def __init__(self, views: list[View], recipe: CineRecipe, device: torch.device) -> None:
        self.recipe, self.device = recipe, device
        self.counts = [len(view.pixels) for view in views]
        self.shape = np.max([view.pixels.shape[1:] for view in views], axis=0)
        self.pixels = self._joined([self._padded(view.pixels) for view in views])
        self.classes = self._joined([self._padded(view.classes) for view in views])
        context_mm = recipe.model.input.context_mm
        starts = np.cumsum([0, *self.counts[:-1]])
        self.neighbours = self._joined(
            [
                start + neighbour_slices(count, view.slice_mm, context_mm)
                for view, start, count in zip(views, starts, self.counts, strict=True)
            ]
        )
        self.placements = self._per_slice([self._placement(view) for view in views])
        self.is_search = self._per_slice([view.is_search for view in views])
        self.weights = self._joined([self._slice_weights(view) for view in views])
        for searching, share in ((True, recipe.search_share), (False, 1 - recipe.search_share)):
            chosen = self.is_search == searching
            self.weights[chosen] *= share / self.weights[chosen].sum()
        size = recipe.model.input.size
        steps = (torch.arange(size, device=device) - (size - 1) / 2) / size
        self.positions = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), dim=-1)

    @property
    def slices_per_epoch(self) -> int:
        return int((~self.is_search).sum())

    def random_batch(self, step: int) -> Batch:
        draws = Draws(self.recipe.seed, step, self.recipe.batch_size, self.device)
        own = self.drawn = draws.choice(self.weights)
        augmenter = Augmenter(self.recipe.augmentation, draws)
        positions = augmenter.positions(self.positions[None], self.is_search[own])
        images, shares = self._cut(own, augmenter.neighbours(self.neighbours[own], own), positions)
        return augmenter.intensities(images), shares

    def volumes(self) -> Iterator[Batch]:
        """Each view whole and unchanged."""
        for own in torch.arange(len(self.pixels), device=self.device).split(self.counts):
            yield self._cut(own, self.neighbours[own], self.positions[None])

    def _cut(self, own: Tensor, neighbours: Tensor, positions: Tensor) -> Batch:
        placements = self.placements[own][:, None]
        grid = positions @ placements[:, :, :2] + placements[:, :, 2:]
        values = torch.arange(1, len(self.recipe.model.class_values), device=self.device)
        masks = self.classes[own][:, None] == values[:, None, None]
        layers = torch.cat([self.pixels[neighbours] / 255, masks], dim=1)
        cut = functional.grid_sample(layers, grid, align_corners=True)
        images, shares = cut.split([neighbours.shape[1], len(values)], dim=1)
        return images, torch.cat([1 - shares.sum(1, keepdim=True), shares], dim=1)

    def _placement(self, view: View) -> Array:
        """[3, 2]: takes (x, y, 1), in window widths, to `grid_sample`'s -1..1."""
        settings = self.recipe.model.input
        spacing_mm = (
            settings.search if settings.search and view.is_search else settings
        ).spacing_mm
        axes_mm = in_plane_rotation(view.angle).T * spacing_mm * settings.size
        placement = (
            np.vstack([axes_mm, view.centre_mm]) / view.pixel_mm * 2 / (self.shape[::-1] - 1)
        )
        placement[2] -= 1
        return np.asarray(placement, np.float32)

    def _slice_weights(self, view: View) -> Array:
        """Volumes count equally. Most errors lie where the labels change sharply between slices."""
        classes = np.pad(view.classes, ((1, 1), (0, 0), (0, 0)))
        largest_area = np.count_nonzero(classes, axis=(1, 2)).max() or 1
        change = np.count_nonzero(np.diff(classes, axis=0), axis=(1, 2)) / largest_area
        weights = 1 + self.recipe.change_weight * np.maximum(change[:-1], change[1:]) ** 2
        return np.asarray(weights / weights.sum(), np.float32)

    def _padded(self, array: Array) -> Array:
        rows, columns = self.shape - array.shape[1:]
        return np.pad(array, ((0, 0), (0, rows), (0, columns)))

    def _joined(self, arrays: list[Array]) -> Tensor:
        return torch.from_numpy(np.concatenate(arrays)).to(self.device)

    def _per_slice(self, values: list[Array] | list[bool]) -> Tensor:
        return self._joined([np.repeat(np.array(values), self.counts, axis=0)])
