"""The training curves as SVG, since neither Slicer nor a bare GPU machine has matplotlib."""

from pathlib import Path

from datsegment.files import written_whole

CURVES_FILE = "curves.svg"
WIDTH, HEIGHT, MARGIN = 320, 220, 60
TITLES = {"loss": "Training loss", "dice": "Validation Dice (%)"}


def write_curves(path: Path, curves: list[dict[str, float]]) -> None:
    epochs = [point["epoch"] for point in curves]
    plots = "".join(
        f'<g transform="translate({MARGIN + place * (WIDTH + MARGIN)} {MARGIN / 2})">'
        f"{_plot(title, epochs, [point[key] for point in curves])}</g>"
        for place, (key, title) in enumerate(TITLES.items())
    )
    with written_whole(path) as scratch:
        scratch.write_text(
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * WIDTH + 2.5 * MARGIN}" '
            f'height="{HEIGHT + MARGIN}" font-family="sans-serif" font-size="12">'
            f'<rect width="100%" height="100%" fill="white"/>{plots}</svg>\n'
        )


def _plot(title: str, epochs: list[float], values: list[float]) -> str:
    low, high = min(values), max(values)
    points = [
        (epoch / epochs[-1] * WIDTH, (high - value) / (high - low or 1) * HEIGHT)
        for epoch, value in zip(epochs, values, strict=True)
    ]
    line = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return (
        f'<text y="-10" font-weight="bold">{title}: {values[-1]:.3g}</text>'
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="none" stroke="#999"/>'
        f'<polyline points="{line}" fill="none" stroke="#c33" stroke-width="2"/>'
        + "".join(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="#c33"/>' for x, y in points)
        + f'<g text-anchor="end"><text x="-5" y="10">{high:.3g}</text>'
        f'<text x="-5" y="{HEIGHT}">{low:.3g}</text>'
        f'<text x="{WIDTH}" y="{HEIGHT + 16}">{epochs[-1]:.3g} epochs</text></g>'
    )
