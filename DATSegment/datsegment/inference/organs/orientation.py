"""Notices a header that says left where the anatomy says right."""

import itertools
import math
from dataclasses import replace

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging import arrays
from datsegment.imaging.scan import Array
from datsegment.inference.organs.passes import Passes, Sighting

COMPARED_SLICES = 4
USUAL_HAZE = 0.2
CLEARLY_BETTER = 1.25


def is_hazy(sighting: Sighting) -> bool:
    return _haze(sighting.pixels[sighting.pixels[:, 1:].any(axis=1)], sighting) > USUAL_HAZE


def refuse_wrong_orientation(passes: Passes, sighting: Sighting) -> None:
    if better_orientation(passes, sighting) > CLEARLY_BETTER:
        raise InputError(
            "The organs lie mirrored or turned against what the header says, so left and right "
            "cannot be told; correct the scan's orientation. Situs inversus is not supported."
        )


def better_orientation(passes: Passes, sighting: Sighting) -> float:
    """How much more clearly the network sees in the best other way to lay the slices."""
    fullest = np.argsort(-sighting.pixels[:, 1:].sum(axis=1))[:COMPARED_SLICES]
    greys, middles, inputs = passes.greys, sighting.middles[fullest], []
    crossed = replace(greys, pixels=greys.pixels.swapaxes(1, 2), pixel_mm=greys.pixel_mm[::-1])
    for laid, flips in list(itertools.product((greys, crossed), ((), (1,), (2,), (1, 2))))[1:]:
        turned = replace(laid, pixels=arrays.flipped(laid.pixels, flips))
        other = Passes(turned, passes.card, passes.predict)
        inputs.append(other.inputs(middles, other.search_frame(middles)))
    pixels = arrays.counts(passes.sure(passes.scores(arrays.joined(*inputs))), 2)
    best = max(_clarity(own, sighting) for own in np.split(pixels, len(inputs)))
    return best / _clarity(sighting.pixels[fullest], sighting)


def _clarity(pixels: Array, sighting: Sighting) -> float:
    """A mirrored liver passes for a spleen, so the organs' size alone does not tell."""
    return float(np.sqrt(pixels[:, 1:]).sum()) / _haze(pixels, sighting)


def _haze(pixels: Array, sighting: Sighting) -> float:
    """Pixels of no sure class, for each that is surely an organ's."""
    unsure = len(pixels) * math.prod(sighting.frame.shape) - pixels.sum()
    return float((1 + unsure) / (1 + pixels[:, 1:].sum()))
