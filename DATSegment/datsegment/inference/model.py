"""A model folder: `model.yaml` beside the weights and the exported graph."""

import zlib
from dataclasses import dataclass, replace
from pathlib import Path

from datsegment.errors import InputError
from datsegment.files import written_whole
from datsegment.inference.card import CARDS, Card, for_task
from datsegment.inference.catalog import CARD_FILE, bundled_folders
from datsegment.settings import parse

FORMAT_VERSION = 1
WEIGHTS_FILE, GRAPH_FILE = "weights.safetensors", "graph.onnx"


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
    from datsegment.yaml_files import read_yaml  # The GPU benchmark runs without PyYAML.

    if not (folder / CARD_FILE).is_file():
        raise InputError(f"'{folder.name}' holds no {CARD_FILE}; give a model's folder.")
    fields = read_yaml(folder / CARD_FILE)
    version = fields.get("format_version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"The model '{folder.name}' has format {version} and this release reads up to "
            f"{FORMAT_VERSION}; update DATSegment."
        )
    return parse(for_task(CARDS, fields, CARD_FILE), fields, CARD_FILE)


def write_card(folder: Path, card: Card) -> None:
    from datsegment.yaml_files import to_yaml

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
