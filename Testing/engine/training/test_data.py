import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from datsegment.errors import InputError
from datsegment.imaging.reading import read_scan
from datsegment.imaging.stack import stack_by_content
from datsegment.imaging.writing import write_scan
from datsegment.inference.prepare import aimed_window, cut_window
from datsegment.training.cache import read_cache, write_cache
from datsegment.training.cine.sampling import CineSampler
from datsegment.training.datasets import find_cases, validation_cases
from datsegment.training.preparation import prepare_views, views_of
from datsegment.training.recipe import CineAugmentation, find_recipe

CPU = torch.device("cpu")


def test_acdc_holds_out_every_fifth_patient(data):
    cases = find_cases(data / "acdc")
    patients = [case.patient for case in validation_cases(cases, 5)]
    assert len(cases) == 200
    assert patients == [f"patient{n:03d}" for n in range(5, 101, 5) for _ in range(2)]


def test_the_acdc_cache_is_small(data, command, tmp_path):
    assert command("prepare", "cardiac", "--data", data / "acdc", "-o", tmp_path / "cache")[0] == 0
    assert (tmp_path / "cache").stat().st_size < 50e6


def test_the_nnunet_layout(dataset, tmp_path):
    shutil.copytree(dataset / "labels", tmp_path / "labelsTr")
    (tmp_path / "imagesTr").mkdir()
    for image in (dataset / "images").iterdir():
        shutil.copy(image, tmp_path / "imagesTr" / image.name.replace(".nii", "_0000.nii"))
    assert [case.name for case in find_cases(tmp_path)] == [c.name for c in find_cases(dataset)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda v: v[:, 1:], "grid"),
        (lambda v: v * 2, r"\[4, 6\]"),
        (lambda v: v * 0, "without labels"),
    ],
)
def test_bad_labels_are_named(recipe, dataset, tmp_path, change, cause):
    path = shutil.copytree(dataset, tmp_path / "data") / "labels" / "p0_frame1.nii.gz"
    labels = read_scan(path)
    write_scan(labels.with_voxels(change(labels.voxels)), path)
    with pytest.raises(InputError, match=f"p0_frame1.*{cause}"):
        prepare_views(recipe, tmp_path / "data")


def test_the_cache_is_lossless_and_tied_to_its_recipe(recipe, views, tmp_path):
    write_cache(tmp_path / "cache", views, recipe)
    for read, view in zip(read_cache(tmp_path / "cache", recipe), views, strict=True):
        assert all(np.array_equal(value, vars(view)[name]) for name, value in vars(read).items())
    with pytest.raises(InputError, match="another input"):
        read_cache(tmp_path / "cache", find_recipe("cardiac"))


def test_training_sees_what_inference_sees(dataset):
    recipe, case = find_recipe("cardiac"), find_cases(dataset)[0]
    image, labels = case.read(recipe.model)
    stack = stack_by_content(image)
    classes = stack.arrange(labels.voxels)[0]
    window = aimed_window(np.argwhere(classes)[:, :0:-1] * 1.5, classes[classes > 0], recipe.model)
    expected = cut_window(stack.voxels[0], stack.pixel_mm, window, recipe.model.input)
    ((images, shares),) = CineSampler(
        views_of("a", *case.read(recipe.model), recipe.model, True), recipe, CPU
    ).volumes()
    assert np.abs(images[:, 1].numpy() - expected).max() < 1 / 255
    assert shares[:, 1, :, :64].sum() > 5 * shares[:, 1, :, 64:].sum()  # The RV is on the left.


def test_augmentation_moves_image_and_labels_together(recipe, views):
    moves = CineAugmentation(mirror=True, rotation_degrees=90, zoom=0.2, shift=0.1, elastic=0.05)
    painted = [replace(view, pixels=(view.classes == 3) * np.uint8(255)) for view in views]
    sampler = CineSampler(painted, replace(recipe, augmentation=moves), CPU)
    images, shares = sampler.random_batch(0)
    assert shares[:, 3].max() > 0.99 and torch.allclose(images[:, 1], shares[:, 3], atol=1e-5)
    assert not torch.equal(images, sampler.random_batch(1)[0])
