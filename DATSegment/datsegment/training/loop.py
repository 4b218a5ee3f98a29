"""The training loop: seeded, resumable and on a time budget."""

import math
import time
import zlib
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import ModuleDict
from torch.optim.swa_utils import AveragedModel, update_bn

from datsegment.errors import InputError
from datsegment.inference.torch_runtime import build_network
from datsegment.progress import ProgressBar
from datsegment.training.cache import View
from datsegment.training.checkpoint import (
    CHECKPOINT_FILE,
    RunState,
    load_checkpoint,
    save_checkpoint,
)
from datsegment.training.cine.sampling import CineSampler
from datsegment.training.curves import CURVES_FILE, write_curves
from datsegment.training.lesions.sampling import LesionSampler
from datsegment.training.loss import as_background, hard_dice, segmentation_loss
from datsegment.training.optimisers import learning_rate, make_optimisers
from datsegment.training.organs.sampling import OrganSampler
from datsegment.training.recipe import Recipe
from datsegment.yaml_files import to_yaml

CHECKPOINT_SECONDS = 60
MOST_VALIDATIONS = 20
SETTLING_BATCHES = 40
NOTABLE_DICE_LOSS = 0.5
VALIDATION_SHARE = 0.05  # Of the run's time, at most.
SAMPLERS: dict[str, Callable[..., CineSampler | OrganSampler | LesionSampler]] = {
    "lesions": LesionSampler,
    "cine": CineSampler,
    "organs": OrganSampler,
}


