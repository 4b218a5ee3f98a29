from torch import Tensor, nn


class CCA(nn.Module):
    """Equation 20: the skip's channels, weighted by what skip and decoder hold on average."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_skip = nn.Linear(width, width)
        self.from_decoder = nn.Linear(width, width, bias=False)

    def forward(self, skip: Tensor, decoded: Tensor) -> Tensor:
        mask: Tensor = self.from_skip(skip.mean((2, 3))) + self.from_decoder(decoded.mean((2, 3)))
        return skip * mask.sigmoid()[:, :, None, None]
