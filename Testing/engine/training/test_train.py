import json
import time
from dataclasses import replace

import pytest
import torch
from safetensors.numpy import load_file

from datsegment.errors import InputError
from datsegment.imaging.reading import read_scan
from datsegment.inference.model import find_model
from datsegment.inference.onnx_runtime import OnnxRuntime
from datsegment.inference.torch_runtime import TorchRuntime, load_network
from datsegment.networks.presets import PRESETS, ShiftedUnetSettings
from datsegment.training import loop
from datsegment.training.cache import write_cache
from datsegment.training.loop import Trainer
from datsegment.training.loss import segmentation_loss
from datsegment.training.optimisers import orthogonalised
from datsegment.training.recipe import CineAugmentation, Loss, find_recipe
from datsegment.yaml_files import to_yaml

CPU = torch.device("cpu")


def saved(recipe, folder):
    (folder / "recipe.yaml").write_text(to_yaml(recipe))
    return folder / "recipe.yaml"


def test_the_paper_recipe_is_the_papers():
    recipe = find_recipe("cardiac-paper")
    sgd = recipe.optimiser
    assert (sgd.name, sgd.learning_rate, sgd.momentum, sgd.weight_decay) == ("sgd", 0.05, 0.9, 1e-4)
    assert (recipe.batch_size, recipe.epochs, recipe.loss) == (8, 400, Loss(0.4, 0.6))
    assert (recipe.model.network, recipe.model.input.size) == (PRESETS["paper"], 224)


@pytest.mark.parametrize("name", ["abdomen", "cardiac"])
def test_the_bundled_card_is_its_recipes(name):
    assert replace(find_model(name).card, accuracy=None, crc32=None) == find_recipe(name).model


def test_the_loss_is_equation_23():
    torch.manual_seed(0)
    logits, labels = torch.randn(2, 3, 64, 64), torch.randint(3, (2, 64, 64))
    p, g = logits.softmax(1), torch.stack([labels == c for c in range(3)], 1).float()
    dice = sum(1 - 2 * (p[:, c] * g[:, c]).sum() / (p[:, c] + g[:, c]).sum() for c in (1, 2)) / 2
    expected = 0.4 * torch.nn.functional.cross_entropy(logits, labels) + 0.6 * dice
    for truth in (g, labels):
        assert abs(segmentation_loss(logits, truth, Loss(0.4, 0.6)) - expected) < 1e-3


def test_muon_evens_out_singular_values():
    torch.manual_seed(0)
    matrices = torch.randn(2, 60, 20) * torch.logspace(0, 1.5, 20)
    assert (torch.linalg.svdvals(orthogonalised(matrices)) - 1).abs().max() < 0.35


def test_train_then_evaluate(command, recipe, dataset, tmp_path):
    recipe = replace(recipe, epochs=40, augmentation=CineAugmentation(shift=0.05))
    arguments = ("train", saved(recipe, tmp_path), "--data", dataset, "-o", tmp_path / "new")
    assert command(*arguments)[0] == 0
    accuracy = find_model(str(tmp_path / "new")).card.accuracy
    assert accuracy.dice_percent["Mean"] > 35  # Untrained, it is below 5.
    assert "<polyline" in (tmp_path / "new" / "curves.svg").read_text()
    assert not (tmp_path / "new.work").exists()
    assert "exists" in command(*arguments)[2]

    arguments = ("evaluate", "--model", tmp_path / "new", "--data", dataset)
    report = json.loads(command(*arguments, "--json", "--every-nth-patient", 5)[1])
    assert [row["case"] for row in report["rows"]] == 3 * ["p2_frame0"] + 3 * ["p2_frame1"]
    mean = report["summary"]["Mean"]["dice_percent"]["mean"]
    assert mean == pytest.approx(accuracy.dice_percent["Mean"], abs=0.01)
    assert command(*arguments)[1].count("Myocardium") >= 7


