"""The convolutional parts of section 3.1: the stem, and the steps between scales."""

from torch import Tensor, nn


class ConvNorm(nn.Sequential):
    def __init__(self, in_width: int, width: int, kernel: int, stride: int = 1) -> None:
        super().__init__(
            nn.Conv2d(in_width, width, kernel, stride, padding=kernel // 2, bias=False),
            nn.BatchNorm2d(width),
        )


class ResidualConv(nn.Module):
    """Two 3 x 3 convolutions around a shortcut."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.first = ConvNorm(width, width, 3)
        self.second = ConvNorm(width, width, 3)

    def forward(self, maps: Tensor) -> Tensor:
        change: Tensor = self.second(self.first(maps).relu_())
        return (maps + change).relu_()


class StemLevel(nn.Sequential):
    """Coarse feature extraction at half the size of its input."""

    def __init__(self, in_width: int, width: int, blocks: int, kernel: int) -> None:
        super().__init__(
            ConvNorm(in_width, width, kernel, stride=2),
            nn.ReLU(inplace=True),
            *(ResidualConv(width) for _ in range(blocks)),
        )


class OverlappingPatchMerging(ConvNorm):
    """3 x 3 patches, two pixels apart, each projected to one token."""

    def __init__(self, in_width: int, width: int) -> None:
        super().__init__(in_width, width, kernel=3, stride=2)


class PatchExpanding(nn.ConvTranspose2d):
    """A linear projection of each token to 2 x 2 tokens."""

    def __init__(self, in_width: int, width: int) -> None:
        super().__init__(in_width, width, kernel_size=2, stride=2)
