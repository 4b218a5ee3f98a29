"""Notices a header that says left where the anatomy says right."""

import itertools
from dataclasses import replace

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.scan import Array
from datsegment.inference.organs.passes import Passes, Sighting

COMPARED_SLICES = 3
CLEARLY_BETTER = 1.15


def refuse_wrong_orientation(passes: Passes, sighting: Sighting) -> None:
    if better_orientation(passes, sighting) > CLEARLY_BETTER:
        raise InputError(
            "The organs lie mirrored or turned against what the header says, so left and right "
            "cannot be told; correct the scan's orientation. Situs inversus is not supported."
        )


def better_orientation(passes: Passes, sighting: Sighting) -> float:
    """How much more the network recognises in the best other way to lay the slices."""
    own = _evidence(sighting)
    richest = np.argsort(-own)[:COMPARED_SLICES]
    greys, best = passes.greys, 0.0
    crossed = replace(greys, pixels=greys.pixels.swapaxes(1, 2), pixel_mm=greys.pixel_mm[::-1])
    for laid, flips in list(itertools.product((greys, crossed), ((), (1,), (2,), (1, 2))))[1:]:
        other = Passes(
            replace(laid, pixels=np.flip(laid.pixels, flips)), passes.card, passes.predict
        )
        best = max(best, _evidence(other.look(sighting.middles[richest])).sum())
    return float(best / own[richest].sum())


def _evidence(sighting: Sighting) -> Array:
    return np.asarray(np.sqrt(sighting.areas_mm2[:, 1:]).sum(axis=1))