@pytest.mark.parametrize("optimiser", ["sgd", "adamw", "muon"])
def test_a_resumed_run_ends_with_the_same_weights(recipe, views, tmp_path, monkeypatch, optimiser):
    recipe = replace(
        recipe, epochs=1, average_share=0.9, optimiser=replace(recipe.optimiser, name=optimiser)
    )
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    whole, broken = (Trainer(recipe, views, CPU, tmp_path / name) for name in ("whole", "broken"))
    whole.run(None)

    def stop_at_third_step(network, *_):
        if broken.state.step == 3 and network.training:
            raise KeyboardInterrupt

    broken.network.register_forward_hook(stop_at_third_step)
    with pytest.raises(KeyboardInterrupt):
        broken.run(None)
    resumed = Trainer(recipe, views, CPU, tmp_path / "broken")
    assert resumed.state.step == 3
    resumed.run(None)
    torch.testing.assert_close(
        resumed.network.state_dict(), whole.network.state_dict(), rtol=0, atol=0
    )
    with pytest.raises(InputError, match="another recipe"):
        Trainer(replace(recipe, seed=1), views, CPU, tmp_path / "broken")


@pytest.mark.parametrize("half", [torch.bfloat16, torch.float16])
def test_mixed_precision_gives_nearly_the_same_losses(recipe, views, tmp_path, monkeypatch, half):
    def losses(precision):
        monkeypatch.setattr(loop, "half_precision", lambda _: precision)
        trainer = Trainer(recipe, views, CPU, tmp_path)
        return [float(trainer.step()) for _ in range(3)]

    assert losses(half) == pytest.approx(losses(None), rel=0.05)


def test_a_killed_run_resumes_on_a_bare_machine(start_without, command, recipe, views, tmp_path):
    recipe, new = replace(recipe, epochs=1e6), tmp_path / "new"
    write_cache(tmp_path / "cache", views, recipe)
    absent = ["SimpleITK", "PIL", "onnx", "onnxruntime", "scipy", "matplotlib", "tqdm"]
    arguments = ("train", saved(recipe, tmp_path), "--data", tmp_path / "cache", "-o", new)
    process = start_without(absent, *arguments, "--max-minutes", 0.1)
    while process.poll() is None and not (tmp_path / "new.work/checkpoint.safetensors").exists():
        time.sleep(0.02)
    process.kill()
    process.communicate()
    output = start_without(absent, *arguments, "--max-minutes", 0.1).communicate()[0]
    assert "Resuming at step" in output and "datsegment export" in output
    assert load_file(new / "weights.safetensors")
    with pytest.raises(InputError, match="datsegment export"):
        find_model(str(new))
    assert command("export", new)[0] == 0
    assert find_model(str(new)).card.network == recipe.model.network


def test_training_without_pytorch_names_the_extra(start_without, dataset, tmp_path):
    process = start_without(["torch"], "train", "cardiac", "--data", dataset, "-o", tmp_path / "m")
    assert "extra 'train'" in process.communicate()[0] and process.returncode == 2


def test_the_paper_recipe_trains_exports_and_segments(command, dataset, heart_file, tmp_path):
    recipe = saved(replace(find_recipe("cardiac-paper"), batch_size=2, epochs=0.01), tmp_path)
    assert command("train", recipe, "--data", dataset, "-o", tmp_path / "new")[0] == 0
    assert find_model(str(tmp_path / "new")).card.network == PRESETS["paper"]
    labels = tmp_path / "labels.nii.gz"
    assert command("segment", heart_file, "--model", tmp_path / "new", "-o", labels)[0] == 0
    assert read_scan(labels).voxels.shape == read_scan(heart_file).voxels.shape


def test_a_recipe_may_name_the_shifted_network(command, recipe, dataset, tmp_path):
    network = ShiftedUnetSettings(8, (16, 16), head_width=8)
    model = replace(recipe.model, architecture="shifted_unet", network=network)
    recipe = saved(replace(recipe, model=model, epochs=1), tmp_path)
    assert command("train", recipe, "--data", dataset, "-o", tmp_path / "new")[0] == 0
    new, inputs = find_model(str(tmp_path / "new")), torch.rand(2, 3, 32, 32).numpy()
    assert new.card.network == network
    assert (
        abs(OnnxRuntime(new)(inputs) - TorchRuntime(load_network(new), "cpu")(inputs)).max() < 1e-3
    )
