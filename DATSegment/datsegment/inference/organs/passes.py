"""Runs the network along the body: sparsely to find the organs, then closely over them."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from datsegment.imaging.axial import Frame, GreyStack
from datsegment.imaging.masks import bounding_box, grown, pieces
from datsegment.imaging.scan import Array
from datsegment.inference.card import OrganCard
from datsegment.inference.runtime import Predict

SEARCH_STEP_MM, FEWEST_SEARCHED = 27, 6
CLOSE_STEP_MM = 6  # Passes this far apart overlap, and their scores are averaged.
SURE_SCORE = 0.8
LEAST_AREA_MM2 = 100
MARGIN_MM = 10
PASSES_AT_ONCE = 16


@dataclass(frozen=True)
class Scores:
    """`values` is [class, slice, y, x], for the slices of a `GreyStack` from `first` on."""

    values: Array
    first: int
    frame: Frame


@dataclass(frozen=True)
class Sighting:
    """What the search found: `sure` is [searched slice, class, y, x]."""

    middles: Array
    sure: Array
    frame: Frame

    @property
    def areas_mm2(self) -> Array:
        return np.asarray(np.count_nonzero(self.sure, axis=(2, 3)) * self.frame.spacing_mm**2)


class Passes:
    def __init__(self, greys: GreyStack, card: OrganCard, predict: Predict) -> None:
        self.greys, self.card, self.predict = greys, card, predict
        self.count = len(greys.pixels)
        beyond = {card.class_of_name[name] for name in card.postprocessing.beyond_region}
        self.far_reaching = sorted(beyond)
        self.regional = sorted(set(card.class_of_name.values()) - beyond)

    def search(self) -> Sighting:
        parts = math.ceil(self.count * self.greys.slice_mm / SEARCH_STEP_MM)
        parts = min(self.count, max(parts, FEWEST_SEARCHED))
        return self.look(((np.arange(parts) + 0.5) * self.count / parts).astype(int))

    def look(self, middles: Array) -> Sighting:
        settings = self.card.input
        frame = Frame(self._body_centre(middles), settings.widest_spacing_mm, settings.shape)
        scored = self._score(middles.tolist(), frame)
        return Sighting(
            middles, np.array([s[:, settings.reach] > SURE_SCORE for s in scored]), frame
        )

    def close_look(self, sighting: Sighting, on_progress: Callable[[float], None]) -> Scores | None:
        areas = sighting.areas_mm2
        areas = areas * (areas >= LEAST_AREA_MM2)
        region = self._region(sighting.middles, areas[:, self.regional])
        if not region.any():
            return None
        (runs,) = pieces(np.atleast_2d(region | areas[:, self.far_reaching].any(axis=1)))
        wanted = np.isin(runs, runs[region])
        frame = self._aim(sighting.sure[region], sighting.frame)
        near = self._between_neighbours(sighting.middles, region)
        span = self._between_neighbours(sighting.middles, wanted)
        settings, middles = self.card.input, [span.start]
        close_step = min(settings.scored_slices, max(1, round(CLOSE_STEP_MM / self.greys.slice_mm)))
        while middles[-1] < span[-1]:
            step = close_step if middles[-1] in near else settings.scored_slices
            middles.append(min(span[-1], middles[-1] + step))
        values = np.zeros((len(self.card.class_values), len(span), *frame.shape), np.float32)
        weights = np.zeros(len(span), np.float32)
        for done, (middle, scores) in enumerate(
            zip(middles, self._score(middles, frame), strict=True)
        ):
            on_progress(done / len(middles))
            for offset in range(-settings.reach, settings.reach + 1):
                if (index := middle + offset) in span:
                    values[:, index - span.start] += scores[:, settings.reach + offset]
                    weights[index - span.start] += 1
        values /= weights[:, None, None]
        for index in set(span) - set(near):
            outside = values[:, index - span.start]
            outside[0] += outside[self.regional].sum(axis=0)
            outside[self.regional] = 0
        return Scores(values, span.start, frame)

    def _score(self, middles: Sequence[int], frame: Frame) -> Iterator[Array]:
        """For each middle slice, [class, slice, y, x]."""
        cut = cache(lambda index: self.greys.cut(self.greys.pixels[index], frame))
        context = np.add.outer(middles, self.card.input.context).clip(0, self.count - 1)
        for start in range(0, len(middles), PASSES_AT_ONCE):
            slabs = context[start : start + PASSES_AT_ONCE].tolist()
            scores = self.predict(np.array([[cut(index) for index in slab] for slab in slabs]))
            yield from scores.reshape(*scores.shape[:2], -1, *frame.shape)

    def _body_centre(self, slices: Array) -> tuple[float, float]:
        tissue = (self.greys.pixels[slices] > 0).sum(axis=0) + 1e-6
        x, y = (
            origin + mm * np.average(range(tissue.shape[1 - axis]), weights=tissue.sum(axis=axis))
            for axis, origin, mm in zip(
                (0, 1), self.greys.origin_mm, self.greys.pixel_mm, strict=True
            )
        )
        return x, y

    def _region(self, middles: Array, areas: Array) -> Array:
        """The run of searched slices that shows the most organs, and most of each."""
        seen = np.atleast_2d(areas.any(axis=1))
        (runs,) = pieces(grown(seen, (1,))) * seen  # A short gap may lie above a pelvic kidney.
        evidence = np.bincount(runs, np.sqrt(areas).sum(axis=1))
        run = (runs == evidence.argmax()) & (runs > 0)
        after_mm = np.subtract.outer(middles, middles).T * self.greys.slice_mm
        stretches = (after_mm >= 0) & (after_mm <= self.card.postprocessing.region_mm) & run
        return np.asarray(stretches[(stretches @ np.sqrt(areas).sum(axis=1)).argmax()])

    def _between_neighbours(self, middles: Array, chosen: Array) -> range:
        """The slices between the last searched one that was empty and the next."""
        (found,) = chosen.nonzero()
        bounds = [0, *middles.tolist(), self.count - 1]
        return range(bounds[found[0]], bounds[found[-1] + 2] + 1)

    def _aim(self, sure: Array, searched: Frame) -> Frame:
        """The organs fill the window: slim patients, with little fat between organs, gain most."""
        box = bounding_box(np.asarray(sure[:, 1:].any(axis=(0, 1))))
        assert box
        low, high = np.array([[side.start, side.stop - 1] for side in box[::-1]]).T
        x, y = searched.corner_mm + (low + high) / 2 * searched.spacing_mm
        settings = self.card.input
        needed = ((high - low) * searched.spacing_mm + 2 * MARGIN_MM) / settings.shape[::-1]
        return Frame((x, y), max(*self.greys.pixel_mm, *needed), settings.shape)
