import json
from dataclasses import replace

import numpy as np
import pytest
import torch

from datsegment.imaging.axial import Frame
from datsegment.imaging.scan import Grid, Scan
from datsegment.imaging.stack import stack_by_orientation
from datsegment.imaging.writing import write_scan
from datsegment.inference.model import find_model
from datsegment.inference.prepare import axial_greys
from datsegment.networks.presets import DATUnetSettings
from datsegment.training.organs.sampling import OrganSampler
from datsegment.training.organs.views import organ_views
from datsegment.training.recipe import Move, OrganAugmentation, find_recipe
from datsegment.yaml_files import to_yaml
from samples import reoriented

CPU = torch.device("cpu")
KIDNEY, LIVER = 3, 5
UNCHANGED = OrganAugmentation(slice_mm=(3, 6), organ_hu={}, moves={})


def trunk(shift=0):
    z, y, x = np.ogrid[-60:60:4, -100:100:2.5, -150:150:2.5]
    labels = LIVER * (np.hypot(np.hypot(x + 60, y), z - shift) < 55)
    labels += KIDNEY * (np.hypot(np.hypot(x - 70, y - 20), z) < 30)
    body = np.where(np.hypot(x / 140, y / 90) < 1, -90, -1000)
    image = np.select([labels == LIVER, labels == KIDNEY], [75, 235], body).astype(np.int16)
    return (Scan(v[None], Grid((2.5, 2.5, 4))) for v in (image, labels.astype(np.uint8)))


@pytest.fixture(scope="module")
def small():
    full = find_recipe("abdomen")
    settings = replace(full.model.input, size=64, rows=48, spacing_mm=5.0, widest_spacing_mm=6.0)
    network = DATUnetSettings((16,), (1,), (8, 24, 24), 1, 1, 1, 4, 1)
    model = replace(full.model, network=network, input=settings)
    return replace(full, model=model, optimiser=replace(full.optimiser, learning_rate=0.02))


def sampler(recipe, **changes):
    image, labels = trunk()
    views = organ_views(image, labels.voxels, recipe.model, False)
    return OrganSampler(views, replace(recipe, augmentation=replace(UNCHANGED, **changes)), CPU)


def test_training_sees_what_inference_sees(small):
    image, labels = trunk()
    turned = [reoriented(scan, (3, 1, 2), (1, 3)) for scan in (image, labels)]
    (view,) = organ_views(turned[0], turned[1].voxels, small.model, True)
    ((images, _),) = OrganSampler([view], small, CPU).volumes()
    greys = axial_greys(stack_by_orientation(image), small.model.input)
    frame = Frame(np.add(view.centre_mm, greys.origin_mm), 5.0, (48, 64))
    for channel, offset in enumerate(small.model.input.context):
        expected = greys.cut(greys.pixels[15 + offset], frame)
        assert np.abs(images[5, channel].numpy() - expected).max() < 1.5 / 255


def test_every_change_of_shape_moves_image_and_labels_together(small):
    shapes = ("rotation_degrees", "tilt_degrees", "zoom", "shift_mm", "elastic_mm", "moves")
    changes = {name: getattr(small.augmentation, name) for name in shapes}
    shares = ("oblique_share", "scan_end_share", "narrow_field_share", "moved_organ_share")
    images, classes = sampler(small, **changes, **dict.fromkeys(shares, 0.5)).random_batch(0)
    greys = images[:, 2:5].flatten(1, 2)
    for value, halfway_from_fat in ((LIVER, 0.29), (KIDNEY, 0.49)):
        assert (greys[classes == value] > halfway_from_fat).float().mean() > 0.9
    assert (greys[classes == 0] > 0.4).float().mean() < 0.02


def test_a_moved_organ_is_seen_elsewhere_and_leaves_nothing_behind(small):
    moves = {"Left kidney": Move(drop_mm=40, turn_degrees=0, growth=0)}
    moving = sampler(replace(small, batch_size=40), moves=moves, moved_organ_share=0.5)
    images, classes = moving.random_batch(0)
    moved, unmoved = (torch.nonzero(part == KIDNEY)[:, 2].float() for part in classes.split(20))
    assert moved.mean() < unmoved.mean() - 1  # Towards the midline.
    bright = images[:20, 2:5].flatten(1, 2) > 0.75
    assert (classes[:20][bright] == KIDNEY).float().mean() > 0.97


def test_without_contrast_organs_fade_and_fat_stays(small):
    (plain, classes), (usual, _) = (sampler(small, plain_share=s).random_batch(0) for s in (1, 0))
    assert plain[:, 2:5].flatten(1, 2)[classes == KIDNEY].max() < 0.65
    assert torch.allclose(plain[usual < 0.3], usual[usual < 0.3], atol=1e-6)


def test_train_on_some_and_go_on_with_all(command, small, tmp_path):
    for name, shift in (("a", 0), ("case0006", 5), ("z", -5)):
        for kind, scan in zip(("images", "labels"), trunk(shift), strict=True):
            write_scan(scan, tmp_path / "data" / kind / f"{name}.nii.gz")
    first = replace(small, epochs=20, augmentation=replace(UNCHANGED, shift_mm=15, zoom=0.2))
    rest = replace(first, epochs=0.5, train_on_validation=True)
    rest = replace(rest, optimiser=replace(rest.optimiser, learning_rate=1e-4))
    for name, recipe, start in (
        ("first", first, []),
        ("rest", rest, ["--from", tmp_path / "first"]),
    ):
        (tmp_path / "recipe.yaml").write_text(to_yaml(recipe))
        arguments = (tmp_path / "recipe.yaml", "--data", tmp_path / "data", "-o", tmp_path / name)
        assert command("train", *arguments, *start)[0] == 0
    accuracy = find_model(str(tmp_path / "rest")).card.accuracy
    assert accuracy.dice_percent["Liver"] > 85 and "from before" in accuracy.method
    evaluate = ("evaluate", "--model", tmp_path / "rest", "--data", tmp_path / "data", "--json")
    summary = json.loads(command(*evaluate, "--patients", "z")[1])["summary"]
    assert summary["Liver"]["dice_percent"]["mean"] > 85
    assert command(*evaluate, "--patients", "y")[0] == 2
    assert (
        "another network"
        in command("train", *arguments, "--from", "cardiac", "-o", tmp_path / "x")[2]
    )


def test_a_recipe_takes_what_it_leaves_out_from_its_base():
    first, second = find_recipe("abdomen"), find_recipe("abdomen-all")
    assert (second.model, second.augmentation) == (first.model, first.augmentation)
    assert second.train_on_validation and not first.train_on_validation
