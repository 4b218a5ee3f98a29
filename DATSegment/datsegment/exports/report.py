"""A report of one page, as one HTML file. It names no patient."""

import base64
import io
from html import escape
from pathlib import Path

from datsegment import __version__
from datsegment.exports.overview import overview_of
from datsegment.files import written_whole
from datsegment.imaging.scan import Scan
from datsegment.inference.result import Result, Segment
from datsegment.measurements.names import in_words
from datsegment.plots import Plot, as_svg

HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>DATSegment report</title>
<style>
@page { margin: 12mm; }
body { font: 12px/1.35 system-ui, sans-serif; max-width: 186mm; margin: 1em auto; }
h1 { font-size: 1.5em; margin: 0; }
img { max-width: 100%; max-height: 80mm; }
table { border-collapse: collapse; width: 100%; margin: .8em 0; }
th, td { text-align: left; border-bottom: 1px solid #ccc; padding: 2px 6px 2px 0; }
ul { color: #9a5700; padding-left: 1.2em; }
dl { columns: 2; column-gap: 2.5em; }
dl div { display: flex; justify-content: space-between; gap: 1em; }
dd { margin: 0; white-space: nowrap; }
</style>
<h1>DATSegment report</h1>
"""


def write_report(path: Path, scan: Scan, result: Result, curve: Plot | None) -> None:
    findings, picture = result.findings, io.BytesIO()
    overview_of(scan, result, columns=3).save(picture, "PNG")
    measured = (in_words(name, value) for name, value in findings.measurements.items())
    body = [
        f"<p>{escape(findings.model)}, in DATSegment {__version__}. For research only.</p>",
        '<img alt="Slices through the segments" '
        f'src="data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}">',
        f"<ul>{''.join(f'<li>{escape(warning)}</li>' for warning in findings.warnings)}</ul>",
        "<table><tr><th>Segment<th>Volume<th>Confidence as segmented<th>State",
        *map(_row, findings.segments),
        "</table><dl>",
        *(f"<div><dt>{escape(name)}</dt><dd>{value}</dd></div>" for name, value in measured),
        f"</dl>{as_svg([curve]) if curve else ''}",
    ]
    with written_whole(path) as scratch:
        scratch.write_text(HEAD + "\n".join(body), "utf-8")


def _row(segment: Segment) -> str:
    label = segment.label
    return (
        f'<tr><td><span style="color: rgb{label.colour}">&#9632;</span> {escape(label.title)}'
        f"<td>{'at least ' * segment.cut_by_edge}{segment.volume_ml:.1f} mL"
        f"<td>{f'{segment.confidence:.2f}' if segment.confidence else ''}<td>{segment.state}"
    )
