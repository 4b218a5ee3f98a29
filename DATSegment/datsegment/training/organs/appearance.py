"""Other contrast phases and other scanners, made from portal-venous scans."""

from typing import TypeVar

import torch
from torch import Tensor
from torch.nn import functional

from datsegment.training.draws import Draws
from datsegment.training.recipe import OrganRecipe

Hounsfield = TypeVar("Hounsfield", float, Tensor)
PLAIN_TISSUE_HU = 30  # What lies above this in soft tissue is mostly contrast agent.
BONE_HU = 240
SHIFTED_ORGAN_SHARE = 0.3


def grey(recipe: OrganRecipe, hounsfield: Hounsfield) -> Hounsfield:
    low, high = recipe.model.input.hounsfield_range
    return (hounsfield - low) / (high - low)


def change_contrast(draws: Draws, recipe: OrganRecipe, images: Tensor, classes: Tensor) -> Tensor:
    """Scale the enhancement of the whole slab, then brighten, darken or mottle single organs."""
    limits, card = recipe.augmentation, recipe.model
    per_hu = grey(recipe, 1.0) - grey(recipe, 0.0)
    bone = ((images - grey(recipe, BONE_HU)) / (20 * per_hu)).clamp_(0, 1) * (classes == 0)
    enhancement = (images - grey(recipe, PLAIN_TISSUE_HU)).clamp_(min=0) * (1 - bone)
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
    return images + enhancement * (gain - 1) + _blurred(shifts) * mottle * tissue


def change_scanner(draws: Draws, recipe: OrganRecipe, images: Tensor) -> Tensor:
    limits = recipe.augmentation
    per_hu = grey(recipe, 1.0) - grey(recipe, 0.0)
    body = (images * 20).clamp_(0, 1)  # Air lies far below the range, so noise does not lift it.
    images = images.lerp(_blurred(images), draws.sometimes(limits.blur, 0.4))
    noise = draws.normal(*images.shape[1:]) * draws.sometimes(limits.noise_hu, 0.5)
    drift = draws.field(1, 1, images.shape[2:], 3) * draws.sometimes(limits.drift_hu, 0.5)
    drift += draws.sometimes(limits.drift_hu, 0.5)
    return (images + (noise + drift) * per_hu * body).clamp_(0, 1)


def _blurred(images: Tensor) -> Tensor:
    channels = images.shape[1]
    taps = torch.tensor([0.25, 0.5, 0.25], device=images.device)
    kernel = taps.outer(taps).expand(channels, 1, 3, 3)
    return functional.conv2d(images, kernel, padding=1, groups=channels)
