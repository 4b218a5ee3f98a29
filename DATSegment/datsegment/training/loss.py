import torch
from torch import Tensor

from datsegment.training.recipe import Loss

NEVER = -1e4  # A logit.
LEAST_SCORE = 1e-20


def segmentation_loss(logits: Tensor, truth: Tensor, weights: Loss) -> Tensor:
    """Equations 21 to 23, with each structure's Dice taken over the whole batch.

    `truth` is class shares, shaped as the logits, or class numbers without the class axis.
    Where the shares sum to less than 1, that much of the pixel is unknown and teaches nothing.
    """
    logits, pixels = logits.float().contiguous(), (0, 2, 3)
    scores = logits.softmax(dim=1)
    if truth.is_floating_point():
        cross_entropy = -(logits.log_softmax(dim=1) * truth).sum(dim=1).mean()
        overlap, true = (scores * truth).sum(pixels), truth.sum(pixels)
        scores = scores * truth.sum(dim=1, keepdim=True)
    else:
        right, classes = scores.gather(1, truth[:, None]).flatten(), truth.flatten()
        cross_entropy = -(right + LEAST_SCORE).log().mean()
        overlap = right.new_zeros(logits.shape[1]).scatter_add(0, classes, right)
        true = classes.bincount(minlength=logits.shape[1])
    dice = _mean_dice(overlap, scores.sum(pixels), true)
    return weights.cross_entropy * cross_entropy + weights.dice * (1 - dice)


def as_background(logits: Tensor, unlabelled: Tensor) -> Tensor:
    """Gives the background the odds of each sample's unlabelled classes [batch, class]."""
    merged, logits = unlabelled[:, :, None, None], logits.float()
    background = logits[:, :1].logaddexp(logits.masked_fill(~merged, NEVER).logsumexp(1, True))
    return torch.cat([background, logits.masked_fill(merged, NEVER)[:, 1:]], dim=1)


def hard_dice(logits: Tensor, truth: Tensor) -> Tensor:
    found = logits.max(dim=1).indices
    true = truth.max(dim=1).indices if truth.is_floating_point() else truth
    counted = (found[found == true], found.flatten(), true.flatten())
    return _mean_dice(*(torch.bincount(each, minlength=logits.shape[1]) for each in counted))


def _mean_dice(overlap: Tensor, found: Tensor, true: Tensor) -> Tensor:
    return ((2 * overlap + 1) / (found + true + 1))[1:].mean()
