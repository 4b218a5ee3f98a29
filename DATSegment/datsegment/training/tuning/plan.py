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
    by_value, by_name = {o.value: o for o in old}, {o.name: o for o in old}
    names = {label.value: label for label in named}
    labels, same_as, nearest, swallowed, redefined = [], {}, {}, set(), False
    for value in values:
        overlaps = sum(own.overlaps for own in surveyed if value in own.values)
        shares = _shares(np.asarray(overlaps), value, old)
        namesake = by_name.get(names[value].name) if value in names else by_value.get(value)
        others = {o for o, share in shares.items() if share > SWALLOWED and o is not namesake}
        is_same = namesake is not None and (
            values == sorted(by_value)
            or not (others or (value not in names and shares.get(namesake, 1) < UNRELATED))
        )
        if namesake and is_same:
            labels.append(replace(namesake, value=value))
            same_as[value] = nearest[value] = namesake.value
            continue
        fresh = names.get(value) or _unnamed(value)
        # An old code would make it count in the old structure's measurements.
        labels.append(
            replace(fresh, snomed=TISSUE) if namesake and fresh.snomed == namesake.snomed else fresh
        )
        nearest[value] = int(np.asarray(overlaps)[value].argmax())
        swallowed |= others | {namesake}
        redefined |= namesake is not None and value not in names
    kept = (
        []
        if redefined
        else [o for o in old if o not in swallowed and o.value not in same_as.values()]
    )
    for label in kept:
        taken = {own.value for own in labels}
        value = max(*taken, *by_value) + 1 if label.value in taken else label.value
        labels.append(replace(label, value=value))
        same_as[value] = nearest[value] = label.value
    labels.sort(key=lambda label: label.value)
    new = ", ".join(f"{own.value} ({own.name})" for own in labels if own.value not in same_as)
    gone = ", ".join(own.name for own in old if own.value not in same_as.values())
    notices = [f"Unknown to the old model, and learnt as new structures: {new}."] * bool(new)
    notices += [f"The new model no longer has: {gone}."] * bool(gone)
    in_pieces = {value for own in surveyed for value in own.scattered} - set(same_as)
    scattered = tuple(label.name for label in labels if label.value in in_pieces)
    return Plan(tuple(labels), same_as, nearest, tuple(notices), scattered)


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


def _unnamed(value: int) -> Label:
    return Label(
        value, f"Label {value}", NEW_COLOURS[(value - 1) % len(NEW_COLOURS)], TISSUE, TISSUE
    )
