"""Runs the network along the body: sparsely to find the organs, then closely over them."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from datsegment.imaging import arrays
from datsegment.imaging.axial import Frame, GreyStack
from datsegment.imaging.masks import bounding_box, grown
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
    """What the search was sure of, in each of the slices `middles`."""

    middles: Array
    frame: Frame
    pixels: Array  # How many, [slice, class].
    organs: Array  # Where, [slice, y, x].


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
        middles = ((np.arange(parts) + 0.5) * self.count / parts).astype(int)
        frame = self.search_frame(middles)
        sure = arrays.joined(*(self.sure(scores) for _, scores in self._score(middles, frame)))
        return Sighting(middles, frame, arrays.counts(sure, 2), arrays.highest(sure[:, 1:], 1))

    def search_frame(self, middles: Array) -> Frame:
        settings = self.card.input
        return Frame(self._body_centre(middles), settings.widest_spacing_mm, settings.shape)

    def inputs(self, middles: Array, frame: Frame) -> Array:
        context = np.add.outer(middles, self.card.input.context).clip(0, self.count - 1)
        slices, places = np.unique(context, return_inverse=True)
        cut = self.greys.cut(self.greys.pixels[slices], frame)
        return cut[places.reshape(context.shape)]

    def scores(self, inputs: Array) -> Array:
        """[pass, class, slice, y, x]"""
        scores = self.predict(inputs)
        return scores.reshape(*scores.shape[:2], -1, *inputs.shape[2:])

    def sure(self, scores: Array) -> Array:
        return scores[:, :, self.card.input.reach] > SURE_SCORE

    def close_look(self, sighting: Sighting, on_progress: Callable[[float], None]) -> Scores | None:
        areas = sighting.pixels * sighting.frame.spacing_mm**2
        areas = areas * (areas >= LEAST_AREA_MM2)
        region = self._region(sighting.middles, areas[:, self.regional])
        if not region.any():
            return None
        runs = _runs(region | areas[:, self.far_reaching].any(axis=1))
        frame = self._aim(sighting.organs[np.flatnonzero(region)], sighting.frame)
        near = self._between_neighbours(sighting.middles, region)
        span = self._between_neighbours(sighting.middles, np.isin(runs, runs[region]))
        values = self._averaged(self._middles(span, near), span, frame, on_progress)
        for outside in (values[:, : near.start - span.start], values[:, near.stop - span.start :]):
            for index in self.regional:
                outside[0] += outside[index]
                outside[index] = 0
        return Scores(values, span.start, frame)

    def _middles(self, span: range, near: range) -> Array:
        """Passes overlap among the organs, and only meet beyond them."""
        scored, middles = self.card.input.scored_slices, [span.start]
        close_step = min(scored, max(1, round(CLOSE_STEP_MM / self.greys.slice_mm)))
        while middles[-1] < span[-1]:
            step = close_step if middles[-1] in near else scored
            middles.append(min(span[-1], middles[-1] + step))
        return np.array(middles)

    def _averaged(
        self, middles: Array, span: range, frame: Frame, on_progress: Callable[[float], None]
    ) -> Array:
        """With room at both ends for what the first and last pass score beyond the span."""
        scored, reach = self.card.input.scored_slices, self.card.input.reach
        shape = (len(self.card.class_values), len(span) + 2 * reach, *frame.shape)
        sums, passes = arrays.zeros(self.greys.pixels, shape, np.float32), np.zeros(shape[1], "f4")
        for part, scores in self._score(middles, frame):
            on_progress(part.start / len(middles))
            for start, own in zip((middles[part] - span.start).tolist(), scores, strict=True):
                slices = sums[:, start : start + scored]
                slices += own
                passes[start : start + scored] += 1
        sums /= arrays.beside(sums, passes[:, None, None])
        return sums[:, reach : reach + len(span)]

    def _score(self, middles: Array, frame: Frame) -> Iterator[tuple[slice, Array]]:
        for part in arrays.parts(self.greys.pixels, len(middles), PASSES_AT_ONCE):
            yield part, self.scores(self.inputs(middles[part], frame))

    def _body_centre(self, slices: Array) -> tuple[float, float]:
        tissue = self.greys.pixels[slices] > 0
        profiles = (arrays.on_host(tissue.sum(axis=(0, axis))) + 1e-6 for axis in (1, 2))
        x, y = (
            origin + mm * np.average(range(len(weights)), weights=weights)
            for weights, origin, mm in zip(
                profiles, self.greys.origin_mm, self.greys.pixel_mm, strict=True
            )
        )
        return x, y

    def _region(self, middles: Array, areas: Array) -> Array:
        """The run of searched slices that shows the most organs, and most of each."""
        seen = areas.sum(axis=1) > 0
        runs = _runs(grown(seen, (0,))) * seen  # A short gap may lie above a pelvic kidney.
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

    def _aim(self, organs: Array, searched: Frame) -> Frame:
        """The organs fill the window: slim patients, with little fat between organs, gain most."""
        box = bounding_box(arrays.highest(organs, 0))
        assert box
        low, high = np.array([[side.start, side.stop - 1] for side in box[::-1]]).T
        x, y = searched.corner_mm + (low + high) / 2 * searched.spacing_mm
        settings = self.card.input
        needed = ((high - low) * searched.spacing_mm + 2 * MARGIN_MM) / settings.shape[::-1]
        return Frame((x, y), max(*self.greys.pixel_mm, *needed), settings.shape)


def _runs(chosen: Array) -> Array:
    """Each unbroken run has a number of its own, and the rest 0."""
    return np.asarray((1 + np.cumsum(~chosen)) * chosen)
