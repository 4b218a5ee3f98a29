"""How other scanners and protocols would show the same breast."""

import torch
from torch import Tensor
from torch.nn import functional

from datsegment.inference.lesions.channels import channels
from datsegment.training.draws import Draws
from datsegment.training.recipe import LesionAugmentation


def as_another_scanner(
    pre: Tensor, post: Tensor, has_pre: Tensor, limits: LesionAugmentation, draws: Draws
) -> Tensor:
    """From phases [batch, 1, y, x], in tissue levels, to the network's input."""
    shape = pre.shape[2:]
    has_pre = has_pre & ~draws.chance(limits.post_only_share, 1, 1, 1)
    # Fat is what is dark before contrast; bright fat then sets the tissue's level.
    level = pre.mean(dim=(2, 3), keepdim=True) + 1e-3
    fat = torch.sigmoid(4 * (1 - _blurred(pre) / level)) * (pre / (0.3 * level)).clamp(max=1)
    bright = draws.between(1.5, 5, 1, 1, 1) * draws.chance(limits.bright_fat_share, 1, 1, 1)
    bright = bright * has_pre[:, :, :1, :1]
    phases = (torch.cat([pre, post], 1) + bright * fat * level) / (1 + bright / 2)
    shading = draws.field(limits.shading, 1, shape, knots=3) * draws.chance(0.5, 1, 1, 1)
    gains = draws.within(limits.gain / 2, 1, 1, 1) + draws.within(limits.gain / 10, 2, 1, 1)
    phases = phases * (shading + gains).exp()
    # Negative blur sharpens, as some scanners' filters do.
    blur = draws.between(-limits.blur / 2, limits.blur, 1, 1, 1) * draws.chance(0.5, 1, 1, 1)
    phases = phases.lerp(_blurred(phases), blur)
    pre, post = (
        (phases + draws.normal(2, *shape) * draws.sometimes(limits.noise, 0.3)).abs().split(1, 1)
    )
    for axis in (2, 3):
        motion = draws.sometimes(limits.motion, 0.3).abs()
        pre = pre.lerp(pre.roll(1, axis), motion)
    return torch.cat(channels(pre, post, has_pre), dim=1)


def _blurred(images: Tensor) -> Tensor:
    return functional.avg_pool2d(images, 3, 1, 1, count_include_pad=False)
