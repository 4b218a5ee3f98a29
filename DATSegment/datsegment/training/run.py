"""A whole run: prepare, train, export and measure."""

import importlib.util
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import torch

from datsegment.errors import InputError
from datsegment.inference.card import Accuracy
from datsegment.inference.devices import choose_device
from datsegment.inference.model import find_model, write_card
from datsegment.training.cache import read_cache
from datsegment.training.checkpoint import CHECKPOINT_FILE
from datsegment.training.curves import CURVES_FILE
from datsegment.training.export import write_graph, write_weights
from datsegment.training.loop import Trainer
from datsegment.training.recipe import Recipe

FINISHING_FILE = "finishing"  # Marks what the model folder holds as this run's own.


def train(
    recipe: Recipe,
    data: Path,
    folder: Path,
    device: str,
    max_minutes: float | None,
    say: Callable[[str], None],
) -> None:
    """`data` is a folder of labelled scans, or a cache prepared from one."""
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
    trainer = Trainer(recipe, views, torch_device, work)
    if trainer.state.step:
        say(f"Resuming at step {trainer.state.step}.")
    trainer.run(max_minutes)
    (work / FINISHING_FILE).touch()
    write_weights(folder, trainer.network, replace(recipe.model, accuracy=None))
    shutil.copyfile(work / CURVES_FILE, folder / CURVES_FILE)
    say(trainer.summary())
    if importlib.util.find_spec("onnx") is None:
        say(
            "To use it, run 'datsegment export' on its folder where datsegment[train] is installed."
        )
    else:
        write_graph(folder)
        if data.is_dir():
            say(_measure(folder, data, recipe))
    for name in (CHECKPOINT_FILE, CURVES_FILE, FINISHING_FILE):
        (work / name).unlink()
    if not any(work.iterdir()):
        work.rmdir()
    say(f"The model is in {folder}")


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
