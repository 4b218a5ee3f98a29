"""Other contrast phases and other scanners, made from portal-venous scans."""

from typing import TypeVar

import torch
from torch import Tensor

from datsegment.training.draws import Draws
from datsegment.training.recipe import OrganRecipe

Hounsfield = TypeVar("Hounsfield", float, Tensor)
PLAIN_TISSUE_HU = 30  # What lies above this in soft tissue is mostly contrast agent.
BONE_HU = 240
SHIFTED_ORGAN_SHARE = 0.3


def grey(recipe: OrganRecipe, hounsfield: Hounsfield) -> Hounsfield:
    low, high = recipe.model.input.hounsfield_range
    return (hounsfield - low) / (high - low)


def change_contrast(draws: Draws, recipe: OrganRecipe, images: Tensor, classes: Tensor) -> None:
    """Scale the enhancement of the whole slab, then brighten, darken or mottle single organs."""
    limits, card = recipe.augmentation, recipe.model
    per_hu = grey(recipe, 1.0) - grey(recipe, 0.0)
    # Bone keeps its brightness. The class, added, exempts every organ from that.
    soft = (grey(recipe, BONE_HU + 20.0) - images).div_(20 * per_hu).clamp_(min=0).add_(classes)
    enhancement = (images - grey(recipe, PLAIN_TISSUE_HU)).clamp_(min=0).mul_(soft.clamp_(max=1))
    gain = torch.where(
        draws.chance(limits.plain_share, 1, 1, 1),
        draws.between(0.1, 0.5, 1, 1, 1),
        draws.sometimes(limits.enhancement, 0.7).exp(),
    )
    ranges = [(0, 0), *(limits.organ_hu.get(label.name, (0, 0)) for label in card.labels)]
    low, high = torch.tensor(ranges, device=draws.device).T * per_hu
    by_class = draws.between(low, high, len(ranges)) * draws.chance(
        SHIFTED_ORGAN_SHARE, len(ranges)
    )
    shifts = by_class.gather(1, classes.flatten(1).long()).reshape(images.shape)
    mottle = 1 + draws.field(1, 1, images.shape[2:], 24) * draws.chance(0.3, 1, 1, 1)
    # Blurred and kept off fat and gas, so that the change does not trace the label's edge.
    tissue = (images / grey(recipe, 0.0)).clamp_(0, 1)
    images.addcmul_(enhancement, gain - 1).addcmul_(blurred(shifts), tissue.mul_(mottle))


def change_scanner(draws: Draws, recipe: OrganRecipe, images: Tensor) -> None:
    limits = recipe.augmentation
    per_hu = grey(recipe, 1.0) - grey(recipe, 0.0)
    body = (images * 20).clamp_(0, 1)  # Air lies far below the range, so noise does not lift it.
    images.lerp_(blurred(images), draws.sometimes(limits.blur, 0.4))
    noise = draws.fewer(1).normal(*images.shape[1:]) * draws.sometimes(limits.noise_hu, 0.5)
    drift = draws.field(1, 1, images.shape[2:], 3) * draws.sometimes(limits.drift_hu, 0.5)
    drift += draws.sometimes(limits.drift_hu, 0.5)
    images.addcmul_(noise.add_(drift), body, value=per_hu).clamp_(0, 1)


def blurred(images: Tensor) -> Tensor:
    """By (1, 2, 1) / 4 each way. Sums in place are faster than a convolution."""
    images = images.float()
    for axis in (-1, -2):
        rest, source = images.shape[axis] - 1, images
        images = source / 2
        images.narrow(axis, 1, rest).add_(source.narrow(axis, 0, rest), alpha=0.25)
        images.narrow(axis, 0, rest).add_(source.narrow(axis, 1, rest), alpha=0.25)
    return images
