from argparse import Namespace

from datsegment.inference.model import find_model
from datsegment.training.recipe import find_recipe
from datsegment.training.run import train


def run(arguments: Namespace) -> int:
    recipe = find_recipe(arguments.recipe)
    start = find_model(arguments.start) if arguments.start else None
    train(
        recipe,
        arguments.data,
        arguments.output,
        arguments.device,
        arguments.max_minutes,
        print,
        start,
    )
    return 0
