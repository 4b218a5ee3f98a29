"""DATUnet's ablations and a plain U-Net, on ACDC, for an equal number of steps.

python benchmarks/ablations.py ACDC --steps N [--seeds 0 1]
"""

import argparse
import itertools
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.utils.flop_counter import FlopCounterMode

from datsegment.inference.card import CineCard
from datsegment.inference.torch_runtime import build_network
from datsegment.networks.convolution import ConvNorm
from datsegment.training.loop import Trainer
from datsegment.training.preparation import prepare_views
from datsegment.training.recipe import CineRecipe, find_recipe

CPU = torch.device("cpu")
BATCH_SIZE = 8
VARIANTS: dict[str, dict[str, Any] | None] = {
    "both": {},
    "neither": {"ctrans": False, "external_attention": False},
    "CTrans alone": {"external_attention": False},
    "external attention alone": {"ctrans": False},
    "simple additive fusion": {"fusion": "simple_additive"},
    "complex additive fusion": {"fusion": "complex_additive"},
    "plain U-Net": None,
}


class PlainUnet(nn.Module):
    def __init__(self, channels: int, classes: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        strides = (1, *[2] * (len(widths) - 1))
        self.encoder = nn.ModuleList(map(_convolutions, (channels, *widths), widths, strides))
        pairs = list(itertools.pairwise(widths[::-1]))
        self.expand = nn.ModuleList(nn.ConvTranspose2d(deep, own, 2, 2) for deep, own in pairs)
        self.decoder = nn.ModuleList(_convolutions(2 * own, own, 1) for _, own in pairs)
        self.head = nn.Conv2d(widths[0], classes, 1)

    def forward(self, maps: Tensor) -> Tensor:
        *skips, maps = [maps := encode(maps) for encode in self.encoder]
        for expand, decode, skip in zip(self.expand, self.decoder, skips[::-1], strict=True):
            maps = decode(torch.cat([expand(maps), skip], dim=1))
        logits: Tensor = self.head(maps)
        return logits


def _convolutions(before: int, width: int, stride: int) -> nn.Module:
    first, second = ConvNorm(before, width, 3, stride), ConvNorm(width, width, 3)
    return nn.Sequential(first, nn.ReLU(inplace=True), second, nn.ReLU(inplace=True))


def gflops(network: nn.Module, card: CineCard) -> float:
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        network(torch.rand(2, card.input.channels, *card.input.shape))
    return float(counter.get_total_flops()) / 2e9


def network_of(card: CineCard, changes: dict[str, Any] | None, seed: int) -> nn.Module:
    if changes is None:
        cost, sizes = (
            gflops(build_network(card), card),
            (card.input.channels, len(card.class_values)),
        )
        choices = [tuple(base << n for n in range(5)) for base in range(6, 25)]
        widths = min(choices, key=lambda own: abs(gflops(PlainUnet(*sizes, own), card) - cost))
        torch.manual_seed(seed)
        return PlainUnet(*sizes, widths).to(memory_format=torch.channels_last)  # type: ignore[call-overload, no-any-return]
    torch.manual_seed(seed)
    return build_network(replace(card, network=replace(card.network, **changes)))


def main(acdc: Path, steps: int, seeds: list[int], names: list[str]) -> None:
    """Windows are aimed by the true labels: a missed heart would drown what the variants change."""
    torch.set_flush_denormal(True)
    recipe = find_recipe("cardiac")
    assert isinstance(recipe, CineRecipe)
    views = prepare_views(recipe, acdc)
    optimiser = replace(recipe.optimiser, warm_up=0.05)
    recipe = replace(recipe, batch_size=BATCH_SIZE, optimiser=optimiser)
    for name, seed in itertools.product(names, seeds):
        network = network_of(recipe.model, VARIANTS[name], seed)
        with tempfile.TemporaryDirectory() as work:
            trainer = Trainer(replace(recipe, seed=seed), views, CPU, Path(work), network)
            while trainer.state.step < steps:
                trainer.state.progress = trainer.state.step / steps
                trainer.step()
        dice, cost = trainer.validation_dice(), gflops(network, recipe.model)
        millions = sum(weights.numel() for weights in network.parameters()) / 1e6
        size = f"{millions:.2f} M parameters, {cost:.2f} GFLOP"
        print(f"{name}, seed {seed}: Dice {dice:.2f}, {size}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("acdc", type=Path)
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    arguments = parser.parse_args()
    main(arguments.acdc, arguments.steps, arguments.seeds, arguments.variants)
