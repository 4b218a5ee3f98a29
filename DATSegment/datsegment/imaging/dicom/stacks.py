"""Groups images into stacks: the volumes and cines that a folder holds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from datsegment.errors import InputError
from datsegment.imaging.dicom.images import SUBTRACTED, Image

SAME_PLACE_MM = 0.05
FEWEST_OF_A_WHOLE_STACK = 5


@dataclass(frozen=True)
class Stack:
    """Parallel images of one size."""

    images: list[Image]

    @cached_property
    def slices(self) -> list[list[Image]]:
        """The images at each position, along the normal, without second copies."""
        normal, depth = self.images[0].direction[:, 2], -np.inf
        slices: list[list[Image]] = []
        for image in sorted(self.images, key=lambda image: image.position @ normal):
            if image.position @ normal - depth > SAME_PLACE_MM:
                slices.append([])
                depth = float(image.position @ normal)
            slices[-1].append(image)
        return [_without_copies(images) for images in slices]

    @property
    def is_whole(self) -> bool:
        return len(self.slices) >= FEWEST_OF_A_WHOLE_STACK

    @property
    def is_cine(self) -> bool:
        return any(len({_moment(image) for image in images}) > 1 for images in self.slices)

    @property
    def plane(self) -> str:
        return ("sagittal", "coronal", "axial")[np.abs(self.images[0].direction[:, 2]).argmax()]


def find_stacks(images: list[Image]) -> list[Stack]:
    stacks = []
    for series in _grouped(images, lambda image: (image.series, image.technique)):
        for parallel in _parallel(series):
            stacks += _split_passes(Stack(parallel))
    return sorted(stacks, key=lambda stack: stack.images[0].series_number)


def joined_cines(stacks: list[Stack]) -> list[Stack]:
    """Scanners often store each breath-hold of a cine as a series of its own."""
    cines = {stack.images[0]: stack for stack in stacks if stack.is_cine}
    joined = []
    for alike in _grouped(cines, lambda image: (image.study, image.technique)):
        for firsts in _parallel(alike):
            parts = [cines[first] for first in firsts]
            if sum(part.is_whole for part in parts) > 1:
                joined += parts
            else:
                joined.append(Stack([image for part in parts for image in part.images]))
    return joined + [stack for stack in stacks if not stack.is_cine]


def joined_phases(stacks: list[Stack]) -> list[Stack]:
    """The passes of a dynamic MRI, in one series or in one each; subtractions are left out."""
    passes = {s.images[0]: s for s in stacks if s.images[0].protocol != SUBTRACTED}
    return [
        Stack([image for first in firsts for image in passes[first].images])
        for alike in _grouped(passes, lambda image: (image.study, image.technique, image.protocol))
        for firsts in _parallel(alike)
    ]


def phases_by_slice(stack: Stack) -> list[list[Image]]:
    """Each slice's images in the order that they were taken."""
    if len(counts := sorted({len(images) for images in stack.slices})) > 1:
        raise InputError(
            f"The slices have {counts[0]} to {counts[-1]} phases each, so some are missing or "
            "lie elsewhere; export the study again, or list whole phases, as in --series 2,4."
        )

    def order(image: Image) -> tuple[object, ...]:
        numbers = (image.series_number, image.acquisition, image.instance, image.frame)
        return image.clock if timed else "", numbers[0], *_moment(image)[::-1], *numbers[1:]

    timed = all(image.clock for image in stack.images)
    return [sorted(images, key=order) for images in stack.slices]


def frames_by_slice(stack: Stack) -> tuple[list[list[Image]], int]:
    """Each slice's images in the order of time, and how many slices were taken again."""
    takes = [_takes(images) for images in stack.slices]
    usual = Counter(len(take) for own in takes for take in own).most_common(1)[0][0]
    slices = [max(own[::-1], key=lambda take: len(take) == usual) for own in takes]
    repeated = sum(len(own) > 1 for own in takes)
    if repeated > len(slices) / 2:
        raise InputError(
            "Most slices were taken more than once, so there are several cines; list the series "
            "of one with --series, as in --series 5,6,7."
        )
    if len(counts := sorted({len(frames) for frames in slices})) > 1:
        raise InputError(
            f"The slices have {counts[0]} to {counts[-1]} images each, so some are missing or "
            "repeated; export the series again."
        )
    if any(len({_moment(image) for image in frames}) < len(frames) for frames in slices):
        raise InputError(
            "Images at one position lack different trigger times, so their order is unknown; "
            "export one volume or one cine."
        )
    return [sorted(frames, key=_moment) for frames in slices], repeated


def _moment(image: Image) -> tuple[float, int]:
    return image.trigger_ms or 0.0, image.time_index or 0


def _takes(images: list[Image]) -> list[list[Image]]:
    """The times that one position was imaged, earliest first."""
    ordered = sorted(images, key=lambda image: (image.series_number, image.acquisition))
    takes = []
    for series in _grouped(ordered, lambda image: image.series):
        repeats = len({_moment(image) for image in series}) < len(series)
        parts = _grouped(series, lambda image: image.acquisition)
        takes += parts if repeats and min(map(len, parts)) > 1 else [series]
    return takes


def _split_passes(stack: Stack) -> list[Stack]:
    """One CT series may hold a pass for each contrast phase."""
    if stack.is_cine or max(map(len, stack.slices)) == 1:
        return [stack]
    ordered = sorted(stack.images, key=lambda image: image.acquisition)
    return [Stack(images) for images in _grouped(ordered, lambda image: image.acquisition)]


def _without_copies(images: list[Image]) -> list[Image]:
    """Copies go by content: some anonymisers give all images one UID."""
    kept: list[Image] = []
    for alike in _grouped(images, lambda image: (image.series, image.frame, _moment(image))):
        kept += {im.path.read_bytes(): im for im in alike}.values() if len(alike) > 1 else alike
    return kept


def _parallel(images: Iterable[Image]) -> list[list[Image]]:
    groups: list[list[Image]] = []
    for image in images:
        group = next((group for group in groups if _same_plane(image, group[0])), None)
        if group is None:
            groups.append([image])
        else:
            group.append(image)
    return groups


def _same_plane(one: Image, other: Image) -> bool:
    changes = (
        *np.subtract(one.pixel_mm, other.pixel_mm),
        *(one.orientation - other.orientation).flat,
    )
    return one.shape == other.shape and max(map(abs, changes)) < 1e-3


def _grouped(images: Iterable[Image], key: Callable[[Image], Hashable]) -> list[list[Image]]:
    groups = defaultdict(list)
    for image in images:
        groups[key(image)].append(image)
    return list(groups.values())
