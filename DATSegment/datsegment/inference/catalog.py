"""The bundled models, by the standard library alone: the panel lists them before any install."""

from pathlib import Path

BUNDLED = Path(__file__).parents[1] / "models"
CARD_FILE = "model.yaml"


def bundled_folders() -> dict[str, Path]:
    return {card.parent.name: card.parent for card in sorted(BUNDLED.glob(f"*/{CARD_FILE}"))}


def bundled_field(folder: Path, name: str) -> str:
    """One of the card's plain top-level fields."""
    lines = (folder / CARD_FILE).read_text(encoding="utf-8").splitlines()
    return next(line.removeprefix(f"{name}: ") for line in lines if line.startswith(f"{name}: "))
