"""A recipe: the model to make, and how to train it."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from datsegment.errors import InputError
from datsegment.inference.card import Card, CineCard, LesionCard, OrganCard, for_task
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
class CineAugmentation:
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
class Move:
    drop_mm: float
    turn_degrees: float
    growth: float


@dataclass(frozen=True)
class OrganAugmentation:
    """Each figure is the largest change either way; 0 switches it off."""

    slice_mm: tuple[float, float]  # The range for oblique slabs.
    organ_hu: dict[str, tuple[float, float]]
    moves: dict[str, Move]
    rotation_degrees: float = 0
    tilt_degrees: float = 0
    oblique_share: float = 0
    zoom: float = 0
    stretch: float = 0
    shift_mm: float = 0
    elastic_mm: float = 0
    scan_end_share: float = 0
    narrow_field_share: float = 0
    plain_share: float = 0  # Made to look as if without contrast agent.
    enhancement: float = 0
    blur: float = 0
    noise_hu: float = 0
    drift_hu: float = 0
    other_body_part_share: float = 0
    moved_organ_share: float = 0
    bowel_share: float = 0  # Given less fat, and other contents in the bowel.
    hollow: tuple[str, ...] = ()  # Organs whose contents change as well.

    def __post_init__(self) -> None:
        require(min(self.slice_mm) > 0, "slice_mm must be above 0")
        require(0 <= self.moved_organ_share <= 0.5, "moved_organ_share must be from 0 to 0.5")
        require(0 <= self.bowel_share <= 1, "bowel_share must be from 0 to 1")


@dataclass(frozen=True)
class LesionAugmentation:
    """Each figure is the largest change either way; 0 switches it off."""

    zoom: float = 0
    stretch: float = 0
    shift_mm: float = 0
    elastic_mm: float = 0
    motion: float = 0  # Between the phases, in pixels; at most 1.
    gain: float = 0
    enhancement: float = 0
    shading: float = 0
    blur: float = 0
    noise: float = 0
    late_phase_share: float = 0
    post_only_share: float = 0
    bright_fat_share: float = 0  # Made to look as if without fat suppression.
    blended_share: float = 0  # A tumour set into a tumour-free slice.
    tumour_free_share: float = 0
    host_boost: float = 0  # Of the tumour-free slices' brightness and enhancement; upwards only.


@dataclass(frozen=True)
class BoxedStudy:
    """A study without labels, whose slices far from its tumour serve as tumour-free ones."""

    path: str
    box_mm: tuple[float, float, float, float, float, float]  # Two corners, LPS.
    margin_mm: float


@dataclass(frozen=True, kw_only=True)
class Recipe:
    model: Card
    seed: int
    epochs: float
    batch_size: int
    optimiser: Optimiser
    loss: Loss
    validate_every_nth_patient: int
    validation_patients: tuple[str, ...] = ()
    train_on_validation: bool = False  # For a last run, once the recipe is settled.
    average_share: float = 0
    keeps_statistics: bool = False  # Batch normalisation's, which a few cases would skew.

    def __post_init__(self) -> None:
        require(self.epochs > 0 and self.batch_size > 1, "epochs must exceed 0 and batch_size 1")
        require(self.validate_every_nth_patient > 1, "validate_every_nth_patient must exceed 1")


@dataclass(frozen=True, kw_only=True)
class CineRecipe(Recipe):
    model: CineCard
    augmentation: CineAugmentation
    search_share: float = 0
    change_weight: float = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 <= self.search_share < 1, "search_share must be from 0 to below 1")
        searches = self.model.input.search is not None
        require(searches == (self.search_share > 0), "search_share goes with model.input.search")


@dataclass(frozen=True, kw_only=True)
class OrganRecipe(Recipe):
    model: OrganCard
    augmentation: OrganAugmentation
    anywhere_share: float  # Of slabs, drawn with no regard to the organs they hold.

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 <= self.anywhere_share <= 1, "anywhere_share must be from 0 to 1")
        limits = self.augmentation
        for name in (*limits.organ_hu, *limits.moves, *limits.hollow):
            known = name in self.model.class_of_name
            require(known, f"augmentation names {name!r}, which is no label")


@dataclass(frozen=True, kw_only=True)
class LesionRecipe(Recipe):
    model: LesionCard
    augmentation: LesionAugmentation
    boxed_studies: tuple[BoxedStudy, ...] = ()  # Beside the crops.


RECIPES: dict[str, type[Recipe]] = {
    "cine": CineRecipe,
    "organs": OrganRecipe,
    "lesions": LesionRecipe,
}


def find_recipe(name_or_file: str) -> Recipe:
    bundled = {path.stem: path for path in sorted(BUNDLED.glob("*.yaml"))}
    path = bundled.get(name_or_file, Path(name_or_file))
    if not path.is_file():
        raise InputError(
            f"There is no recipe '{name_or_file}'; give {', '.join(bundled)} or a YAML file."
        )
    fields = _with_preset(_with_base(read_yaml(path), bundled, path.name), path.name)
    card_fields = fields.get("model") if isinstance(fields, dict) else None
    return parse(for_task(RECIPES, card_fields, path.name), fields, path.name)


def _with_base(fields: Any, bundled: dict[str, Path], file_name: str) -> Any:
    match fields:
        case {"base": name, **changes}:
            if str(name) not in bundled:
                raise InputError(f"In {file_name}, 'base' must be one of {', '.join(bundled)}.")
            return _with_base(read_yaml(bundled[name]), bundled, file_name) | changes
    return fields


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
