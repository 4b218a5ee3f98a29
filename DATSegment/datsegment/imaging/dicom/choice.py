"""Picks the one stack of a folder that a model can use."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from datsegment.errors import InputError
from datsegment.imaging.dicom.images import Image
from datsegment.imaging.dicom.stacks import Stack, find_stacks, joined_cines, joined_phases
from datsegment.imaging.source import Wanted

MOST_LISTED = 12
UNKNOWN_MODALITY = "OT"


@dataclass(frozen=True)
class Choice:
    stack: Stack
    notice: str | None


def choose_stack(images: list[Image], wanted: Wanted) -> Choice:
    if not images:
        raise InputError(
            "The folder holds no DICOM scan (grey slices with their geometry); give the folder "
            "of a CT or MRI, or image files."
        )
    stacks = find_stacks(images)
    names = _names(stacks)
    chosen = _named(stacks, names, wanted.series) if wanted.series else stacks
    kinds = (wanted.modality, UNKNOWN_MODALITY)
    suited = [s for s in chosen if not wanted.modality or s.images[0].modality in kinds]
    if not suited:
        raise InputError(
            f"The model needs {wanted.modality}, but there is only {_listed(chosen, names)}; "
            "choose another model or scan."
        )
    suited = joined_phases(suited) if wanted.frames == "phases" else joined_cines(suited)
    if not suited:
        raise InputError(
            "The scan holds only subtractions; give the phases before and after contrast."
        )
    suited = [stack for stack in suited if len(stack.slices) > 1]
    if not suited:
        raise InputError(
            "The scan is a single slice, or mixes orientations or image sizes; give a whole stack."
        )
    # Only what is of no use to the model gives way: the rest is the user's choice.
    suited = _preferring(suited, lambda stack: stack.is_whole)
    if wanted.frames == "phases":
        suited = _preferring(suited, lambda stack: max(map(len, stack.slices)) > 1)
    else:
        suited = _preferring(suited, lambda stack: stack.is_cine == (wanted.frames == "cine"))
    if wanted.modality == "CT":
        suited = _preferring(suited, lambda stack: stack.plane == "axial")
    if len(suited) > 1:
        raise InputError(
            f"{len(suited)} series suit the model: {_listed(suited, names)}; choose one with "
            "--series."
        )
    (stack,) = suited
    others = len(images) > len(stack.images)
    return Choice(stack, f"Took {_listed(suited, names)}, and left the rest." if others else None)


def _names(stacks: list[Stack]) -> dict[Image, str]:
    """By each stack's first image: its series number, and a suffix where stacks share one."""
    counts = Counter(stack.images[0].series_number for stack in stacks)
    names, seen = {}, Counter[int]()
    for first in (stack.images[0] for stack in stacks):
        number = first.series_number
        seen[number] += 1
        names[first] = f"{number}.{seen[number]}" if counts[number] > 1 else str(number)
    return names


def _named(stacks: list[Stack], names: dict[Image, str], series: str) -> list[Stack]:
    def known_as(stack: Stack) -> set[str]:
        first = stack.images[0]
        return {names[first], str(first.series_number), first.series}

    asked = {name.strip() for name in series.split(",")}
    if unknown := asked.difference(*map(known_as, stacks)):
        raise InputError(
            f"There is no series {min(unknown)}, only {_listed(stacks, names)}; correct --series."
        )
    return [stack for stack in stacks if asked & known_as(stack)]


def _preferring(stacks: list[Stack], test: Callable[[Stack], bool]) -> list[Stack]:
    return list(filter(test, stacks)) or stacks


def _listed(stacks: list[Stack], names: dict[Image, str]) -> str:
    lines = [
        f"series {','.join(names[image] for image in stack.images if image in names)} "
        f"({stack.images[0].modality}, {stack.plane}, {len(stack.slices)} slices"
        + (", cine)" if stack.is_cine else ")")
        for stack in stacks[:MOST_LISTED]
    ]
    more = f" and {len(stacks) - MOST_LISTED} more" if len(stacks) > MOST_LISTED else ""
    return ", ".join(lines) + more
