"""A static page of a folder's overviews, least confident first."""

import os
from html import escape
from pathlib import Path
from urllib.parse import quote

from datsegment.batch.folder import overview_of
from datsegment.batch.record import Record, lowest_confidence, review_rank
from datsegment.files import written_whole

PAGE_FILE = "index.html"
HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src 'self' file:; style-src 'unsafe-inline'">
<title>DATSegment results</title>
<style>
body { font: 15px/1.4 system-ui, sans-serif; max-width: 1440px; margin: 1em auto; padding: 0 1em;
  color-scheme: dark; background: #16181c; color: #e4e6ea; overflow-wrap: anywhere; }
section { border-top: 1px solid #3a3e46; padding: .6em 0; }
h2 { font-size: 1.1em; margin: 0; white-space: pre-wrap; }
p, ul { margin: .3em 0; }
a { color: #8ab8f8; }
li { color: #f0b95c; }
.failed li { color: #ff8a80; }
img { display: block; max-width: 100%; min-height: 60px; }
</style>
<h1>DATSegment results</h1>
"""


def write_page(folder: Path, records: list[Record]) -> None:
    intro = (
        f"<p>{len(records)} cases, least confident first, as segmented and before any edits. "
        '<a href="summary.csv">summary.csv</a> has the figures.</p>\n'
    )
    sections = (_section(folder, record) for record in sorted(records, key=review_rank))
    with written_whole(folder / PAGE_FILE) as scratch:
        scratch.write_text(HEAD + intro + "".join(sections), "utf-8", "backslashreplace")


def _section(folder: Path, record: Record) -> str:
    confidence, name = lowest_confidence(record), escape(record["case"])
    facts = [escape(record["status"])]
    facts += [] if confidence is None else [f"confidence {confidence:.2f}"]
    facts += [
        f"{escape(s['name'])} {'at least ' * s.get('cut_by_edge', False)}{s['volume_ml']:.0f} mL"
        for s in record["segments"]
    ]
    heading = f'<a href="{_link(record["file"])}">{name}</a>' if record["file"] else name
    warnings = "".join(f"<li>{escape(warning)}</li>" for warning in record["warnings"])
    picture = f'<img loading="lazy" alt="Outlines in {name}" src="{_link(overview_of(record))}">'
    has_picture = bool(record["file"]) and (folder / overview_of(record)).exists()
    return (
        f'<section class="{escape(record["status"])}"><h2>{heading}</h2>'
        f"<p>{' &middot; '.join(facts)}</p><ul>{warnings}</ul>{picture * has_picture}</section>\n"
    )


def _link(path: str) -> str:
    return quote(os.fsencode(path))
