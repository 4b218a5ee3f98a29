"""Convolutions take maps [batch, channel, y, x]; attention takes tokens [batch, y, x, channel]."""

from torch import Tensor


def to_tokens(maps: Tensor) -> Tensor:
    return maps.permute(0, 2, 3, 1)


def to_maps(tokens: Tensor) -> Tensor:
    return tokens.permute(0, 3, 1, 2)
