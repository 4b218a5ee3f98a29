"""A volume laid out as one picture, since PyTorch samples pictures far faster than volumes."""

import math

import torch
from torch import Tensor
from torch.nn import functional


class Mosaic:
    """Slices run down columns. There are many columns, so that coordinates stay precise."""

    def __init__(self, volume: Tensor) -> None:
        count, self.rows, self.columns = volume.shape
        self.per_column = math.ceil(math.sqrt(count))
        # Each column ends with the next one's first slice.
        padded = functional.pad(volume, (0, 0, 0, 0, 0, -count % self.per_column + 1))
        tiles = padded.unfold(0, self.per_column + 1, self.per_column).permute(3, 1, 0, 2)
        picture = tiles.contiguous().flatten(2).float().div_(255)
        width = picture.shape[2]
        # The second channel is the same picture, one slice further on.
        self.pairs = picture.as_strided(
            (2, self.per_column * self.rows, width), (self.rows * width, width, 1)
        )

    def at(self, x: Tensor, y: Tensor, z: Tensor) -> Tensor:
        """Trilinear, from 0 to 1, at places [batch, channel, y, x] inside the volume."""
        below = z.floor()
        column = (below + 0.5).div_(self.per_column).floor_()
        row = below.sub(column, alpha=self.per_column)
        per_y, per_x = (2 / (length - 1) for length in self.pairs.shape[1:])
        grid = torch.complex(
            torch.add(x * per_x - 1, column, alpha=self.columns * per_x),
            torch.add(y * per_y - 1, row, alpha=self.rows * per_y),
        )
        lower, upper = functional.grid_sample(
            self.pairs.expand(len(z), -1, -1, -1),
            torch.view_as_real(grid).flatten(1, 2),
            align_corners=True,
        ).unbind(1)
        return lower.view_as(z).lerp(upper.view_as(z), z - below)
