"""Slices of DCE studies, of any size, held so that a batch of windows takes few calls to cut."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from datsegment.imaging.scan import Array
from datsegment.inference.lesions.channels import unsquashed
from datsegment.training.cache import View
from datsegment.training.lesions.classes import BREAST, TUMOUR, UNKNOWN

SPOTS = 32  # For each slice: the places that windows are aimed at.


class Planes:
    """`spots` is [plane, (in the tumour or else the breast, enhancing), SPOTS, (x, y)].

    Places are in millimetres from a plane's middle.
    """

    def __init__(self, views: list[View], seed: int, device: torch.device) -> None:
        random = np.random.default_rng(seed)
        slices = [(view, n) for view in views for n in range(len(view.pixels))]
        self.layers = [torch.tensor(_layers(*own), device=device)[None] for own in slices]
        self.has_pre, self.size_mm, self.spots = (
            torch.tensor(np.array(values, np.float32), device=device)
            for values in (
                [view.pixels.shape[1] > 1 for view, _ in slices],
                [_size_mm(view) for view, _ in slices],
                [_spots(*own, random) for own in slices],
            )
        )

    def __len__(self) -> int:
        return len(self.layers)

    def cut(self, numbers: Tensor, places_mm: Tensor, late: Tensor, mirrored: Tensor) -> Tensor:
        """[batch, (pre, post, tumour, unknown, has pre), y, x].

        Beyond a slice lies its mirror image, or nothing.
        """
        grids = (2 * places_mm / self.size_mm[numbers, None, None]).split(1)
        cuts = [
            functional.grid_sample(
                self.layers[number].float(), grid, "bilinear", "reflection" if m else "zeros", False
            )
            for number, grid, m in zip(numbers.tolist(), grids, mirrored.tolist(), strict=True)
        ]
        pre, early, last, masks = torch.cat(cuts).split([1, 1, 1, 2], dim=1)
        post = torch.where(late[:, None, None, None], last, early)
        has_pre = self.has_pre[numbers, None, None, None].expand_as(pre)
        return torch.cat([unsquashed(pre / 256), unsquashed(post / 256), masks, has_pre], dim=1)


def _layers(view: View, index: int) -> Array:
    """Pre, early, late, tumour and unknown. A study's only phase stands for all three."""
    classes = view.classes[index]
    phases = np.broadcast_to(view.pixels[index], (3, *classes.shape))
    return np.stack([*phases, classes == TUMOUR, classes == UNKNOWN])


def _size_mm(view: View) -> Array:
    return np.asarray(np.multiply(view.classes.shape[:0:-1], view.pixel_mm))


def _spots(view: View, index: int, random: np.random.Generator) -> Array:
    pixels, classes = view.pixels[index], view.classes[index]
    chosen = classes == (TUMOUR if (classes == TUMOUR).any() else BREAST)
    rise = unsquashed(pixels[len(pixels) // 2] / 256) - unsquashed(pixels[0] / 256)
    odds = (weights.ravel() + 1e-9 for weights in (chosen, rise.clip(0, 3) ** 2))
    flat = [random.choice(classes.size, SPOTS, p=own / own.sum()) for own in odds]
    places = np.stack(np.unravel_index(flat, classes.shape)[::-1], axis=-1) + 0.5
    return np.asarray(places * view.pixel_mm - _size_mm(view) / 2)
