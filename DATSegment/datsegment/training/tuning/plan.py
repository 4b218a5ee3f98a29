"""Which structures the new model has, and what each was in the old one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from datsegment.imaging.labels import TISSUE, Label
from datsegment.imaging.scan import Array
from datsegment.inference.card import Card, CineCard, OrganCard
from datsegment.training.tuning.survey import Surveyed

SWALLOWED, UNRELATED = 0.6, 0.1  # Shares of an old structure that lie in a labelled one.
NEW_COLOURS = ((250, 160, 60), (70, 190, 190), (200, 110, 220), (170, 200, 70))


@dataclass(frozen=True)
class Plan:
    labels: tuple[Label, ...]
    same_as: dict[int, int]  # New values, and the old ones that meant the same.
    nearest: dict[int, int]  # New values, and the old one, or 0, that is most like each.
    notices: tuple[str, ...]
    scattered: tuple[str, ...]  # New structures that must not be cut down to their largest piece.


def plan_labels(old: Sequence[Label], surveyed: list[Surveyed], named: Sequence[Label]) -> Plan:
    """The data's values stand. Without `named`, a value means what it meant, unless it cannot."""
    values = sorted({value for own in surveyed for value in own.values})
    names = {label.value: label for label in named}
    is_old_set = values == sorted(label.value for label in old)
    labels, same_as, nearest, remaining = [], {}, {}, list(old)
    for value in values:
        overlaps = np.sum([own.overlaps for own in surveyed if value in own.values], axis=0)
        shares, given = _shares(overlaps, value, old), names.get(value)
        namesake = _namesake(old, value, given)
        swallowed = {o for o, share in shares.items() if share > SWALLOWED} - {namesake}
        lies_elsewhere = bool(namesake and not given and shares.get(namesake, 1) < UNRELATED)
        if namesake and (is_old_set or not (swallowed or lies_elsewhere)):
            labels.append(replace(namesake, value=value))
            same_as[value], swallowed = namesake.value, set()
        else:
            labels.append(_new_label(value, given, namesake))
            nearest[value] = int(overlaps[value].argmax())
            if namesake and not given:  # Another convention: the data's labels are all there is.
                swallowed = set(old)
        remaining = [o for o in remaining if o is not namesake and o not in swallowed]
    for label in remaining:
        taken = {own.value for own in labels}
        value = max(*taken, *(o.value for o in old)) + 1 if label.value in taken else label.value
        labels.append(replace(label, value=value))
        same_as[value] = label.value
    labels.sort(key=lambda label: label.value)
    in_pieces = {value for own in surveyed for value in own.scattered} - set(same_as)
    scattered = tuple(label.name for label in labels if label.value in in_pieces)
    return Plan(
        tuple(labels), same_as, nearest | same_as, _notices(old, labels, same_as), scattered
    )


def card_for(old: Card, plan: Plan) -> Card:
    """Settings that name a structure follow it, or go with it."""
    if isinstance(old, CineCard) and (search := old.input.search):
        new_value = {before: value for value, before in plan.same_as.items()}
        search = replace(search, leftmost=new_value.get(search.leftmost or 0))
        whole = old.postprocessing.largest_component and not plan.scattered
        return replace(
            old,
            labels=plan.labels,
            input=replace(old.input, search=search),
            postprocessing=replace(old.postprocessing, largest_component=whole),
        )
    if isinstance(old, OrganCard):
        names = {label.name for label in plan.labels if label.value in plan.same_as}
        before = old.postprocessing
        beyond = tuple(name for name in before.beyond_region if name in names)
        settings = replace(
            before,
            beyond_region=beyond if len(beyond) < len(plan.labels) else (),
            winding=(*(name for name in before.winding if name in names), *plan.scattered),
            usual_ml={name: ml for name, ml in before.usual_ml.items() if name in names},
        )
        return replace(old, labels=plan.labels, postprocessing=settings)
    return replace(old, labels=plan.labels)


def _shares(overlaps: Array, value: int, old: Sequence[Label]) -> dict[Label, float]:
    sizes = overlaps.sum(axis=0)
    return {o: float(overlaps[value, o.value] / sizes[o.value]) for o in old if sizes[o.value]}


def _namesake(old: Sequence[Label], value: int, given: Label | None) -> Label | None:
    return next((o for o in old if (o.name == given.name if given else o.value == value)), None)


def _new_label(value: int, given: Label | None, namesake: Label | None) -> Label:
    if given is None:
        colour = NEW_COLOURS[(value - 1) % len(NEW_COLOURS)]
        return Label(value, f"Label {value}", colour, TISSUE, TISSUE)
    # An old code would make it count in the old structure's measurements.
    return replace(given, snomed=TISSUE) if namesake and given.snomed == namesake.snomed else given


def _notices(old: Sequence[Label], labels: list[Label], same_as: dict[int, int]) -> tuple[str, ...]:
    notices = []
    if new := ", ".join(f"{own.value} ({own.name})" for own in labels if own.value not in same_as):
        notices.append(f"Unknown to the old model, and learnt as new structures: {new}.")
    if gone := ", ".join(own.name for own in old if own.value not in same_as.values()):
        notices.append(f"The new model no longer has: {gone}.")
    return tuple(notices)
