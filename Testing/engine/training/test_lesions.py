import json
from dataclasses import replace

import numpy as np
import torch

from breasts import LEFT, RIGHT, breast_study
from datsegment.imaging.writing import write_scan
from datsegment.training.lesions.classes import TUMOUR
from datsegment.training.lesions.crops import find_patients
from datsegment.training.lesions.derived_masks import derive_classes
from datsegment.training.lesions.sampling import LesionSampler
from datsegment.training.preparation import prepare_views, views_of
from datsegment.training.recipe import find_recipe
from samples import dice


def test_a_derived_mask_is_the_mass_in_the_box_and_not_the_vessel():
    y, x = np.indices((60, 60))
    mass, vessel = np.hypot(y - 30, x - 25) < 9, (x == 45) & (abs(y - 30) < 5)
    post = 1 + 3.0 * (mass | vessel | (y < 6))
    phases, in_box = np.array([np.ones_like(post), post, post])[:, None], (y > 10)[None]
    for areas in (np.array([mass.sum()]), None):
        assert dice(derive_classes(phases, in_box, areas, 1.0, None)[0] == TUMOUR, mass) > 0.95


def test_blended_tumours_lie_anywhere_and_their_labels_on_them():
    recipe = find_recipe("breast")
    limits = replace(recipe.augmentation, post_only_share=0, bright_fat_share=0)
    scan, true = breast_study([RIGHT])
    views = views_of("a", scan, true, recipe.model, False)
    sampler = LesionSampler(views, replace(recipe, augmentation=limits), torch.device("cpu"))
    images, shares = (
        torch.cat(part) for part in zip(*map(sampler.random_batch, range(4)), strict=True)
    )
    tumour = shares[:, 1] > 0.9
    assert 0.1 < (~tumour.flatten(1).any(1)).float().mean() < 0.5
    assert tumour.any(0).float().mean() > 0.4
    assert images[:, 2][tumour].quantile(0.05) > 0.2
    assert torch.equal(sampler.random_batch(0)[0], images[:16])


def test_the_test_split_is_never_prepared(data, tmp_path):
    lines = (data / "breast-crops" / "slices.csv").read_text().splitlines()
    (tmp_path / "slices.csv").write_text("\n".join(lines[:81]))
    (tmp_path / "images").symlink_to(data / "breast-crops" / "images")
    patients, recipe = find_patients(tmp_path), replace(find_recipe("breast"), boxed_studies=())
    assert (
        len(patients) > len(prepare_views(recipe, tmp_path)) == sum(not p.is_test for p in patients)
    )


def test_mama_mia_trains_and_evaluates_with_one_command(command, tmp_path):
    for number, lesion in enumerate((RIGHT, LEFT)):
        scan, true = breast_study([lesion], number, (0, 3))
        scan, true = (own.with_voxels(own.voxels[:, 4:18, :120]) for own in (scan, true))
        name = f"DUKE_00{number}"
        for phase, voxels in enumerate(scan.voxels):
            path = tmp_path / "images" / name / f"{name}_000{phase}.nii.gz"
            write_scan(scan.with_voxels(voxels[None]), path)
        write_scan(true, tmp_path / "segmentations" / "expert" / f"{name.lower()}.nii.gz")
    out = tmp_path / "model"
    status, said, _ = command(
        "train", "breast", "--data", tmp_path, "--max-minutes", 0.01, "-o", out
    )
    assert status == 0 and "1 scans of 1 patients" in said
    _, text, _ = command("evaluate", "--model", "breast", "--data", tmp_path, "--json")
    assert json.loads(text)["summary"]["Lesion"]["dice_percent"]["mean"] > 80
