"""What `model.yaml` holds. Each task has its own kind of input and post-processing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from datsegment.errors import InputError
from datsegment.imaging.labels import Label
from datsegment.networks.presets import ARCHITECTURES, DATUnetSettings, ShiftedUnetSettings
from datsegment.settings import chosen_by, require

Kind = TypeVar("Kind")


@dataclass(frozen=True, kw_only=True)
class Input:
    size: int
    spacing_mm: float

    def __post_init__(self) -> None:
        require(min(*self.shape, self.spacing_mm) > 0, "size and spacing_mm must be above 0")

    @property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        return self.size, self.size

    @property
    def channels(self) -> int:
        raise NotImplementedError

    @property
    def scored_slices(self) -> int:
        """How many slices one pass of the network scores."""
        return 1


@dataclass(frozen=True)
class Search:
    """A coarse pass, which centres the window and turns the label `leftmost` to its left."""

    spacing_mm: float
    leftmost: int | None = None


@dataclass(frozen=True, kw_only=True)
class CineInput(Input):
    context_mm: tuple[float, ...]  # One channel for each; 0 is the slice itself.
    intensity_percentiles: tuple[float, float]
    search: Search | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(0 in self.context_mm, "context_mm must hold 0, the slice itself")

    @property
    def channels(self) -> int:
        return len(self.context_mm)


@dataclass(frozen=True, kw_only=True)
class OrganInput(Input):
    rows: int
    widest_spacing_mm: float  # For the search.
    thinnest_slice_mm: float  # Thinner slices are averaged.
    context: tuple[int, ...]  # One channel for each, in slices from the middle one.
    reach: int  # Slices scored on either side of the middle one.
    hounsfield_range: tuple[float, float]

    def __post_init__(self) -> None:
        super().__post_init__()
        scored = set(range(-self.reach, self.reach + 1))
        require(0 in scored and scored <= set(self.context), "context must hold all within reach")
        require(self.widest_spacing_mm >= self.spacing_mm, "widest_spacing_mm is below spacing_mm")
        require(self.thinnest_slice_mm > 0, "thinnest_slice_mm must be above 0")
        low, high = self.hounsfield_range
        require(low < high, "hounsfield_range must rise")

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.size

    @property
    def channels(self) -> int:
        return len(self.context)

    @property
    def scored_slices(self) -> int:
        return 2 * self.reach + 1


@dataclass(frozen=True, kw_only=True)
class LesionInput(Input):
    thinnest_slice_mm: float  # Thinner slices are averaged.

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.thinnest_slice_mm > 0, "thinnest_slice_mm must be above 0")

    @property
    def channels(self) -> int:
        """After contrast, before it, and their difference."""
        return 3


@dataclass(frozen=True)
class CinePostprocessing:
    mirrored_pass: bool
    largest_component: bool


@dataclass(frozen=True)
class OrganPostprocessing:
    region_mm: float  # The longest stretch of the body that the organs share.
    beyond_region: tuple[str, ...]  # The labels that run on beyond it.
    winding: tuple[str, ...]  # Long and thin, so that a missed stretch may split them.
    usual_ml: dict[str, tuple[float, float]]


@dataclass(frozen=True)
class LesionPostprocessing:
    outline_score: float
    smallest_mm: float  # Across, of a round lesion.
    least_confidence: float  # Of the first lesion.
    least_further_confidence: float


@dataclass(frozen=True)
class TrainingData:
    description: str
    terms: str
    slice_mm: tuple[float, float]


@dataclass(frozen=True)
class Accuracy:
    method: str
    dice_percent: dict[str, float]
    hd95_mm: dict[str, float]


@dataclass(frozen=True)
class Card:
    format_version: int
    title: str
    version: str
    task: str
    architecture: Literal["datunet", "shifted_unet"]
    network: DATUnetSettings | ShiftedUnetSettings = field(
        metadata=chosen_by("architecture", ARCHITECTURES)
    )
    input: Input
    postprocessing: object
    labels: tuple[Label, ...]
    training_data: TrainingData
    limits: tuple[str, ...]
    accuracy: Accuracy | None = None
    crc32: dict[str, int] | None = None

    @property
    def counts_findings(self) -> bool:
        """Its labels number any findings of one kind, where others' name structures."""
        return isinstance(self, LesionCard)

    def __post_init__(self) -> None:
        values = {label.value for label in self.labels}
        names = {label.name for label in self.labels}
        require(len(values) == len(names) == len(self.labels) > 0, "labels must all differ")
        stride = self.network.stride
        fits = all(side % stride == 0 for side in self.input.shape)
        require(fits, f"input.size must be a multiple of {stride}")

    @property
    def name(self) -> str:
        return f"{self.title} {self.version}"

    @property
    def class_values(self) -> list[int]:
        """The label value of each of the network's outputs."""
        return [0, *(label.value for label in self.labels)]

    @property
    def class_of_name(self) -> dict[str, int]:
        return {label.name: index for index, label in enumerate(self.labels, 1)}


@dataclass(frozen=True)
class CineCard(Card):
    input: CineInput
    postprocessing: CinePostprocessing

    def __post_init__(self) -> None:
        super().__post_init__()
        search = self.input.search
        known = not search or search.leftmost in (None, *self.class_values[1:])
        require(known, "input.search.leftmost must be a label")


@dataclass(frozen=True)
class OrganCard(Card):
    input: OrganInput
    postprocessing: OrganPostprocessing

    def __post_init__(self) -> None:
        super().__post_init__()
        settings = self.postprocessing
        for name in (*settings.beyond_region, *settings.winding, *settings.usual_ml):
            require(name in self.class_of_name, f"postprocessing names {name!r}, which is no label")


@dataclass(frozen=True)
class LesionCard(Card):
    input: LesionInput
    postprocessing: LesionPostprocessing

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.class_values == [0, 1], "labels must be one label, of value 1")


CARDS: dict[str, type[Card]] = {"cine": CineCard, "organs": OrganCard, "lesions": LesionCard}


def for_task(kinds: Mapping[str, Kind], card_fields: Any, file_name: str) -> Kind:
    task = card_fields.get("task") if isinstance(card_fields, dict) else None
    if str(task) not in kinds:
        raise InputError(
            f"In {file_name}, 'task' is {task!r:.60} but must be one of {list(kinds)}; "
            "correct the file."
        )
    return kinds[str(task)]
