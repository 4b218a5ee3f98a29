import json
from argparse import Namespace

from datsegment.errors import InputError
from datsegment.inference.model import find_model
from datsegment.training.checkpoint import RunState
from datsegment.training.recipe import find_recipe
from datsegment.training.run import Run, train


def run(arguments: Namespace) -> int:
    recipe = find_recipe(arguments.recipe) if arguments.recipe else None
    start, data = find_model(arguments.start) if arguments.start else None, arguments.data
    if not data.exists():
        raise InputError(f"{data.name} does not exist; check the path.")
    settings = (arguments.output, arguments.device, arguments.max_minutes)
    this = (
        Run(*settings, _say_in_slicer, _show_in_slicer)
        if arguments.slicer_progress
        else Run(*settings, print)
    )
    if recipe:
        train(recipe, data, this, start)
    elif start:
        from datsegment.training.tuning.run import fine_tune  # A bare machine lacks its readers.

        fine_tune(start, data, this)
    else:
        raise InputError("Give a recipe, or --from and the model to fine-tune.")
    return 0


def _say_in_slicer(text: str) -> None:
    print(json.dumps({"text": text}), flush=True)


def _show_in_slicer(state: RunState) -> None:
    print(json.dumps({"progress": state.progress, "curves": state.curves}), flush=True)
