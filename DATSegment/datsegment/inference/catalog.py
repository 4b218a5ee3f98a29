"""The bundled models, by the standard library alone: the panel lists them before any install."""

from pathlib import Path

BUNDLED = Path(__file__).parents[1] / "models"
CARD_FILE = "model.yaml"


def bundled_folders() -> dict[str, Path]:
    return {card.parent.name: card.parent for card in sorted(BUNDLED.glob(f"*/{CARD_FILE}"))}


def bundled_title(folder: Path) -> str:
    lines = (folder / CARD_FILE).read_text(encoding="utf-8").splitlines()
    return next(line.removeprefix("title: ") for line in lines if line.startswith("title: "))
