"""The breast paper's encoder-decoder, of plain and shifted local attention."""

import itertools

from torch import Tensor, nn

from datsegment.networks.convolution import OverlappingPatchMerging, ResidualConv, StemLevel
from datsegment.networks.datunet import DecoderLevel
from datsegment.networks.dual_attention import Residual
from datsegment.networks.layout import to_maps, to_tokens
from datsegment.networks.local_attention import LocalAttention
from datsegment.networks.mix_ffn import MixFFN
from datsegment.networks.presets import ShiftedUnetSettings


class LocalStage(nn.Module):
    """Blocks of attention and Mix-FFN at one scale; every second one is shifted."""

    def __init__(self, width: int, blocks: int, settings: ShiftedUnetSettings) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for block in range(blocks):
            heads, shift = width // settings.head_width, settings.shift_size * (block % 2)
            layers += [
                LocalAttention(width, heads, settings.kernel_size, shift),
                MixFFN(width, settings.ffn_ratio),
            ]
        self.blocks = nn.Sequential(*(Residual(width, layer) for layer in layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, maps: Tensor) -> Tensor:
        return to_maps(self.norm(self.blocks(to_tokens(maps))))


class ShiftedUnet(nn.Module):
    """Images [batch, channel, y, x] to logits [batch, class, (slice y), x]."""

    def __init__(
        self, settings: ShiftedUnetSettings, channels: int, classes: int, slices: int = 1
    ) -> None:
        super().__init__()
        self.classes, widths = classes, settings.widths
        self.encoder = nn.ModuleList([StemLevel(channels, widths[0], blocks=0, kernel=5)])
        self.decoder = nn.ModuleList()
        for level, (above, width) in enumerate(itertools.pairwise(widths)):
            body: nn.Module
            if level < len(settings.convolution_widths):
                self.encoder.append(StemLevel(above, width, settings.encoder_blocks, kernel=3))
                body = ResidualConv(width)
            else:
                stage = LocalStage(width, settings.encoder_blocks, settings)
                self.encoder.append(nn.Sequential(OverlappingPatchMerging(above, width), stage))
                body = LocalStage(width, settings.decoder_blocks, settings)
            self.decoder.insert(0, DecoderLevel(width, above, body, gated=False))
        if settings.head == "fine":
            top = DecoderLevel(widths[0], classes * slices, ResidualConv(widths[0]), gated=False)
            self.decoder.append(top)
        else:
            self.decoder[-1].expand = nn.ConvTranspose2d(widths[1], classes * slices, 4, stride=4)

    def forward(self, slices: Tensor) -> Tensor:
        maps, skips = slices, []
        for encode in self.encoder:
            maps = encode(maps)
            skips.append(maps)
        # The fourfold head leaves the stem's skip unused.
        for decode, skip in zip(self.decoder, reversed(skips), strict=False):
            maps = decode(skip, maps)
        return maps.reshape(maps.shape[0], self.classes, -1, maps.shape[3])
