"""What a `.seg.nrrd` says of its segments, without its voxels."""

from collections import defaultdict
from pathlib import Path

import SimpleITK as sitk


def segment_fields(path: Path) -> list[dict[str, str]]:
    """Each segment's fields, such as Name and Layer, together with its tags."""
    header = sitk.ImageFileReader()
    header.SetFileName(str(path))
    header.ReadImageInformation()
    segments: dict[str, dict[str, str]] = defaultdict(dict)
    for key in header.GetMetaDataKeys():
        owner, _, field = key.partition("_")
        if owner.removeprefix("Segment").isdigit():
            segments[owner][field] = header.GetMetaData(key)
    return [
        dict(tag.partition(":")[::2] for tag in fields.get("Tags", "").split("|")) | fields
        for fields in segments.values()
    ]
