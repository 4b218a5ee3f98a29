"""The share of a training step that goes to drawing and augmenting its batch.

python benchmarks/sampling.py RECIPE CACHE [--device cuda]
"""

import argparse
import itertools
import tempfile
from pathlib import Path

import torch
from timing import median_seconds

from datsegment.training.cache import read_cache
from datsegment.training.loop import Trainer
from datsegment.training.recipe import find_recipe

RUNS = 25


def main(name: str, cache: Path, device: torch.device, work: Path) -> None:
    torch.set_flush_denormal(True)
    recipe, steps = find_recipe(name), itertools.count()
    trainer = Trainer(recipe, read_cache(cache, recipe), device, work)
    # Reading one number waits for the device.
    step = median_seconds(lambda: trainer.step().item(), RUNS)
    batch = median_seconds(lambda: trainer.training.random_batch(next(steps))[0].max().item(), RUNS)
    print(f"{name}: a step takes {step:.3f} s, and its batch {batch / step:.1%} of that.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe")
    parser.add_argument("cache", type=Path)
    parser.add_argument("--device", type=torch.device, default="cpu")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(arguments.recipe, arguments.cache, arguments.device, Path(folder))
