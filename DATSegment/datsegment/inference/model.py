"""A model folder: `model.yaml` beside the weights and the exported graph."""

import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from datsegment.errors import InputError
from datsegment.files import written_whole
from datsegment.imaging.labels import Label
from datsegment.inference.catalog import CARD_FILE, bundled_folders
from datsegment.networks.presets import DATUnetSettings
from datsegment.settings import parse, require
from datsegment.yaml_files import read_yaml, to_yaml

FORMAT_VERSION = 1
WEIGHTS_FILE, GRAPH_FILE = "weights.safetensors", "graph.onnx"


@dataclass(frozen=True)
class Search:
    """A coarse pass, which centres the window and turns the label `leftmost` to its left."""

    spacing_mm: float
    leftmost: int


@dataclass(frozen=True)
class Input:
    size: int
    spacing_mm: float
    context_mm: tuple[float, ...]  # One channel for each; 0 is the slice itself.
    intensity_percentiles: tuple[float, float]
    search: Search | None = None

    def __post_init__(self) -> None:
        require(self.size > 0 and self.spacing_mm > 0, "size and spacing_mm must be above 0")
        require(0 in self.context_mm, "context_mm must hold 0, the slice itself")


@dataclass(frozen=True)
class Postprocessing:
    mirrored_pass: bool
    largest_component: bool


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
    """All of `model.yaml`."""

    format_version: int
    title: str
    version: str
    task: Literal["cine"]
    architecture: Literal["datunet"]
    network: DATUnetSettings
    input: Input
    postprocessing: Postprocessing
    labels: tuple[Label, ...]
    training_data: TrainingData
    limits: tuple[str, ...]
    accuracy: Accuracy | None = None
    crc32: dict[str, int] | None = None

    def __post_init__(self) -> None:
        values = [label.value for label in self.labels]
        names = {label.name for label in self.labels}
        require(len(set(values)) == len(names) == len(values) > 0, "labels must all differ")
        stride = self.network.stride
        require(self.input.size % stride == 0, f"input.size must be a multiple of {stride}")
        search = self.input.search
        require(not search or search.leftmost in values, "input.search.leftmost must be a label")

    @property
    def class_values(self) -> list[int]:
        """The label value of each of the network's outputs."""
        return [0, *(label.value for label in self.labels)]


@dataclass(frozen=True)
class Model:
    folder: Path
    card: Card


def find_model(name_or_folder: str) -> Model:
    bundled = bundled_folders()
    folder = bundled.get(name_or_folder, Path(name_or_folder))
    if not folder.is_dir():
        raise InputError(
            f"There is no model '{name_or_folder}'; give {', '.join(bundled)} or a model's folder."
        )
    card = read_card(folder)
    if GRAPH_FILE not in (card.crc32 or {}):
        raise InputError(f"The model '{folder.name}' has no graph; run 'datsegment export' on it.")
    if card.crc32 != checksums(folder):
        raise damaged(folder)
    return Model(folder, card)


def read_card(folder: Path) -> Card:
    if not (folder / CARD_FILE).is_file():
        raise InputError(f"'{folder.name}' holds no {CARD_FILE}; give a model's folder.")
    fields = read_yaml(folder / CARD_FILE)
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"The model '{folder.name}' has format {version} and this release reads up to "
            f"{FORMAT_VERSION}; update DATSegment."
        )
    return parse(Card, fields, CARD_FILE)


def write_card(folder: Path, card: Card) -> None:
    with written_whole(folder / CARD_FILE) as scratch:
        scratch.write_text(to_yaml(replace(card, crc32=checksums(folder))), encoding="utf-8")


def checksums(folder: Path) -> dict[str, int]:
    """The graph reads the weights by their offsets, so the wrong pair would still run."""
    files = (folder / WEIGHTS_FILE, folder / GRAPH_FILE)
    return {file.name: zlib.crc32(file.read_bytes()) for file in files if file.is_file()}


def damaged(folder: Path) -> InputError:
    return InputError(
        f"The files of the model '{folder.name}' are damaged or do not belong together; "
        "copy its folder again, or reinstall DATSegment."
    )
