"""A DICOM folder, or one multi-frame file, to a scan."""

from pathlib import Path

import numpy as np

from datsegment.imaging.checks import check_size
from datsegment.imaging.dicom.choice import choose_stack
from datsegment.imaging.dicom.geometry import lay_out
from datsegment.imaging.dicom.images import Image, find_images
from datsegment.imaging.dicom.pixels import read_pixels
from datsegment.imaging.dicom.stacks import frames_by_slice, phases_by_slice
from datsegment.imaging.scan import Scan
from datsegment.imaging.source import WANTED, DicomOrigin, Source, Wanted

LONGEST_BEAT_MS = 3000


def read_dicom(place: Path, wanted: Wanted) -> Source:
    images = find_images(place)
    if wanted.frames == "any":
        wanted = _likely_wanted(images)
    choice = choose_stack(images, wanted)
    if wanted.frames == "phases":
        slices, repeated = phases_by_slice(choice.stack), 0
    else:
        slices, repeated = frames_by_slice(choice.stack)
    frames = [list(frame) for frame in zip(*slices, strict=True)]
    layout = lay_out(frames[0])
    check_size((*layout.shape[::-1], len(frames)))
    pixels = read_pixels([image for frame in frames for image in frame])
    volumes = [layout.to_grid(volume) for volume in np.split(pixels, len(frames))]
    voxels = np.stack(volumes) if layout.notices else pixels.reshape(-1, *layout.shape)
    beat_ms = np.mean([(own[-1].trigger_ms or 0) - (own[0].trigger_ms or 0) for own in slices])
    seconds = float(beat_ms) / (len(frames) - 1) / 1000 if beat_ms > 0 else 1.0
    notices = [choice.notice] if choice.notice else []
    if repeated:
        notices.append(f"{repeated} of the slices were taken again; the last whole take was used.")
    scan = Scan(voxels, layout.grid, seconds)
    return Source(scan, (*notices, *layout.notices), DicomOrigin(frames, layout))


def _likely_wanted(images: list[Image]) -> Wanted:
    """A cine's frames lie within a heartbeat; some scanners give a DCE phase a trigger time too."""
    if any(image.modality == "CT" for image in images):
        return WANTED["organs"]
    last_ms = max((image.trigger_ms or 0 for image in images), default=0)
    return WANTED["cine" if 0 < last_ms < LONGEST_BEAT_MS else "lesions"]