class Trainer:
    def __init__(
        self,
        recipe: Recipe,
        views: list[View],
        device: torch.device,
        work: Path,
        start: nn.Module | None = None,
    ) -> None:
        self.recipe, self.device, self.work = recipe, device, work
        sampler = SAMPLERS[recipe.model.task]
        learnt = [view for view in views if recipe.train_on_validation or not view.is_validation]
        self.training = sampler(learnt, recipe, device)
        self.validation = sampler([view for view in views if view.is_validation], recipe, device)
        torch.manual_seed(recipe.seed)
        self.network = (start or build_network(recipe.model)).to(device)
        self._set_training()
        self.unlabelled = _unlabelled(learnt, len(recipe.model.class_values), device)
        self.average = AveragedModel(self.network)
        self.saved = ModuleDict({"latest": self.network, "average": self.average})
        self.optimisers = make_optimisers(self.network, recipe.optimiser)
        self.steps = math.ceil(recipe.epochs * self.training.slices_per_epoch / recipe.batch_size)
        self.half = half_precision(device)
        self.scaler = torch.amp.GradScaler(device.type, enabled=self.half == torch.float16)
        self.checkpoint = work / CHECKPOINT_FILE
        self.state = RunState(_identity(recipe, views, start))
        if self.checkpoint.exists():
            identity = self.state.identity
            self.state = load_checkpoint(self.checkpoint, identity, self.saved, self.optimisers)

    def run(
        self, max_minutes: float | None, on_step: Callable[[RunState], None] = lambda _: None
    ) -> None:
        """The learning rate follows steps or time, whichever is further on: short runs end well."""
        state, losses = self.state, []
        started = time.monotonic() - state.seconds
        saved_at = validate_after = state.seconds
        with ProgressBar("Training", state.progress) as bar:
            while state.progress < 1:
                losses.append(self.step())
                state.seconds = time.monotonic() - started
                spent = state.seconds / (60 * max_minutes) if max_minutes else 0
                state.progress = min(1.0, max(state.progress, state.step / self.steps, spent))
                if state.progress > 1 - self.recipe.average_share:
                    self.average.update_parameters(self.network)
                    if state.progress == 1:
                        self._take_average()
                due = state.progress * MOST_VALIDATIONS >= len(state.curves) + 1
                validates = state.progress == 1 or (due and state.seconds >= validate_after)
                if validates:
                    self._record(losses)
                    took = time.monotonic() - started - state.seconds
                    validate_after, losses = state.seconds + took / VALIDATION_SHARE, []
                if validates or state.seconds - saved_at >= CHECKPOINT_SECONDS:
                    save_checkpoint(self.checkpoint, state, self.saved, self.optimisers)
                    saved_at = state.seconds
                bar.show(state.progress, self._status())
                on_step(state)

    def step(self) -> Tensor:
        images, truth = self.training.random_batch(self.state.step)
        logits = self._forward(images)
        if self.unlabelled is not None:
            logits = as_background(logits, self.unlabelled[self.training.drawn])
        loss = segmentation_loss(logits, truth, self.recipe.loss)
        self.network.zero_grad()
        torch.autograd.backward(self.scaler.scale(loss))
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = learning_rate(self.recipe.optimiser, self.state.progress)
            self.scaler.step(optimiser)
        self.scaler.update()
        self.state.step += 1
        return loss.detach()

    @torch.no_grad()
    def validation_dice(self) -> float:
        """For each volume, in windows that its true labels aim: a guide, not the model's figure."""
        self.network.eval()
        dice = [
            hard_dice(self._forward(images), truth) for images, truth in self.validation.volumes()
        ]
        self._set_training()
        return 100 * float(torch.stack(dice).mean())

    def summary(self) -> str:
        state = self.state
        last, best = state.curves[-1], max(point["dice"] for point in state.curves)
        summary = (
            f"Trained for {state.step} steps ({last['epoch']:.3g} epochs) in "
            f"{state.seconds / 60:.1f} minutes, to a validation Dice of {last['dice']:.1f}."
        )
        if self.recipe.train_on_validation:
            summary += " It learnt from those patients too, so that figure is no test."
        if last["dice"] < best - NOTABLE_DICE_LOSS:
            summary += f" The model got worse on the way: it had reached {best:.1f}."
        return summary

    def _take_average(self) -> None:
        """Averaged weights need batch normalisation's statistics measured anew."""
        self.network.load_state_dict(self.average.module.state_dict())
        if not self.recipe.keeps_statistics:
            steps = range(min(SETTLING_BATCHES, self.state.step))
            update_bn((self.training.random_batch(step)[0] for step in steps), self.network)

    def _set_training(self) -> None:
        self.network.train()
        for layer in self.network.modules():
            if isinstance(layer, nn.BatchNorm2d) and self.recipe.keeps_statistics:
                layer.eval()

    def _forward(self, images: Tensor) -> Tensor:
        with torch.autocast(self.device.type, self.half, enabled=self.half is not None):
            logits: Tensor = self.network(images.contiguous(memory_format=torch.channels_last))
        return logits

    def _record(self, losses: list[Tensor]) -> None:
        loss = float(torch.stack(losses).mean())
        if not math.isfinite(loss):
            raise InputError(
                f"Training diverged; delete '{self.work.name}' and lower the learning_rate."
            )
        epoch = self.state.step * self.recipe.batch_size / self.training.slices_per_epoch
        self.state.curves.append({"epoch": epoch, "loss": loss, "dice": self.validation_dice()})
        write_curves(self.work / CURVES_FILE, self.state.curves)

    def _status(self) -> str:
        status = f"step {self.state.step}"
        for last in self.state.curves[-1:]:
            status += f", loss {last['loss']:.3f}, validation Dice {last['dice']:.1f}"
        return status


def half_precision(device: torch.device) -> torch.dtype | None:
    """Only where the hardware has it: emulated, it is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return None


def _unlabelled(views: list[View], classes: int, device: torch.device) -> Tensor | None:
    """[slice, class]"""
    if not any(view.unlabelled for view in views):
        return None
    rows = [[n in view.unlabelled for n in range(classes)] for view in views for _ in view.pixels]
    return torch.tensor(rows, device=device)


def _identity(recipe: Recipe, views: list[View], start: nn.Module | None) -> str:
    checksum = zlib.crc32(to_yaml(recipe).encode())
    for weights in start.parameters() if start else ():
        checksum = zlib.crc32(weights.detach().cpu().numpy().tobytes(), checksum)
    for view in views:
        checksum = zlib.crc32(view.pixels.tobytes() + view.classes.tobytes(), checksum)
    return str(checksum)
