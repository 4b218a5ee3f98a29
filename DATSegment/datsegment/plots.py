"""Line plots as SVG, since neither Slicer nor a bare GPU machine has matplotlib."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape

WIDTH, HEIGHT, MARGIN = 320, 180, 50


@dataclass(frozen=True)
class Line:
    name: str
    colour: tuple[int, int, int]
    x: Sequence[float]
    y: Sequence[float]


@dataclass(frozen=True)
class Plot:
    title: str
    x_title: str
    lines: Sequence[Line]


def as_svg(plots: Sequence[Plot]) -> str:
    drawn = "".join(
        f'<g transform="translate({MARGIN + n * (WIDTH + MARGIN)} {MARGIN / 2})">{_drawn(p)}</g>'
        for n, p in enumerate(plots)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{len(plots) * (WIDTH + MARGIN) + 25}" '
        f'height="{HEIGHT + MARGIN}" font-family="sans-serif" font-size="12">'
        f'<rect width="100%" height="100%" fill="white"/>{drawn}</svg>\n'
    )


def _drawn(plot: Plot) -> str:
    xs, ys = ([v for line in plot.lines for v in getattr(line, axis)] for axis in "xy")
    first, last, low, high = min(xs), max(xs), min(ys), max(ys)
    parts = [
        f'<text y="-10" font-weight="bold">{escape(plot.title)}</text>',
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="none" stroke="#999"/>',
        f'<text y="{HEIGHT + 16}">{first:.3g}</text><g text-anchor="end">',
        f'<text x="-5" y="10">{high:.3g}</text><text x="-5" y="{HEIGHT}">{low:.3g}</text>',
        f'<text x="{WIDTH}" y="{HEIGHT + 16}">{escape(plot.x_title)} {last:.3g}</text></g>',
    ]
    for line in plot.lines:
        points = [
            ((x - first) / (last - first or 1) * WIDTH, (high - y) / (high - low or 1) * HEIGHT)
            for x, y in zip(line.x, line.y, strict=True)
        ]
        colour, joined = f"rgb{line.colour}", " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        parts.append(
            f'<polyline points="{joined}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
        parts += [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>' for x, y in points]
    return "".join(parts)
