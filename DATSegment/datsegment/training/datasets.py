"""Finding the labelled cases in a folder, and splitting them by patient."""

from collections.abc import Collection
from pathlib import Path

from datsegment.errors import InputError
from datsegment.imaging.formats import case_name, image_files
from datsegment.imaging.phase_files import studies_among
from datsegment.training.case import Case
from datsegment.training.synapse import synapse_cases

MAMA_MIA_LABELS = "segmentations/expert"


def find_cases(folder: Path) -> list[Case]:
    if (folder / MAMA_MIA_LABELS).is_dir():
        cases = _paired(folder / "images", folder / MAMA_MIA_LABELS)
    elif (folder / "images").is_dir():
        cases = _paired(folder / "images", folder / "labels")
    elif (folder / "imagesTr").is_dir():
        cases = _paired(folder / "imagesTr", folder / "labelsTr")
    else:
        cases = synapse_cases(folder) or _acdc(
            folder / "training" if (folder / "training").is_dir() else folder
        )
    if not cases:
        raise InputError(
            f"There are no labelled scans in '{folder.name}'; give a folder with images/ and "
            "labels/, or one in the ACDC, nnU-Net, Synapse or MAMA-MIA layout."
        )
    return cases


def validation_cases(cases: list[Case], every_nth: int, named: Collection[str] = ()) -> list[Case]:
    held_out = held_out_patients({case.patient for case in cases}, every_nth, named)
    return [case for case in cases if case.patient in held_out]


def held_out_patients(
    patients: Collection[str], every_nth: int, named: Collection[str]
) -> set[str]:
    """The named patients; failing them, every nth by name, or the last."""
    ordered = sorted(patients)
    return set(named).intersection(ordered) or set(
        ordered[every_nth - 1 :: every_nth] or ordered[-1:]
    )


def _paired(images: Path, labels: Path) -> list[Case]:
    label_files = {case_name(path).casefold(): path for path in image_files(labels)}
    folders = [images, *filter(Path.is_dir, sorted(images.glob("[!.]*")))]
    files = [file for folder in folders for file in image_files(folder)]
    studies = studies_among(file for file in files if case_name(file).casefold() not in label_files)
    cases = {}
    for image in files:
        name, phases = studies.get(image, (case_name(image), (image,)))
        if name.casefold() not in label_files:
            name = name.removesuffix("_0000")
        if name.casefold() not in label_files:
            raise InputError(
                f"{image.name} has no file of the same name in {labels.name}/; add or remove it."
            )
        cases[phases] = Case(name, phases, label_files[name.casefold()])
    return list(cases.values())


def _acdc(folder: Path) -> list[Case]:
    return [
        Case(case_name(labels)[:-3], (labels.with_name(labels.name.replace("_gt.", ".")),), labels)
        for labels in sorted(folder.glob("*/[!.]*_gt.nii*"))
    ]
