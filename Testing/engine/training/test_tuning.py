import shutil

import numpy as np
import pytest
import torch

from datsegment.imaging.labels import TISSUE, Label
from datsegment.imaging.outline import outline_of, outlines_in
from datsegment.imaging.phantom import beating_heart
from datsegment.imaging.scan import Grid, Scan
from datsegment.imaging.writing import write_scan
from datsegment.inference.model import find_model
from datsegment.inference.segmenter import Segmenter
from datsegment.review.training_set import add_case, read_structures
from datsegment.training.datasets import find_cases
from datsegment.training.loss import as_background
from datsegment.training.tuning.plan import card_for, plan_labels
from datsegment.training.tuning.survey import patients_of, survey
from samples import dice

IMAGE, TRUE = beating_heart(1)


def write_set(folder, relabelled):
    for number, values in enumerate(relabelled):
        grid = Grid(IMAGE.grid.spacing, (10.0 * number, 0, 0))
        write_scan(Scan(IMAGE.voxels, grid), folder / "images" / f"p{number}.nii")
        labels = np.array(values, np.uint8)[TRUE.voxels]
        write_scan(Scan(labels, grid), folder / "labels" / f"p{number}.nii")
    return folder


def tune(command, data, out, minutes=0.02, start="cardiac"):
    return command("train", "--from", start, "--data", data, "--max-minutes", minutes, "-o", out)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ((0, 1, 2, 3), "1 Right ventricle, 2 Myocardium, 3 Left ventricle"),
        ((0, 0, 0, 3), "1 Right ventricle, 2 Myocardium, 3 Left ventricle"),
        ((0, 1, 2, 2), "1 Right ventricle, 2 Label 2"),
        ((0, 0, 1, 1), "1 Label 1"),
        ((0, 0, 7, 7), "1 Right ventricle, 7 Label 7"),
    ],
)
def test_a_value_keeps_its_name_only_while_it_means_the_same(segmenter, tmp_path, values, expected):
    surveyed = survey(find_cases(write_set(tmp_path, [values])), segmenter, None)
    plan = plan_labels(segmenter.card.labels, surveyed, ())
    assert ", ".join(f"{label.value} {label.name}" for label in plan.labels) == expected


def test_cases_with_one_structure_teach_no_other_away(command, segmenter, tmp_path):
    status, said, _ = tune(command, write_set(tmp_path, [(0, 0, 0, 3)] * 2), tmp_path / "m", 0.1)
    assert status == 0 and "Dice of the old model, then the new:\n  Left ventricle: 9" in said
    new = Segmenter(find_model(str(tmp_path / "m")))
    before, after = (own.segment(IMAGE).labels.voxels for own in (segmenter, new))
    assert all(dice(before == value, after == value) > 0.9 for value in (1, 2, 3))
    assert new.card.name != segmenter.card.name


def test_new_structures_get_a_new_head(command, tmp_path):
    data = write_set(tmp_path, [(0, 0, 1, 1), (0, 5, 1, 1), (0, 5, 1, 1)])
    status, said, _ = tune(command, data, tmp_path / "m")
    assert status == 0 and "new structures: 1 (Label 1), 5 (Label 5)" in said
    result = Segmenter(find_model(str(tmp_path / "m"))).segment(IMAGE)
    assert np.unique(result.labels.voxels).tolist() == [0, 1, 5]
    assert not result.findings.measurements


def test_an_unlabelled_class_is_as_good_as_the_background():
    logits = torch.tensor([0.0, 2, 1]).reshape(1, 3, 1, 1)
    scores = as_background(logits, torch.tensor([[False, True, False]])).softmax(1).flatten()
    plain = logits.softmax(1).flatten()
    torch.testing.assert_close(scores, torch.stack([plain[0] + plain[1], plain[1] * 0, plain[2]]))


