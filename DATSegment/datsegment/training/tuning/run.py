"""A whole fine-tuning: check, train, and compare the old model with the new."""

import statistics
import zlib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from datsegment.errors import InputError
from datsegment.imaging.outline import flattened
from datsegment.inference.card import Accuracy, Card, CineCard
from datsegment.inference.model import Model, find_model, write_card
from datsegment.inference.segmenter import Segmenter
from datsegment.inference.torch_runtime import build_network, load_network
from datsegment.review.training_set import read_structures
from datsegment.training.cache import View
from datsegment.training.datasets import find_cases, held_out_patients
from datsegment.training.preparation import views_of
from datsegment.training.recipe import CineRecipe, OrganRecipe, Recipe, find_recipe
from datsegment.training.run import Run
from datsegment.training.tuning.plan import Plan, card_for, plan_labels
from datsegment.training.tuning.survey import Surveyed, patients_of, survey

BASE_RECIPES = {"cine": "cardiac", "organs": "abdomen", "lesions": "breast"}
HELD_OUT_EVERY, FEWEST_STEPS, EPOCHS = 5, 1000, 10
# Gentle where the structures stay, so that a few cases do not undo the many before them.
RATE_FOR_SAME, RATE_FOR_NEW = 2e-4, 4e-4
NOTABLE_DICE_LOSS = 0.2
NEW_CLASS_BIAS = -4.0


def fine_tune(start: Model, data: Path, run: Run) -> None:
    structures = read_structures(data)
    if structures and structures.task != start.card.task:
        raise InputError("The training set holds another kind of scan; choose the model for it.")
    named = structures.labels if structures else ()
    declared = {label.value for label in named} if structures else None
    surveyed = survey(find_cases(data), Segmenter(start, run.device), declared)
    patients, notices = patients_of(surveyed)
    held_out = held_out_patients(set(patients.values()), HELD_OUT_EVERY, ())
    plan = plan_labels(start.card.labels, surveyed, () if start.card.counts_findings else named)
    for notice in (*notices, *plan.notices):
        run.say(notice)
    card = _new_card(start.card, plan, surveyed)
    compared = [own for own in surveyed if patients[own.case.name] in held_out]
    views = [
        view
        for own in surveyed
        for view in _views(
            own,
            card,
            plan,
            structures.absent.get(own.case.name, ()) if structures else (),
            patients[own.case.name] in held_out,
        )
    ]
    run.train(_recipe(card, plan, views), views, _with_new_head(start, card, plan))
    if run.is_exported:
        _compare(find_model(str(run.folder)), plan, compared, run)
    run.finish()


def _new_card(old: Card, plan: Plan, surveyed: list[Surveyed]) -> Card:
    mark = zlib.crc32(
        b"".join(own.overlaps.tobytes() for own in surveyed), zlib.crc32(old.name.encode())
    )
    description = f"{old.training_data.description} Fine-tuned on a user's {len(surveyed)} scans."
    return replace(
        card_for(old, plan),
        version=f"{old.version.partition('+')[0]}+tuned.{mark:08x}",
        training_data=replace(old.training_data, description=description),
        accuracy=None,
    )


def _views(
    own: Surveyed, card: Card, plan: Plan, absent: Collection[str], is_validation: bool
) -> list[View]:
    """A structure that a case does not label is the old model's, or else counts for nothing."""
    image, labels = own.case.read_any(card.task)
    lacking = {lb.value for lb in card.labels if lb.name not in absent} - own.values
    if card.counts_findings:
        lacking = set()
    new_value = np.zeros(256, np.uint8)
    for value in lacking & set(plan.same_as):
        new_value[plan.same_as[value]] = value
    for frame, outlines in zip(labels.voxels, own.by_old_model, strict=True):
        np.copyto(frame, new_value[flattened(outlines, frame.shape)], where=frame == 0)
    unlabelled = tuple(
        card.class_values.index(value) for value in sorted(lacking - set(plan.same_as))
    )
    views = views_of(own.case.name, image, labels, card, is_validation)
    return [replace(view, unlabelled=unlabelled) for view in views]


