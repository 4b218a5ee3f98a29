"""A DICOM folder, or one multi-frame file, to a scan."""

from pathlib import Path

import numpy as np

from datsegment.imaging.checks import check_size
from datsegment.imaging.dicom.choice import choose_stack
from datsegment.imaging.dicom.geometry import lay_out
from datsegment.imaging.dicom.images import find_images
from datsegment.imaging.dicom.pixels import read_pixels
from datsegment.imaging.dicom.stacks import frames_by_slice
from datsegment.imaging.scan import Scan
from datsegment.imaging.source import DicomOrigin, Source, Wanted


def read_dicom(place: Path, wanted: Wanted) -> Source:
    choice = choose_stack(find_images(place), wanted)
    slices, repeated = frames_by_slice(choice.stack)
    frames = [list(frame) for frame in zip(*slices, strict=True)]
    layout = lay_out(frames[0])
    check_size((*layout.shape[::-1], len(frames)))
    pixels = read_pixels([image for frame in frames for image in frame])
    volumes = [layout.to_grid(volume) for volume in np.split(pixels, len(frames))]
    voxels = np.stack(volumes) if layout.notices else pixels.reshape(-1, *layout.shape)
    beat_ms = np.mean([(own[-1].trigger_ms or 0) - (own[0].trigger_ms or 0) for own in slices])
    seconds = float(beat_ms) / (len(frames) - 1) / 1000 if beat_ms else 1.0
    notices = [choice.notice] if choice.notice else []
    if repeated:
        notices.append(f"{repeated} of the slices were taken again; the last whole take was used.")
    scan = Scan(voxels, layout.grid, seconds)
    return Source(scan, (*notices, *layout.notices), DicomOrigin(frames, layout))
