"""Batches of slabs, cut at any angle from the cached volumes."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from datsegment.imaging.scan import Array
from datsegment.training.cache import View
from datsegment.training.draws import Draws
from datsegment.training.organs import anatomy, appearance, bowel, placement
from datsegment.training.organs.mosaic import Mosaic
from datsegment.training.recipe import OrganRecipe

Batch = tuple[Tensor, Tensor]  # Images [batch, channel, y, x]; classes [batch, (slice y), x].


class OrganSampler:
    """Holds all volumes as one, end to end, so that a batch is one lookup."""

    def __init__(self, views: list[View], recipe: OrganRecipe, device: torch.device) -> None:
        self.recipe, self.device, self.settings = recipe, device, recipe.model.input
        self.counts = [len(view.pixels) for view in views]
        self.slices_per_epoch = sum(self.counts)
        # A blank rim, for the points that fall outside.
        rows, columns = np.max([view.pixels.shape[1:] for view in views], axis=0) + 2
        pixels = torch.zeros(self.slices_per_epoch, rows, columns, device=device, dtype=torch.uint8)
        self.classes = torch.zeros_like(pixels)
        starts = np.cumsum([0, *self.counts[:-1]])
        for start, view in zip(starts, views, strict=True):
            count, rows, columns = view.pixels.shape
            box = np.s_[start : start + count, 1 : rows + 1, 1 : columns + 1]
            pixels[box] = torch.from_numpy(view.pixels)
            self.classes[box] = torch.from_numpy(view.classes)
        self.mosaic = Mosaic(pixels)
        self.ends = self._per_slice(np.stack([starts, starts + self.counts - 1], axis=1))
        self.voxel_mm = self._per_slice([(*view.pixel_mm, view.slice_mm) for view in views])
        centres = self._per_slice([(*np.divide(v.centre_mm, v.pixel_mm) + 1, 0) for v in views])
        centres[:, 2] = torch.arange(len(centres))
        self.centres = centres
        areas, organ_centres = zip(*map(self._survey, views, starts), strict=True)
        self.organ_centres = self._per_slice(organ_centres)
        weights = np.concatenate([self._slice_weights(area) for area in areas])
        self.weights = torch.from_numpy(weights).to(device, torch.float32)

    def random_batch(self, step: int) -> Batch:
        recipe, limits = self.recipe, self.recipe.augmentation
        draws = Draws(recipe.seed, step, recipe.batch_size, self.device)
        own = self.drawn = draws.choice(self.weights)
        points = placement.random_points(draws, limits, self.settings, self.voxel_mm[own, 2])
        centres_mm = (self.organ_centres[own] - self.centres[own, None]) * self.voxel_mm[own, None]
        rearrangement = anatomy.Rearrangement(draws, recipe, centres_mm)
        rearrangement.aim(points)
        images, classes = self._look_up(own, points)
        rearrangement.apply(images, classes, points, lambda at: self._look_up(own, at))
        bowel.change_bowel(draws, recipe, images, classes, points)
        appearance.change_contrast(draws, recipe, images, classes)
        anatomy.other_body_parts(draws, recipe, images, classes, points)
        appearance.change_scanner(draws, recipe, images)
        placement.narrow_field(draws, limits, images, classes, points)
        return images, self._scored(classes)

    def volumes(self) -> Iterator[Batch]:
        """Each view whole and unchanged."""
        for slices in torch.arange(len(self.classes), device=self.device).split(self.counts):
            own = slices[:: self.settings.scored_slices]
            points = placement.plain_points(self.settings, self.voxel_mm[own, 2])
            images, classes = self._look_up(own, points)
            yield images, self._scored(classes)

    def _look_up(self, own: Tensor, points: placement.Points) -> Batch:
        """The first samples of `own` alone, where there are points for fewer."""
        own, each = own[: len(points.z)], placement.EACH
        centres, voxel_mm = self.centres[own][each], self.voxel_mm[own][each]
        x, y, z = (torch.addcdiv(centres[..., n], points[n], voxel_mm[..., n]) for n in range(3))
        _, rows, columns = self.classes.shape
        x, y = x.clamp_(0, columns - 1), y.clamp_(0, rows - 1)
        images = self.mosaic.at(x, y, z.clamp_(*self.ends[own][each].unbind(-1)))
        in_slice = x.round_().add(y.round_(), alpha=columns).long()
        nearest = z.round_().long().mul_(rows * columns).add_(in_slice)
        return images, self.classes.take(nearest)

    def _scored(self, classes: Tensor) -> Tensor:
        reach = self.settings.reach
        channels = [self.settings.context.index(offset) for offset in range(-reach, reach + 1)]
        return classes[:, channels].flatten(1, 2).long()

    def _survey(self, view: View, start: int) -> tuple[Array, Array]:
        """Each class's area [slice, class], and its centre [class, 3] in the joined volume."""
        count = len(self.recipe.model.class_values)
        z, y, x = np.nonzero(view.classes)
        classes = view.classes[z, y, x]
        areas = np.bincount(z * count + classes, minlength=len(view.classes) * count)
        sums = [np.bincount(classes, along, count) for along in (x + 1, y + 1, z + start)]
        centres = np.transpose(sums) / np.bincount(classes, minlength=count).clip(min=1)[:, None]
        return areas.reshape(-1, count), centres

    def _slice_weights(self, areas: Array) -> Array:
        """Volumes count equally, and organs too, so that small ones are seen often enough."""
        by_organ = ((areas > 0) / (areas > 0).sum(axis=0).clip(min=1)).sum(axis=1)
        anywhere = self.recipe.anywhere_share
        return np.asarray(anywhere / len(areas) + (1 - anywhere) * by_organ / by_organ.sum())

    def _per_slice(self, by_view: object) -> Tensor:
        repeated = np.repeat(np.array(by_view, np.float32), self.counts, axis=0)
        return torch.from_numpy(repeated).to(self.device)
