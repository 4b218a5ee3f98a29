"""Notices a header that says left where the anatomy says right."""

import itertools
from dataclasses import replace

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.scan import Array
from datsegment.inference.organs.passes import Passes, Sighting

COMPARED_SLICES = 4
USUAL_HAZE = 0.2
CLEARLY_BETTER = 1.25


def is_hazy(sighting: Sighting) -> bool:
    return _haze(sighting.sure[sighting.areas_mm2[:, 1:].sum(axis=1) > 0]) > USUAL_HAZE


def refuse_wrong_orientation(passes: Passes, sighting: Sighting) -> None:
    if better_orientation(passes, sighting) > CLEARLY_BETTER:
        raise InputError(
            "The organs lie mirrored or turned against what the header says, so left and right "
            "cannot be told; correct the scan's orientation. Situs inversus is not supported."
        )


def better_orientation(passes: Passes, sighting: Sighting) -> float:
    """How much more clearly the network sees in the best other way to lay the slices."""
    fullest = np.argsort(-sighting.areas_mm2[:, 1:].sum(axis=1))[:COMPARED_SLICES]
    greys, best = passes.greys, 0.0
    crossed = replace(greys, pixels=greys.pixels.swapaxes(1, 2), pixel_mm=greys.pixel_mm[::-1])
    for laid, flips in list(itertools.product((greys, crossed), ((), (1,), (2,), (1, 2))))[1:]:
        other = Passes(
            replace(laid, pixels=np.flip(laid.pixels, flips)), passes.card, passes.predict
        )
        best = max(best, _clarity(other.look(sighting.middles[fullest]).sure))
    return best / _clarity(sighting.sure[fullest])


def _clarity(sure: Array) -> float:
    """A mirrored liver passes for a spleen, so the organs' size alone does not tell."""
    return float(np.sqrt(np.count_nonzero(sure[:, 1:], axis=(2, 3))).sum()) / _haze(sure)


def _haze(sure: Array) -> float:
    """Pixels of no sure class, for each that is surely an organ's."""
    return float((1 + np.sum(~sure.any(axis=1))) / (1 + np.sum(sure[:, 1:])))
