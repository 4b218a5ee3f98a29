"""File names: which endings are images, and what a case is called."""

from pathlib import Path

# Longest first, so that the first match is the whole ending.
ENDINGS = ("seg.nrrd", "seq.nrrd", "nii.gz", "nrrd", "nhdr", "nii", "mha", "mhd")
LABEL_ENDINGS = ("seg.nrrd", "nii.gz", "nii", "nrrd", "mha")
SURFACE_ENDINGS = ("stl", "obj")
OUTPUT_ENDINGS = (*LABEL_ENDINGS, "dcm", *SURFACE_ENDINGS)


def image_ending(path: Path) -> str | None:
    return next((ending for ending in ENDINGS if path.name.lower().endswith(f".{ending}")), None)


def output_ending(path: Path) -> str | None:
    ending = image_ending(path) or path.suffix.lower().removeprefix(".")
    return ending if ending in OUTPUT_ENDINGS else None


def case_name(path: Path) -> str:
    ending = image_ending(path) or ("dcm" if path.suffix.lower() == ".dcm" else None)
    return path.name[: -len(ending) - 1] if ending else path.name or path.resolve().name


def image_files(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("[!.]*")) if image_ending(path)]
