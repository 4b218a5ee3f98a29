"""The training curves."""

from pathlib import Path

from datsegment.files import written_whole
from datsegment.plots import Line, Plot, as_svg

CURVES_FILE = "curves.svg"
TITLES = {"loss": "Training loss", "dice": "Validation Dice (%)"}


def write_curves(path: Path, curves: list[dict[str, float]]) -> None:
    epochs = [point["epoch"] for point in curves]
    plots = [
        Plot(
            f"{title}: {curves[-1][key]:.3g}",
            "epoch",
            [Line(title, (204, 51, 51), epochs, [point[key] for point in curves])],
        )
        for key, title in TITLES.items()
    ]
    with written_whole(path) as scratch:
        scratch.write_text(as_svg(plots))
