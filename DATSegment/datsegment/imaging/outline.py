"""One structure's voxels, kept in their bounding box."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from datsegment.imaging.labels import Label
from datsegment.imaging.masks import Box, bounding_box, shifted
from datsegment.imaging.scan import Array

NOWHERE: Box = (slice(0, 0),) * 3


@dataclass(frozen=True)
class Outline:
    label: Label
    box: Box
    mask: Array

    @property
    def count(self) -> int:
        return int(np.count_nonzero(self.mask))

    def checksum(self) -> str:
        """Shows an edit, whichever tool made it. Stored files hold it, so it must not change."""
        ends = np.array([(side.start, side.stop) for side in self.box], "<i8")
        return f"{zlib.crc32(np.packbits(self.mask, axis=None).data, zlib.crc32(ends.data)):08x}"

    def within(self, box: Box) -> Array:
        """The part of the mask in another box, on that box."""
        mask = np.zeros([side.stop - side.start for side in box], bool)
        pairs = zip(self.box, box, strict=True)
        shared = tuple(slice(max(a.start, b.start), min(a.stop, b.stop)) for a, b in pairs)
        if all(side.stop > side.start for side in shared):
            own = self.mask[shifted(shared, [-side.start for side in self.box])]
            mask[shifted(shared, [-side.start for side in box])] = own
        return mask

    def middle(self) -> Array:
        """The index (x, y, z) of a voxel of it, near the middle of its fullest slice."""
        z = self.mask.sum(axis=(1, 2)).argmax()
        pixels = np.argwhere(self.mask[z])
        y, x = pixels[np.square(pixels - pixels.mean(axis=0)).sum(axis=1).argmin()]
        return np.asarray(np.add((x, y, z), [side.start for side in self.box[::-1]]))


def outline_of(label: Label, mask: Array, first: Iterable[int] = (0, 0, 0)) -> Outline:
    """`first` is where the mask starts in the scan."""
    box = bounding_box(mask)
    if box is None:
        return Outline(label, NOWHERE, np.zeros((0, 0, 0), bool))
    return Outline(label, shifted(box, first), mask[box].copy())


def outlines_in(volume: Array, labels: Iterable[Label]) -> list[Outline]:
    box = bounding_box(volume) or NOWHERE
    first, values = [side.start for side in box], volume[box]
    return [outline_of(label, values == label.value, first) for label in labels]


def flattened(outlines: Iterable[Outline], shape: tuple[int, ...]) -> Array:
    """Where they overlap, the later one wins."""
    volume = np.zeros(shape, np.uint8)
    for outline in outlines:
        volume[outline.box][outline.mask] = outline.label.value
    return volume
