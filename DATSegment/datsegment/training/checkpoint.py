"""A run's whole state in one safetensors file."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import nn

from datsegment.errors import InputError
from datsegment.files import written_whole

CHECKPOINT_FILE = "checkpoint.safetensors"


@dataclass
class RunState:
    identity: str  # Of the recipe and the data.
    step: int = 0
    seconds: float = 0.0
    progress: float = 0.0
    curves: list[dict[str, float]] = field(default_factory=list)


def save_checkpoint(
    path: Path, state: RunState, network: nn.Module, optimisers: list[torch.optim.Optimizer]
) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
    for number, optimiser in enumerate(optimisers):
        for index, values in optimiser.state_dict()["state"].items():
            tensors |= {f"{number}/{index}/{name}": value for name, value in values.items()}
    with written_whole(path) as scratch:
        plain = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
        save_file(plain, scratch, {"state": json.dumps(asdict(state))})


def load_checkpoint(
    path: Path, identity: str, network: nn.Module, optimisers: list[torch.optim.Optimizer]
) -> RunState:
    with safe_open(path, "pt") as file:
        state = RunState(**json.loads(file.metadata()["state"]))
        tensors = {tuple(name.split("/")): file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    if state.identity != identity:
        raise InputError(
            f"'{path.parent.name}' holds an unfinished run of another recipe or other data; "
            "delete it or choose another output folder."
        )
    network.load_state_dict({key[1]: t for key, t in tensors.items() if key[0] == "network"})
    for number, optimiser in enumerate(optimisers):
        parameters = [p for group in optimiser.param_groups for p in group["params"]]
        saved = optimiser.state_dict()
        for (owner, *rest), tensor in tensors.items():
            if owner == str(number):
                index, name = int(rest[0]), rest[1]
                # Fused optimisers need their state laid out in memory as the parameter is.
                laid_out = (
                    torch.empty_like(parameters[index]).copy_(tensor) if tensor.ndim else tensor
                )
                saved["state"].setdefault(index, {})[name] = laid_out
        optimiser.load_state_dict(saved)
    return state
