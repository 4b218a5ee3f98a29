"""Anatomy that a small training set lacks: moved and missing organs, heads and limbs."""

import math
from collections.abc import Callable

import torch
from torch import Tensor

from datsegment.training.draws import Draws
from datsegment.training.organs.appearance import blurred, grey
from datsegment.training.organs.placement import EACH, Points, turned
from datsegment.training.recipe import OrganRecipe

REMOVED_SHARE = 0.35  # Of the organs that are taken from their place.
SEEN_WITHIN_MM = 50
FAT_HU = -100


class Rearrangement:
    """In the batch's first samples, one organ is cut out, and pasted elsewhere or left missing."""

    def __init__(self, draws: Draws, recipe: OrganRecipe, centres_mm: Tensor) -> None:
        limits, index_of = recipe.augmentation, recipe.model.class_of_name
        self.recipe, self.count = recipe, round(limits.moved_organ_share * draws.batch)
        table = [[index_of[name], *vars(move).values()] for name, move in limits.moves.items()]
        moves = torch.tensor(table or [[-1, 0, 0, 0]], device=draws.device, dtype=torch.float32)
        index, drop_mm, turn_degrees, growth = moves[draws.choice(torch.ones_like(moves[:, 0]))].T
        centre = centres_mm[torch.arange(draws.batch), index.long()]
        # Organs that sink or swell also move towards the midline.
        goal = centre * draws.between(0.5, 1, 1) + draws.within(12, 3)
        goal[:, 2] = centre[:, 2] - draws.uniform() * drop_mm
        angle, scale = draws.within(turn_degrees.deg2rad()), draws.between(-0.1, growth).exp()
        pasted = ~draws.chance(REMOVED_SHARE)
        level_mm = torch.where(pasted, goal[:, 2], centre[:, 2]) + draws.within(SEEN_WITHIN_MM)
        self.index, self.centre, self.goal, self.angle, self.scale, self.pasted, self.level_mm = (
            value[: self.count][EACH]
            for value in (index, centre, goal, angle, scale, pasted, level_mm)
        )

    def aim(self, points: Points) -> None:
        """Few slabs would meet the change by chance."""
        points.z[: self.count] += self.level_mm

    def apply(
        self,
        images: Tensor,
        classes: Tensor,
        points: Points,
        look_up: Callable[[Points], tuple[Tensor, Tensor]],
    ) -> None:
        if not (count := self.count):
            return
        x, y, z = ((points[n][:count] - self.goal[..., n]) / self.scale for n in range(3))
        source = zip((*turned(x, y, self.angle), z), self.centre.unbind(-1), strict=True)
        organ, its_classes = look_up(Points(*(along + centre for along, centre in source)))
        # The bed fills with bowel and fat, here another sample's.
        bowel = blurred(classes[-count:] > 0).lt(0.01) & (images[-count:] < 0.9)
        filling = torch.where(bowel, images[-count:], grey(self.recipe, FAT_HU))
        images, classes = images[:count], classes[:count]
        images.lerp_(filling, (3 * blurred(classes == self.index)).clamp_(max=1))
        classes.masked_fill_(classes == self.index, 0)
        arrived = (its_classes == self.index) & (classes == 0) & self.pasted
        images.lerp_(organ, (2 * blurred(arrived)).clamp_(max=1))
        classes.copy_(torch.where(arrived, its_classes, classes))


def other_body_parts(
    draws: Draws, recipe: OrganRecipe, images: Tensor, classes: Tensor, points: Points
) -> None:
    """Swap some of the last samples for a drawn head or pair of limbs, which hold no organ."""
    expected = recipe.augmentation.other_body_part_share * draws.batch
    if not (count := math.ceil(expected)):
        return
    draws, images, classes = draws.fewer(count), images[-count:], classes[-count:]

    def number(low: float, high: float) -> Tensor:
        return draws.between(low, high, 1, 1, 1)

    is_head, shape = draws.chance(0.5, 1, 1, 1), images.shape[2:]
    x, y, _ = points.of(slice(-count, None))
    width_mm = number(45, 90)
    x = torch.where(is_head, x, x.abs() - width_mm * number(1, 1.3))
    radius = x.hypot(y / number(0.95, 1.3)) / width_mm + draws.field(0.05, 1, shape)
    outline = number(0.65, 0.92)
    skull = is_head & (radius > outline) & (radius < 0.96)
    muscle = radius + draws.field(0.1, 1, shape, 16) * ~is_head < outline
    shaft = ~is_head & (radius < number(0.12, 0.35))
    texture = draws.field(1, 1, shape, 24) * number(2, 25)
    hounsfield = torch.where(muscle, number(20, 70), FAT_HU) + texture
    hounsfield = torch.where(radius > 0.96, number(-60, 50), hounsfield)
    hounsfield = hounsfield.masked_fill(skull | shaft, 1000).masked_fill(radius > 1, -1000)
    drawn = blurred(grey(recipe, hounsfield).clamp(0, 1))
    swapped = draws.chance(expected / count, 1, 1, 1)
    images.lerp_(drawn, swapped.float())
    classes *= ~swapped
