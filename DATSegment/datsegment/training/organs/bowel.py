"""What lies between the organs: little fat, as in slim patients, and loops with any contents."""

import torch
from torch import Tensor

from datsegment.training.draws import Draws
from datsegment.training.organs.appearance import blurred, grey
from datsegment.training.organs.placement import Points
from datsegment.training.recipe import OrganRecipe

TISSUE_HU = (-10, 90)
# Gas, fluid, food, and thin and thick contrast agent.
CONTENTS_HU = ((-200, -125), (-10, 30), (40, 130), (150, 260), (240, 320))
REACH_MM = 140  # From the organs' centre.


def change_bowel(
    draws: Draws, recipe: OrganRecipe, images: Tensor, classes: Tensor, points: Points
) -> None:
    """In place, in the batch's last samples."""
    count = round(recipe.augmentation.bowel_share * draws.batch)
    if not count:
        return
    draws, images, classes = draws.fewer(count), images[-count:], classes[-count:]
    shape, (x, y, _) = images.shape[2:], points.of(slice(-count, None))
    central = (4 - 4 * x.hypot(1.3 * y) / REACH_MM).clamp(0, 1)
    depths = torch.tensor(recipe.model.input.context, device=draws.device)[:, None, None] / 5

    def field(knots: int) -> Tensor:
        level, slope = draws.field(1, 2, shape, knots).split(1, dim=1)
        return torch.addcmul(level, slope, depths)

    # The fat fills up, even at an organ's rim, which would otherwise give its outline away.
    between = blurred(classes == 0)
    tissue = grey(recipe, draws.between(*TISSUE_HU, 1, 1, 1) + 35 * field(24))
    slim = (2 * draws.field(1, 1, shape, 5) + 1).clamp(0, 1) * draws.chance(0.6, 1, 1, 1) * central
    images += (tissue - images).clamp_(min=0) * (4 * between).clamp_(max=1) * (images > 0) * slim

    hollow = [recipe.model.class_of_name[name] for name in recipe.augmentation.hollow]
    room = between * (images < 0.9)  # Not in bone.
    for index in hollow:
        room += blurred(blurred(classes == index))
    inside = (5 * (field(11) - draws.between(0.1, 0.6, 1, 1, 1))).clamp_(0, 1)
    inside *= (5 * room - 4).clamp_(0, 1) * (central * draws.chance(0.7, 1, 1, 1))
    kinds = torch.tensor(CONTENTS_HU, device=draws.device, dtype=torch.float32)
    low, high = kinds[draws.choice(torch.ones_like(kinds[:, 0]))].T[..., None, None, None]
    contents = grey(recipe, draws.between(low, high, 1, 1, 1)) + (tissue - tissue.mean()) / 2
    images.lerp_(contents.clamp_(0, 1), inside)
