"""A whole run: prepare, train, export and measure."""

import importlib.util
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import torch
from torch import nn

from datsegment.errors import InputError
from datsegment.inference.card import Accuracy, Card
from datsegment.inference.devices import choose_device
from datsegment.inference.model import Model, find_model, write_card
from datsegment.inference.torch_runtime import load_network
from datsegment.training.cache import View, read_cache
from datsegment.training.checkpoint import CHECKPOINT_FILE, RunState
from datsegment.training.curves import CURVES_FILE
from datsegment.training.export import write_graph, write_weights
from datsegment.training.loop import Trainer
from datsegment.training.recipe import Recipe

EARLIER_WEIGHTS = ", with the weights from before those patients joined the training"
FINISHING_FILE = "finishing"  # Marks what the model folder holds as this run's own.


class Run:
    """Where a run writes, and whom it tells."""

    def __init__(
        self,
        folder: Path,
        device: str,
        max_minutes: float | None,
        say: Callable[[str], None],
        on_step: Callable[[RunState], None] = lambda _: None,
    ) -> None:
        # Before any thread starts: attention weights decay into denormals, which are slow.
        torch.set_flush_denormal(True)
        self.folder, self.device = folder.resolve(), choose_device(device)
        self.work = self.folder.with_name(f"{self.folder.name}.work")
        self.max_minutes, self.say, self.on_step = max_minutes, say, on_step
        self.is_exported = importlib.util.find_spec("onnx") is not None
        if folder.is_file() or (
            any(folder.glob("*")) and not (self.work / FINISHING_FILE).exists()
        ):
            raise InputError(
                f"'{folder.name}' exists and is not an empty folder; choose a new one."
            )

    def train(
        self,
        recipe: Recipe,
        views: list[View],
        start: nn.Module | None,
        accuracy: Accuracy | None = None,
    ) -> None:
        trainer = Trainer(recipe, views, torch.device(self.device), self.work, start)
        if trainer.state.step:
            self.say(f"Resuming at step {trainer.state.step}.")
        trainer.run(self.max_minutes, self.on_step)
        (self.work / FINISHING_FILE).touch()
        write_weights(self.folder, trainer.network, replace(recipe.model, accuracy=accuracy))
        shutil.copyfile(self.work / CURVES_FILE, self.folder / CURVES_FILE)
        self.say(trainer.summary())
        if self.is_exported:
            write_graph(self.folder)
        else:
            self.say(
                "To use it, run 'datsegment export' on its folder where datsegment[train] is "
                "installed."
            )

    def finish(self) -> None:
        for name in (CHECKPOINT_FILE, CURVES_FILE, FINISHING_FILE):
            (self.work / name).unlink()
        if not any(self.work.iterdir()):
            self.work.rmdir()
        self.say(f"The model is in {self.folder}")


def train(recipe: Recipe, data: Path, run: Run, start: Model | None = None) -> None:
    """`data` is a folder of labelled scans, or a cache prepared from one."""
    if start and _shape_of(start.card) != _shape_of(recipe.model):
        raise InputError(
            f"The model '{start.folder.name}' has another network, input or labels than the "
            "recipe; give the recipe that made it, or none."
        )
    if data.is_dir():
        from datsegment.training.preparation import prepare_views

        views = prepare_views(recipe, data, start)
    else:
        views = read_cache(data, recipe)
    network = load_network(start) if start else None
    run.train(recipe, views, network, _inherited(recipe, start))
    if run.is_exported and data.is_dir() and not recipe.train_on_validation:
        _measure(run, data, recipe)
    run.finish()


def _shape_of(card: Card) -> object:
    return card.network, card.input, card.class_values


def _inherited(recipe: Recipe, start: Model | None) -> Accuracy | None:
    """With no patient left to measure on, the last honest figures are the earlier model's."""
    if not (recipe.train_on_validation and start and (earlier := start.card.accuracy)):
        return None
    method = earlier.method.removesuffix(EARLIER_WEIGHTS) + EARLIER_WEIGHTS
    return replace(earlier, method=method)


def _measure(run: Run, data: Path, recipe: Recipe) -> None:
    from datsegment.inference.segmenter import Segmenter
    from datsegment.training.datasets import find_cases, validation_cases
    from datsegment.training.evaluation import MEAN, evaluate
    from datsegment.training.lesions.crops import crops_folder

    if recipe.model.counts_findings and crops_folder(data):  # They have no true masks.
        return
    model = find_model(str(run.folder))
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
    write_card(run.folder, replace(model.card, accuracy=Accuracy(method, dice, hd95)))
    run.say(f"{method}: mean Dice {dice[MEAN]:.1f}.")
