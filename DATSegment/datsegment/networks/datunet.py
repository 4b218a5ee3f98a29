"""DATUnet as a whole: figure 1 and section 3.1."""

import torch
from torch import Tensor, nn

from datsegment.networks.cca import CCA
from datsegment.networks.cct import CCT
from datsegment.networks.convolution import (
    ConvNorm,
    OverlappingPatchMerging,
    PatchExpanding,
    ResidualConv,
    StemLevel,
)
from datsegment.networks.dual_attention import DATStage
from datsegment.networks.presets import DATUnetSettings

CTRANS_SCALES = 4  # The stem's last level and the three stages.


class DecoderLevel(nn.Module):
    """Joins a skip to the decoder's maps, decodes them, and doubles their size."""

    def __init__(self, width: int, out_width: int, body: nn.Module, gated: bool) -> None:
        super().__init__()
        self.cca = CCA(width) if gated else None
        self.join = ConvNorm(2 * width, width, kernel=1)
        self.body = body
        self.expand = PatchExpanding(width, out_width)

    def forward(self, skip: Tensor, decoded: Tensor) -> Tensor:
        if self.cca is not None:
            skip = self.cca(skip, decoded)
        expanded: Tensor = self.expand(self.body(self.join(torch.cat([skip, decoded], dim=1))))
        return expanded


class DATUnet(nn.Module):
    """Images [batch, channel, y, x] to logits [batch, class, (slice y), x]."""

    def __init__(
        self,
        settings: DATUnetSettings,
        channels: int,
        classes: int,
        shape: tuple[int, int],
        slices: int = 1,
    ) -> None:
        super().__init__()
        self.classes = classes
        widths = (*settings.stem_widths, *settings.stage_widths)
        self.encoder = nn.ModuleList()
        self.decoder = nn.ModuleList()
        for level, width in enumerate(widths):
            above = widths[level - 1] if level else channels
            encode: nn.Module
            decode: nn.Module
            if level < len(settings.stem_widths):
                encode = StemLevel(above, width, settings.stem_blocks[level], 3 if level else 5)
                decode = ResidualConv(width)
            else:
                encode = nn.Sequential(
                    OverlappingPatchMerging(above, width),
                    DATStage(width, settings.encoder_blocks, settings),
                )
                decode = DATStage(width, settings.decoder_blocks, settings)
            gated = settings.ctrans and level >= len(widths) - CTRANS_SCALES
            self.encoder.append(encode)
            # The top level's expansion is the linear projection to the classes.
            out_width = above if level else classes * slices
            self.decoder.insert(0, DecoderLevel(width, out_width, decode, gated))
        grid = (shape[0] // settings.stride, shape[1] // settings.stride)
        self.cct = CCT(widths[-CTRANS_SCALES:], grid, settings) if settings.ctrans else None

    def forward(self, slices: Tensor) -> Tensor:
        maps, skips = slices, []
        for encode in self.encoder:
            maps = encode(maps)
            skips.append(maps)
        if self.cct is not None:
            skips[-CTRANS_SCALES:] = self.cct(skips[-CTRANS_SCALES:])
        for decode, skip in zip(self.decoder, reversed(skips), strict=True):
            maps = decode(skip, maps)
        return maps.reshape(maps.shape[0], self.classes, -1, maps.shape[3])
