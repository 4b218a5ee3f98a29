from torch import Tensor, nn

from datsegment.networks.layout import to_maps, to_tokens


class MixFFN(nn.Module):
    """Equation 6: FC(GELU(DWConv(FC(X)))); the convolution stands in for a position embedding."""

    def __init__(self, width: int, ratio: int) -> None:
        super().__init__()
        hidden = width * ratio
        self.expand = nn.Linear(width, hidden)
        self.depthwise = nn.Conv2d(hidden, hidden, 3, padding=1, groups=hidden)
        self.reduce = nn.Linear(hidden, width)

    def forward(self, tokens: Tensor) -> Tensor:
        mixed = to_tokens(self.depthwise(to_maps(self.expand(tokens))))
        reduced: Tensor = self.reduce(nn.functional.gelu(mixed))
        return reduced