def _recipe(card: Card, plan: Plan, views: list[View]) -> Recipe:
    base = find_recipe(BASE_RECIPES[card.task])
    changes: dict[str, object] = {}
    if isinstance(base, CineRecipe) and isinstance(card, CineCard):
        search = card.input.search
        changes["search_share"] = base.search_share if search else 0
        if not (search and search.leftmost):
            changes["augmentation"] = replace(base.augmentation, any_rotation_share=1)
    if isinstance(base, OrganRecipe):
        limits, names = base.augmentation, card.class_of_name
        moves = {name: move for name, move in limits.moves.items() if name in names}
        changes["augmentation"] = replace(
            limits,
            organ_hu={name: hu for name, hu in limits.organ_hu.items() if name in names},
            hollow=tuple(name for name in limits.hollow if name in names),
            moves=moves,
            moved_organ_share=limits.moved_organ_share * bool(moves),
        )
    rate = RATE_FOR_SAME if len(plan.same_as) == len(plan.labels) else RATE_FOR_NEW
    slices = sum(len(view.pixels) for view in views if not (view.is_validation or view.is_search))
    return replace(
        base,
        model=card,
        epochs=max(EPOCHS, FEWEST_STEPS * base.batch_size / slices),
        optimiser=replace(base.optimiser, learning_rate=rate, warm_up=0.05, weight_decay=0),
        keeps_statistics=True,
        **changes,  # type: ignore[arg-type]
    )


def _with_new_head(start: Model, card: Card, plan: Plan) -> nn.Module:
    """Each output starts as that of the old class that is most like it."""
    slices = card.input.scored_slices
    weights, network = load_network(start).state_dict(), build_network(card)
    sources = [start.card.class_values.index(plan.nearest.get(v, 0)) for v in card.class_values]
    outputs = (torch.tensor(sources)[:, None] * slices + torch.arange(slices)).flatten()
    *_, weight, bias = (name for name in weights if ".expand." in name and "body" not in name)
    weights[weight], weights[bias] = weights[weight][:, outputs], weights[bias][outputs]
    weights[bias][slices:][outputs[slices:] < slices] += NEW_CLASS_BIAS
    network.load_state_dict(weights)
    return network


def _compare(new: Model, plan: Plan, compared: list[Surveyed], run: Run) -> None:
    after = survey([own.case for own in compared], Segmenter(new, run.device), None)
    rows = {}
    for label in plan.labels:
        cases = [
            pair for pair in zip(compared, after, strict=True) if label.value in pair[0].values
        ]
        if cases:
            rows[label.name] = (
                statistics.fmean(
                    _dice(c, label.value, plan.nearest[label.value]) for c, _ in cases
                ),
                statistics.fmean(_dice(c, label.value, label.value) for _, c in cases),
            )
    if not rows:
        run.say("The scans kept out of training hold no labels, so the models were not compared.")
        return
    before, now = np.mean(list(rows.values()), axis=0).tolist()
    rows["Mean"] = (before, now)
    method = f"Scans kept out of the fine-tuning: {len(compared)}"
    dice = {name: round(pair[1], 2) for name, pair in rows.items()}
    write_card(new.folder, replace(new.card, accuracy=Accuracy(method, dice, {})))
    run.say(f"{method}. Dice of the old model, then the new:")
    for name, pair in rows.items():
        run.say(f"  {name}: {pair[0]:.1f}, {pair[1]:.1f}")
    if now < before - NOTABLE_DICE_LOSS:
        run.say("The new model is worse than the old one on those scans; keep using the old one.")


def _dice(own: Surveyed, true: int, found: int) -> float:
    sizes = own.overlaps[true].sum() + own.overlaps[:, found].sum()
    return float(200 * own.overlaps[true, found] / sizes) if found else 0.0
