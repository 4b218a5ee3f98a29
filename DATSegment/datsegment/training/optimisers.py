"""SGD as in the paper, AdamW, and Muon (Jordan et al., 2024), which needs fewer steps."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

from datsegment.training.recipe import Optimiser

# Orthogonalising costs the square of the shorter side: past this, more than it gives on a CPU.
LARGEST_MUON_SIDE = 256


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised. PyTorch's own takes no convolutions, and needs fast bfloat16."""

    def __init__(self, parameters: Iterable[Tensor], settings: Optimiser) -> None:
        super().__init__(parameters, {"lr": settings.learning_rate})
        self.settings = settings

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        by_shape = defaultdict(list)
        for parameter in group["params"]:
            by_shape[parameter.shape].append(parameter)
        # Layers of one shape go together: small matrices alone leave the processor idle.
        for shape, parameters in by_shape.items():
            directions = orthogonalised(torch.stack([self._nesterov(p) for p in parameters]))
            # Scaled to the size of AdamW's steps, so that one learning rate serves both.
            length = 0.2 * max(directions.shape[1:]) ** 0.5 * group["lr"]
            for parameter, direction in zip(parameters, directions, strict=True):
                parameter.mul_(1 - group["lr"] * self.settings.weight_decay)
                parameter.sub_(direction.reshape(shape), alpha=length)

    def _nesterov(self, parameter: Tensor) -> Tensor:
        assert parameter.grad is not None
        state = self.state[parameter]
        if not state:
            state["velocity"] = torch.zeros_like(parameter)
        velocity = state["velocity"].lerp_(parameter.grad, 1 - self.settings.momentum)
        return parameter.grad.lerp(velocity, self.settings.momentum).flatten(1)


def orthogonalised(matrices: Tensor) -> Tensor:
    """Newton-Schulz steps that bring the singular values of each matrix close to 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    matrices = matrices / (matrices.square().sum((1, 2), keepdim=True).sqrt() + 1e-12)
    for _ in range(5):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.7750, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices


def make_optimisers(network: nn.Module, settings: Optimiser) -> list[torch.optim.Optimizer]:
    rate, decay = settings.learning_rate, settings.weight_decay
    if settings.name == "sgd":
        return [torch.optim.SGD(network.parameters(), rate, settings.momentum, weight_decay=decay)]
    orthogonal, decayed, free = [], [], []
    for parameter in network.parameters():
        if parameter.ndim == 1:
            free.append(parameter)
        elif settings.name == "muon" and _suits_muon(parameter):
            orthogonal.append(parameter)
        else:
            decayed.append(parameter)
    groups = [{"params": decayed, "weight_decay": decay}, {"params": free, "weight_decay": 0.0}]
    adamw = torch.optim.AdamW(groups, rate, betas=(0.9, 0.99), fused=True)
    return [adamw, Muon(orthogonal, settings)] if orthogonal else [adamw]


def learning_rate(settings: Optimiser, progress: float) -> float:
    warmth = min(1.0, 0.02 + progress / settings.warm_up) if settings.warm_up else 1.0
    return float(settings.learning_rate * warmth * (1 - progress) ** settings.decay_power)


def _suits_muon(parameter: Tensor) -> bool:
    """Not the input and output layers, depthwise kernels or position embeddings."""
    return min(parameter.shape[:2]) > 16 and min(parameter.flatten(1).shape) <= LARGEST_MUON_SIDE
