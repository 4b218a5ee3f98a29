"""One picture of a result: slices through the structures, with their outlines."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from datsegment.imaging.labels import Label
from datsegment.imaging.masks import Box, bounding_box, grown
from datsegment.imaging.scan import Array, Scan
from datsegment.imaging.stack import stack_as_acquired, stack_by_content, stack_by_orientation
from datsegment.inference.result import Result

TILES, TILE_PIXELS, LEGEND_PIXELS = 6, 240, 24
MARGIN_MM = 25
STACKS = {"cine": stack_by_content, "organs": stack_by_orientation, "lesions": stack_as_acquired}
SOFT_TISSUE_HU = (-160, 240)


def overview_of(scan: Scan, result: Result, columns: int = TILES) -> Image.Image:
    """Axial slices are shown from the feet, with the patient's right on the left."""
    task = result.findings.task
    scan, is_ct = scan.with_voxels(scan.voxels[result.findings.frame][None]), task == "organs"
    stack, meanings = STACKS[task](scan), [segment.label for segment in result.findings.segments]
    slices, values = stack.voxels[0], stack.arrange(result.main_volume[None])[0]
    shown = _telling_slices(values)
    margin = round(MARGIN_MM / min(stack.pixel_mm))
    box: Box = bounding_box(values[shown].any(axis=0), margin) or (slice(None),) * 2
    slices, values = np.nan_to_num(slices[shown][:, *box]), values[shown][:, *box]
    low, high = SOFT_TISSUE_HU if is_ct else np.percentile(slices, [0.5, 99.5])
    widths_mm = np.multiply(slices.shape[:0:-1], stack.pixel_mm)
    width, height = np.ceil(widths_mm * TILE_PIXELS / widths_mm.max()).astype(int).tolist()
    bottom = math.ceil(len(slices) / columns) * height
    picture = Image.new("RGB", (columns * TILE_PIXELS, bottom + LEGEND_PIXELS))
    for place, (pixels, own) in enumerate(zip(slices, values, strict=True)):
        grey = (255 * ((pixels.astype(np.float32) - low) / ((high - low) or 1)).clip(0, 1)).astype(
            np.uint8
        )
        tile = Image.fromarray(grey).resize((width, height), Image.Resampling.BILINEAR)
        picture.paste(
            _outlined(tile, own, meanings),
            (place % columns * TILE_PIXELS, place // columns * height),
        )
    draw, font, left = ImageDraw.Draw(picture), ImageFont.load_default(14), 6.0
    if is_ct:
        draw.text((3, 2), "R", "white", font)
    for label in meanings:
        draw.text((left, bottom + 4), label.name, label.colour, font)
        left += draw.textlength(label.name, font) + 18
    return picture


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
