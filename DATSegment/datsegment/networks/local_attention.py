"""Shifted local self-attention: equations 1 to 4 of the breast paper."""

import torch
from torch import Tensor, nn
from torch.nn import functional


def neighbourhoods(tokens: Tensor, kernel: int) -> list[Tensor]:
    """Equations 1 and 2. Each fixed kernel picks one neighbour, which slicing does for less."""
    rows, columns, reach = *tokens.shape[1:3], kernel // 2
    padded = functional.pad(tokens, (0, 0, reach, reach, reach, reach))
    return [padded[:, y : y + rows, x : x + columns] for y in range(kernel) for x in range(kernel)]


class LocalAttention(nn.Module):
    """Equation 3; with a shift, equation 4, as one softmax over both directions."""

    def __init__(self, width: int, heads: int, kernel: int, shift: int) -> None:
        super().__init__()
        self.heads, self.kernel = heads, kernel
        self.shifts = (shift, -shift) if shift else (0,)
        self.scale = (width // heads) ** -0.5
        self.query = nn.Linear(width, width)
        self.key = nn.Linear(width, width)
        self.value = nn.Linear(width, width)
        self.project = nn.Linear(width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        queries = self._by_head(self.query(tokens) * self.scale)[:, :, None]
        keys, values = self._gathered(self.key(tokens)), self._gathered(self.value(tokens))
        attention = (queries * keys).sum(dim=4, keepdim=True).softmax(dim=2)
        attended: Tensor = self.project((attention * values).sum(dim=2).reshape(tokens.shape))
        return attended

    def _gathered(self, tokens: Tensor) -> Tensor:
        """[batch, pixel, neighbour, head, channel]. The flattened pixel axis wraps round."""
        around = torch.stack([self._by_head(n) for n in neighbourhoods(tokens, self.kernel)], dim=2)
        if self.shifts == (0,):
            return around
        return torch.cat([around.roll(-shift, dims=1) for shift in self.shifts], dim=2)

    def _by_head(self, tokens: Tensor) -> Tensor:
        return tokens.reshape(tokens.shape[0], -1, self.heads, tokens.shape[3] // self.heads)
