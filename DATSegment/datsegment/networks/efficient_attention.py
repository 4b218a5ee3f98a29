from torch import Tensor, nn


class EfficientAttention(nn.Module):
    """Equation 8: softmax of Q over channels and of K over pixels, then Q (K^T V)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width, bias=False)  # The softmax over pixels cancels a bias.
        self.value = nn.Linear(width, width)
        self.project = nn.Linear(width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        pixels = tokens.flatten(1, 2)  # [batch, pixel, channel]
        queries = self.query(pixels).softmax(dim=2)
        keys = self.key(pixels).transpose(1, 2).softmax(dim=2)
        attended: Tensor = self.project(queries @ (keys @ self.value(pixels)))
        return attended.reshape(tokens.shape)
