"""The network's scores, kept on its own grid so that a result can be reviewed."""

import base64
import json
import zlib
from dataclasses import astuple, dataclass

import numpy as np

from datsegment.imaging import arrays
from datsegment.imaging.scan import Array, Grid

FULL = 255


@dataclass(frozen=True)
class ScoreMap:
    """`values` is [frame, structure, z, y, x], in 255ths; the background has the rest.

    Its slices are parallel to those that the network saw.
    """

    values: Array
    grid: Grid
    label_values: tuple[int, ...]  # Of the structures; none where one serves all, as for lesions.

    def structure_of(self, value: int) -> int | None:
        if not self.label_values:
            return 0
        return self.label_values.index(value) if value in self.label_values else None

    def packed(self) -> str:
        """As one line of text, for the worker's reply and for a saved scene."""
        values = base64.b64encode(zlib.compress(self.values.tobytes(), 1)).decode()
        return json.dumps([self.values.shape, astuple(self.grid), self.label_values, values])

    def background(self, frame: int) -> Array:
        return np.asarray((FULL - self.values[frame].sum(axis=0, dtype=np.int16)).clip(0), np.uint8)

    def uncertainty(self, frame: int) -> Array:
        """The chance that a voxel's label is wrong, as the network sees it, in 255ths."""
        return np.asarray(FULL - np.maximum(self.values[frame].max(axis=0), self.background(frame)))

    def doubtful_slices(self) -> list[tuple[int, int]]:
        """Frame and slice, by how many wrong voxels are to be expected there, most first."""
        doubt = np.array([self.uncertainty(n).sum(axis=(1, 2)) for n in range(len(self.values))])
        order = np.argsort(-doubt.ravel().astype(float), kind="stable")[: np.count_nonzero(doubt)]
        return [divmod(int(place), doubt.shape[1]) for place in order]

    def most_doubtful_mm(self, frame: int, index: int) -> Array:
        """The middle of a slice's doubt, in LPS."""
        weights = self.uncertainty(frame)[index] + 1e-9
        y, x = (np.average(along, weights=weights) for along in np.indices(weights.shape))
        return self.grid.to_mm(np.array([x, y, index]))


def unpacked(text: str) -> ScoreMap:
    shape, grid, label_values, values = json.loads(text)
    flat = np.frombuffer(zlib.decompress(base64.b64decode(values)), np.uint8)
    return ScoreMap(flat.reshape(shape), Grid(*map(tuple, grid)), tuple(label_values))


def quantised(scores: Array) -> Array:
    return arrays.on_host(arrays.cast(scores * FULL + 0.5, np.uint8))
