"""The DAT block, in the three fusions of the paper's figure 10."""

from torch import Tensor, nn

from datsegment.networks.efficient_attention import EfficientAttention
from datsegment.networks.external_attention import ExternalAttention
from datsegment.networks.layout import to_maps, to_tokens
from datsegment.networks.mix_ffn import MixFFN
from datsegment.networks.presets import DATUnetSettings


class Residual(nn.Module):
    """X + layer(LN(X))."""

    def __init__(self, width: int, layer: nn.Module) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.layer = layer

    def forward(self, tokens: Tensor) -> Tensor:
        change: Tensor = self.layer(self.norm(tokens))
        return tokens + change


class SequentialDAT(nn.Sequential):
    """Equations 1 to 5: efficient attention, Mix-FFN, external attention, Mix-FFN."""

    def __init__(self, width: int, settings: DATUnetSettings) -> None:
        layers = [EfficientAttention(width), MixFFN(width, settings.ffn_ratio)]
        if settings.external_attention:
            layers += [
                ExternalAttention(width, settings.memory_size),
                MixFFN(width, settings.ffn_ratio),
            ]
        super().__init__(*(Residual(width, layer) for layer in layers))


class AdditiveDAT(nn.Module):
    """Figures 10b and 10c: both attentions side by side; 10c normalises each before the FFN."""

    def __init__(self, width: int, settings: DATUnetSettings) -> None:
        super().__init__()
        branch_norm = nn.LayerNorm if settings.fusion == "complex_additive" else nn.Identity
        self.norm = nn.LayerNorm(width)
        self.efficient = EfficientAttention(width)
        self.external = ExternalAttention(width, settings.memory_size)
        self.efficient_norm = branch_norm(width)
        self.external_norm = branch_norm(width)
        self.ffn = MixFFN(width, settings.ffn_ratio)

    def forward(self, tokens: Tensor) -> Tensor:
        normed = self.norm(tokens)
        efficient, external = self.efficient(normed), self.external(normed)
        merged = tokens + self.efficient_norm(efficient) + self.external_norm(external)
        fused: Tensor = merged + self.ffn(merged)
        return fused


class DATStage(nn.Module):
    """DAT blocks at one scale, from maps to maps."""

    def __init__(self, width: int, blocks: int, settings: DATUnetSettings) -> None:
        super().__init__()
        additive = settings.external_attention and settings.fusion != "sequential"
        block = AdditiveDAT if additive else SequentialDAT
        self.blocks = nn.Sequential(*(block(width, settings) for _ in range(blocks)))
        self.norm = nn.LayerNorm(width)

    def forward(self, maps: Tensor) -> Tensor:
        return to_maps(self.norm(self.blocks(to_tokens(maps))))
