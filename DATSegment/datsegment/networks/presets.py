"""Sizes and switches of the networks. No PyTorch here: model folders are read without it."""

from dataclasses import dataclass
from typing import Literal

from datsegment.settings import require

Fusion = Literal["sequential", "simple_additive", "complex_additive"]


@dataclass(frozen=True)
class DATUnetSettings:
    """The defaults are the published network. Each stem level and each stage halves the image."""

    stem_widths: tuple[int, ...] = (64,)
    stem_blocks: tuple[int, ...] = (2,)
    stage_widths: tuple[int, int, int] = (128, 256, 512)
    encoder_blocks: int = 2
    decoder_blocks: int = 2
    ffn_ratio: int = 4
    memory_size: int = 64
    cct_layers: int = 2
    cct_heads: int = 4
    ctrans: bool = True
    external_attention: bool = True
    fusion: Fusion = "sequential"

    def __post_init__(self) -> None:
        levels = len(self.stem_widths)
        require(0 < levels == len(self.stem_blocks), "stem_blocks needs one number for each width")
        sizes = (*self.stem_widths, *self.stage_widths, self.ffn_ratio, self.memory_size)
        require(min(*sizes, self.cct_heads) > 0, "widths, ratios and heads must be above 0")

    @property
    def stride(self) -> int:
        return 1 << (len(self.stem_widths) + len(self.stage_widths))


@dataclass(frozen=True)
class ShiftedUnetSettings:
    """The stem, each convolutional level and each stage halve the image."""

    stem_width: int = 16
    stage_widths: tuple[int, ...] = (32, 64, 96)
    encoder_blocks: int = 2
    decoder_blocks: int = 2
    head_width: int = 16
    ffn_ratio: int = 2
    kernel_size: int = 3
    shift_size: int = 3  # 0 switches the shift off.
    head: Literal["fourfold", "fine"] = "fine"
    convolution_widths: tuple[int, ...] = ()  # Levels between the stem and the stages.

    def __post_init__(self) -> None:
        sizes = (*self.widths, self.head_width, self.ffn_ratio)
        require(len(self.stage_widths) > 0 and min(sizes) > 0, "widths and ratios must be above 0")
        whole = not any(width % self.head_width for width in self.stage_widths)
        require(whole, "stage_widths must be multiples of head_width")
        require(self.kernel_size > 0 and self.kernel_size % 2 == 1, "kernel_size must be odd")

    @property
    def widths(self) -> tuple[int, ...]:
        return self.stem_width, *self.convolution_widths, *self.stage_widths

    @property
    def stride(self) -> int:
        return 1 << len(self.widths)


ARCHITECTURES = {"datunet": DATUnetSettings, "shifted_unet": ShiftedUnetSettings}
PRESETS = {
    "paper": DATUnetSettings(),
    "compact": DATUnetSettings(
        stem_widths=(24, 48),
        stem_blocks=(1, 2),
        stage_widths=(64, 96, 128),
        decoder_blocks=1,
        ffn_ratio=2,
        memory_size=32,
        cct_layers=1,
    ),
}
