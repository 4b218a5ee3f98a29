"""One picture of a result: slices through the structures, with their outlines."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from datsegment.imaging.labels import Label
from datsegment.imaging.masks import Box, bounding_box, grown
from datsegment.imaging.scan import Array, Scan
from datsegment.imaging.stack import stack_by_content, stack_by_orientation

TILES, TILE_PIXELS, LEGEND_PIXELS = 6, 240, 24
MARGIN_MM = 25
SOFT_TISSUE_HU = (-160, 240)


def write_overview(
    scan: Scan, labels: Scan, meanings: Sequence[Label], is_ct: bool, path: Path
) -> None:
    """Of the first frame. A CT is shown from the feet, with the patient's right on the left."""
    stack = (stack_by_orientation if is_ct else stack_by_content)(scan)
    slices, values = stack.voxels[0], stack.arrange(labels.voxels)[0]
    shown = _telling_slices(values)
    margin = round(MARGIN_MM / min(stack.pixel_mm))
    box: Box = bounding_box(values[shown].any(axis=0), margin) or (slice(None),) * 2
    slices, values = np.nan_to_num(slices[shown][:, *box]), values[shown][:, *box]
    low, high = SOFT_TISSUE_HU if is_ct else np.percentile(slices, [0.5, 99.5])
    widths_mm = np.multiply(slices.shape[:0:-1], stack.pixel_mm)
    width, height = np.ceil(widths_mm * TILE_PIXELS / widths_mm.max()).astype(int).tolist()
    picture = Image.new("RGB", (TILES * TILE_PIXELS, height + LEGEND_PIXELS))
    for place, (pixels, own) in enumerate(zip(slices, values, strict=True)):
        grey = (255 * ((pixels.astype(np.float32) - low) / ((high - low) or 1)).clip(0, 1)).astype(
            np.uint8
        )
        tile = Image.fromarray(grey).resize((width, height), Image.Resampling.BILINEAR)
        picture.paste(_outlined(tile, own, meanings), (place * TILE_PIXELS, 0))
    draw, font, left = ImageDraw.Draw(picture), ImageFont.load_default(14), 6.0
    if is_ct:
        draw.text((3, 2), "R", "white", font)
    for label in meanings:
        draw.text((left, height + 4), label.name, label.colour, font)
        left += draw.textlength(label.name, font) + 18
    picture.save(path, "PNG", compress_level=1)


def _telling_slices(values: Array) -> Array:
    """Spread evenly over the labelled volume, with more weight than that on the small ends."""
    weights = np.sqrt([np.count_nonzero(own) for own in values]) + 1e-6
    middles = (np.arange(TILES) + 0.5) / TILES * weights.sum()
    return np.unique(np.searchsorted(np.cumsum(weights), middles))


def _outlined(tile: Image.Image, values: Array, meanings: Sequence[Label]) -> Image.Image:
    colours = np.array(tile.convert("RGB"))
    values = np.asarray(Image.fromarray(values).resize(tile.size, Image.Resampling.NEAREST))
    for label in meanings:
        mask = values == label.value
        colours[mask & grown(~mask, (0, 1))] = label.colour
    return Image.fromarray(colours)
