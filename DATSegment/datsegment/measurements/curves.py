"""What changes over a scan's frames."""

from collections.abc import Mapping

from datsegment.imaging.labels import Label
from datsegment.imaging.scan import Array
from datsegment.plots import Line, Plot


def curve_of(volumes: Mapping[Label, Array], measurements: Mapping[str, float]) -> Plot | None:
    """A cine's volumes, or a DCE study's enhancement."""
    lines = [
        Line(label.name, label.colour, range(1, len(by_frame) + 1), by_frame.tolist())
        for label, by_frame in volumes.items()
        if len(by_frame) > 1
    ]
    if lines:
        return Plot("Volume (mL)", "frame", lines)
    for label in volumes:
        start = f"{label.key}_enhancement_"
        if rises := [value for name, value in measurements.items() if name.startswith(start)]:
            lines.append(Line(label.name, label.colour, range(len(rises) + 1), [0, *rises]))
    return Plot("Enhancement (%)", "phase", lines) if lines else None
