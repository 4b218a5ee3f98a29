"""A recipe: the model to make, and how to train it."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from datsegment.errors import InputError
from datsegment.inference.model import Card
from datsegment.networks.presets import PRESETS
from datsegment.settings import parse, require
from datsegment.yaml_files import read_yaml

BUNDLED = Path(__file__).parent / "recipes"


@dataclass(frozen=True)
class Optimiser:
    name: Literal["sgd", "adamw", "muon"]
    learning_rate: float
    momentum: float
    weight_decay: float
    warm_up: float  # A share of the run.
    decay_power: float


@dataclass(frozen=True)
class Loss:
    cross_entropy: float
    dice: float


@dataclass(frozen=True)
class Augmentation:
    """Each figure is the largest change either way; 0 switches it off."""

    mirror: bool = False
    rotation_degrees: float = 0
    any_rotation_share: float = 0
    zoom: float = 0
    stretch: float = 0
    shift: float = 0  # A share of the window's width, as is `elastic`.
    elastic: float = 0
    gamma: float = 0
    gain: float = 0
    shading: float = 0
    blur: float = 0
    noise: float = 0
    lone_slice_share: float = 0


@dataclass(frozen=True)
class Recipe:
    model: Card
    seed: int
    epochs: float
    batch_size: int
    optimiser: Optimiser
    loss: Loss
    augmentation: Augmentation
    validate_every_nth_patient: int
    search_share: float = 0
    change_weight: float = 0
    average_share: float = 0

    def __post_init__(self) -> None:
        require(self.epochs > 0 and self.batch_size > 1, "epochs must exceed 0 and batch_size 1")
        require(self.validate_every_nth_patient > 1, "validate_every_nth_patient must exceed 1")
        require(0 <= self.search_share < 1, "search_share must be from 0 to below 1")
        searches = self.model.input.search is not None
        require(searches == (self.search_share > 0), "search_share goes with model.input.search")


def find_recipe(name_or_file: str) -> Recipe:
    bundled = {path.stem: path for path in sorted(BUNDLED.glob("*.yaml"))}
    path = bundled.get(name_or_file, Path(name_or_file))
    if not path.is_file():
        raise InputError(
            f"There is no recipe '{name_or_file}'; give {', '.join(bundled)} or a YAML file."
        )
    return parse(Recipe, _with_preset(read_yaml(path), path.name), path.name)


def _with_preset(fields: Any, file_name: str) -> Any:
    """Spell a preset out, so that a model folder does not depend on what presets mean later."""
    match fields:
        case {"model": {"network": {"preset": name, **changes}}}:
            if str(name) not in PRESETS:
                raise InputError(
                    f"In {file_name}, there is no preset {name!r}; give {' or '.join(PRESETS)}."
                )
            fields["model"]["network"] = asdict(PRESETS[name]) | changes
    return fields
