"""A whole run: prepare, train, export and measure."""

import importlib.util
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import torch

from datsegment.errors import InputError
from datsegment.inference.card import Accuracy, Card
from datsegment.inference.devices import choose_device
from datsegment.inference.model import Model, find_model, write_card
from datsegment.training.cache import read_cache
from datsegment.training.checkpoint import CHECKPOINT_FILE
from datsegment.training.curves import CURVES_FILE
from datsegment.training.export import write_graph, write_weights
from datsegment.training.loop import Trainer
from datsegment.training.recipe import Recipe

EARLIER_WEIGHTS = ", with the weights from before those patients joined the training"
FINISHING_FILE = "finishing"  # Marks what the model folder holds as this run's own.


def train(
    recipe: Recipe,
    data: Path,
    folder: Path,
    device: str,
    max_minutes: float | None,
    say: Callable[[str], None],
    start: Model | None = None,
) -> None:
    """`data` is a folder of labelled scans, or a cache prepared from one."""
    if start and _shape_of(start.card) != _shape_of(recipe.model):
        raise InputError(
            f"The model '{start.folder.name}' has another network, input or labels than the "
            "recipe; give the recipe that made it."
        )
    # Before any thread starts: attention weights decay into denormals, which are slow.
    torch.set_flush_denormal(True)
    folder = folder.resolve()
    work = folder.with_name(f"{folder.name}.work")
    if not data.exists():
        raise InputError(f"{data.name} does not exist; check the path.")
    torch_device = torch.device(choose_device(device))
    if folder.is_file() or (any(folder.glob("*")) and not (work / FINISHING_FILE).exists()):
        raise InputError(f"'{folder.name}' exists and is not an empty folder; choose a new one.")
    if data.is_dir():
        from datsegment.training.preparation import prepare_views

        views = prepare_views(recipe, data)
    else:
        views = read_cache(data, recipe)
    trainer = Trainer(recipe, views, torch_device, work, start)
    if trainer.state.step:
        say(f"Resuming at step {trainer.state.step}.")
    trainer.run(max_minutes)
    (work / FINISHING_FILE).touch()
    write_weights(
        folder, trainer.network, replace(recipe.model, accuracy=_inherited(recipe, start))
    )
    shutil.copyfile(work / CURVES_FILE, folder / CURVES_FILE)
    say(trainer.summary())
    if importlib.util.find_spec("onnx") is None:
        say(
            "To use it, run 'datsegment export' on its folder where datsegment[train] is installed."
        )
    else:
        write_graph(folder)
        if data.is_dir() and not recipe.train_on_validation:
            say(_measure(folder, data, recipe))
    for name in (CHECKPOINT_FILE, CURVES_FILE, FINISHING_FILE):
        (work / name).unlink()
    if not any(work.iterdir()):
        work.rmdir()
    say(f"The model is in {folder}")


def _shape_of(card: Card) -> object:
    return card.network, card.input, card.class_values


def _inherited(recipe: Recipe, start: Model | None) -> Accuracy | None:
    """With no patient left to measure on, the last honest figures are the earlier model's."""
    if not (recipe.train_on_validation and start and (earlier := start.card.accuracy)):
        return None
    method = earlier.method.removesuffix(EARLIER_WEIGHTS) + EARLIER_WEIGHTS
    return replace(earlier, method=method)


def _measure(folder: Path, data: Path, recipe: Recipe) -> str:
    from datsegment.inference.segmenter import Segmenter
    from datsegment.training.datasets import find_cases, validation_cases
    from datsegment.training.evaluation import MEAN, evaluate

    model = find_model(str(folder))
    cases = validation_cases(
        find_cases(data), recipe.validate_every_nth_patient, recipe.validation_patients
    )
    summary = evaluate(Segmenter(model, "cpu"), cases).summary
    dice, hd95 = (
        {name: round(m[metric]["mean"], 2) for name, m in summary.items() if m[metric]["count"]}
        for metric in ("dice_percent", "hd95_mm")
    )
    patients = len({case.patient for case in cases})
    method = (
        f"Validation split, {len(cases)} scans of {patients} patients, in 3D on their own grids"
    )
    write_card(folder, replace(model.card, accuracy=Accuracy(method, dice, hd95)))
    return f"{method}: mean Dice {dice[MEAN]:.1f}."
