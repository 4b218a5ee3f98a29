"""The Channel-wise Cross-fusion Transformer of section 3.5.1."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from datsegment.networks.convolution import ConvNorm
from datsegment.networks.layout import to_maps, to_tokens
from datsegment.networks.presets import DATUnetSettings


class ChannelCrossAttention(nn.Module):
    """Equations 16 to 18: each scale's channels attend to the channels of all scales."""

    def __init__(self, widths: Sequence[int], heads: int) -> None:
        super().__init__()
        total = sum(widths)
        self.heads = heads
        self.scale = total**-0.5
        self.queries = nn.ModuleList(nn.Linear(w, heads * w, bias=False) for w in widths)
        self.key = nn.Linear(total, heads * total, bias=False)
        self.value = nn.Linear(total, heads * total, bias=False)

    def forward(self, scales: list[Tensor]) -> list[Tensor]:
        together = torch.cat(scales, dim=2)
        keys = self._by_head(self.key(together)).transpose(2, 3)
        values = self._by_head(self.value(together))
        attended = []
        for query, tokens in zip(self.queries, scales, strict=True):
            # [batch, head, this scale's channel, any scale's channel]
            similarity = (self._by_head(query(tokens)) * self.scale) @ keys
            attention = functional.instance_norm(similarity).softmax(dim=3)
            attended.append((attention @ values).mean(dim=1).transpose(1, 2))
        return attended

    def _by_head(self, tokens: Tensor) -> Tensor:
        """[batch, token, head * channel] to [batch, head, channel, token]."""
        return tokens.reshape(*tokens.shape[:2], self.heads, -1).permute(0, 2, 3, 1)


class CCTLayer(nn.Module):
    """Equation 19, with both residual connections."""

    def __init__(self, widths: Sequence[int], settings: DATUnetSettings) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(width) for width in widths)
        self.attention = ChannelCrossAttention(widths, settings.cct_heads)
        self.mlps = nn.ModuleList(
            nn.Sequential(
                nn.LayerNorm(width),
                nn.Linear(width, width * settings.ffn_ratio),
                nn.GELU(),
                nn.Linear(width * settings.ffn_ratio, width),
            )
            for width in widths
        )

    def forward(self, scales: list[Tensor]) -> list[Tensor]:
        attended = self.attention([norm(t) for norm, t in zip(self.norms, scales, strict=True)])
        mixed = [tokens + change for tokens, change in zip(scales, attended, strict=True)]
        return [tokens + mlp(tokens) for mlp, tokens in zip(self.mlps, mixed, strict=True)]


class ScaleEmbedding(nn.Module):
    """One scale's maps to the token grid that all scales share, and back."""

    def __init__(self, width: int, patch: int, grid: tuple[int, int]) -> None:
        super().__init__()
        self.patch, self.grid = patch, grid
        self.embed = nn.Conv2d(width, width, patch, stride=patch)
        self.position = nn.Parameter(torch.randn(1, grid[0] * grid[1], width) * 0.02)
        self.reconstruct = ConvNorm(width, width, kernel=1)

    def tokens(self, maps: Tensor) -> Tensor:
        return to_tokens(self.embed(maps)).flatten(1, 2) + self.position

    def maps(self, tokens: Tensor) -> Tensor:
        coarse = to_maps(tokens.reshape(tokens.shape[0], *self.grid, -1))
        return functional.interpolate(self.reconstruct(coarse).relu(), scale_factor=self.patch)


class CCT(nn.Module):
    """Adds to each of the scales, finest first, what it learns from the others."""

    def __init__(
        self, widths: Sequence[int], grid: tuple[int, int], settings: DATUnetSettings
    ) -> None:
        super().__init__()
        patches = [2**level for level in reversed(range(len(widths)))]
        self.embeddings = nn.ModuleList(
            ScaleEmbedding(width, patch, grid) for width, patch in zip(widths, patches, strict=True)
        )
        self.layers = nn.Sequential(
            *(CCTLayer(widths, settings) for _ in range(settings.cct_layers))
        )

    def forward(self, scales: list[Tensor]) -> list[Tensor]:
        embeddings = [e for e in self.embeddings if isinstance(e, ScaleEmbedding)]
        fused = self.layers([e.tokens(maps) for e, maps in zip(embeddings, scales, strict=True)])
        return [maps + e.maps(t) for e, maps, t in zip(embeddings, scales, fused, strict=True)]
