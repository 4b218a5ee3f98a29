from torch import Tensor

from datsegment.training.recipe import Loss


def segmentation_loss(logits: Tensor, shares: Tensor, weights: Loss) -> Tensor:
    """Equations 21 to 23, with each structure's Dice taken over the whole batch."""
    log_scores = logits.float().contiguous().log_softmax(dim=1)
    cross_entropy = -(log_scores * shares).sum(dim=1).mean()
    dice = dice_by_class(log_scores.exp(), shares)[1:].mean()
    return weights.cross_entropy * cross_entropy + weights.dice * (1 - dice)


def dice_by_class(scores: Tensor, shares: Tensor) -> Tensor:
    pixels = (0, 2, 3)
    return (2 * (scores * shares).sum(pixels) + 1) / (scores.sum(pixels) + shares.sum(pixels) + 1)