def test_all_faulty_cases_are_named_before_training(command, tmp_path):
    data = write_set(tmp_path, [(0, 1, 2, 3), (0, 0, 0, 0), (0, 1, 2, 3), (0, 1, 2, 3)])
    shutil.copy(data / "labels" / "p0.nii", data / "labels" / "p2.nii")
    write_scan(
        Scan(TRUE.voxels / 2, Grid(TRUE.grid.spacing, (30, 0, 0))), data / "labels" / "p3.nii"
    )
    status, _, error = tune(command, data, tmp_path / "m")
    assert status == 2 and not (tmp_path / "m").exists()
    assert "p1 has an empty mask" in error and "p2 are not on its image's grid" in error
    assert "p3 hold values other than whole" in error


def test_a_patient_under_two_names_stays_on_one_side(segmenter, tmp_path):
    data = write_set(tmp_path, [(0, 1, 2, 3)] * 2)
    for kind in ("images", "labels"):
        shutil.copy(data / kind / "p0.nii", data / kind / "z.nii")
    patients, (notice,) = patients_of(survey(find_cases(data), segmenter, None))
    assert patients == {"p0": "p0", "p1": "p1", "z": "p0"} and "p0 and z" in notice


def test_added_cases_share_values_by_name_and_replace_themselves(model, tmp_path):
    outlines = outlines_in(TRUE.voxels[0], model.card.labels)
    fat = outline_of(Label(3, "Fat", (1, 2, 3), TISSUE), IMAGE.voxels[0] > 700)
    gone = outline_of(outlines[0].label, TRUE.voxels[0] > 9)
    assert add_case(tmp_path, "cine", IMAGE, [outlines[:1]]) == 1
    assert add_case(tmp_path, "cine", IMAGE, [outlines]) == 1
    assert add_case(tmp_path, "cine", beating_heart(1, 1)[0], [[gone, fat]]) == 2
    structures = read_structures(tmp_path)
    assert [(own.value, own.name) for own in structures.labels][2:] == [
        (3, "Left ventricle"),
        (4, "Fat"),
    ]
    assert sorted(structures.absent.values()) == [(), ("Right ventricle",)]
    values = [np.unique(case.read_any("cine")[1].voxels).tolist() for case in find_cases(tmp_path)]
    assert sorted(values) == [[0, 1, 2, 3], [0, 4]]


def test_synapse_as_its_two_downloads_lay_it_out(abdomen, tmp_path):
    values = np.arange(14, dtype=np.uint8).reshape(1, 2, 1, 7)
    for kind in ("img", "label"):
        write_scan(
            Scan(values, Grid((1, 1, 3))), tmp_path / "raw/Training" / kind / f"{kind}0006.nii.gz"
        )
    (case,) = find_cases(tmp_path / "raw")
    names = {label.value: label.name for label in abdomen.card.labels}
    read = [names.get(value) for value in case.read(abdomen.card)[1].voxels.ravel()]
    assert case.name == "case0006" and read[1:3] == ["Spleen", "Right kidney"]
    assert (read[5], read[8], read[11]) == (None, "Aorta", "Pancreas")
    (tmp_path / "train_npz").mkdir()
    for number in range(2):
        arrays = {"image": np.eye(3, 2), "label": np.eye(3, 2) * 5}
        np.savez(tmp_path / "train_npz" / f"case0005_slice00{number}.npz", **arrays)
    (tmp_path / "spacing.csv").write_text("case,pixel_mm,slice_mm\ncase0005,0.9,3\n")
    image, labels = find_cases(tmp_path)[0].read(abdomen.card)
    assert image.voxels[0, 1].tolist() == [[275, -125, -125], [-125, 275, -125]]
    assert image.grid.spacing == (0.9, 0.9, 3) and labels.voxels.max() == 5


def test_a_new_structure_in_two_pieces_keeps_both(segmenter, abdomen, tmp_path):
    data = write_set(tmp_path, [(0, 1, 2, 3)])
    labels = TRUE.voxels.copy()
    labels[0, :2, :5, :5] = labels[0, :2, :5, -5:] = 9
    write_scan(TRUE.with_voxels(labels), data / "labels" / "p0.nii")
    plan = plan_labels(segmenter.card.labels, survey(find_cases(data), segmenter, None), ())
    assert not card_for(segmenter.card, plan).postprocessing.largest_component
    assert "Label 9" in card_for(abdomen.card, plan).postprocessing.winding
