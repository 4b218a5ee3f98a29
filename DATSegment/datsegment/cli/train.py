from argparse import Namespace

from datsegment.training.recipe import find_recipe
from datsegment.training.run import train


def run(arguments: Namespace) -> int:
    recipe = find_recipe(arguments.recipe)
    train(recipe, arguments.data, arguments.output, arguments.device, arguments.max_minutes, print)
    return 0
