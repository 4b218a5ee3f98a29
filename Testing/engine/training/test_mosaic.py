import pytest
import torch
from torch.nn import functional

from datsegment.training.organs.mosaic import Mosaic


@pytest.mark.parametrize("slices", [1, 2, 9, 10, 47])
def test_a_mosaic_interpolates_as_its_volume_does(slices):
    torch.manual_seed(slices)
    volume = torch.randint(256, (slices, 7, 11), dtype=torch.uint8)
    # Clamping puts many places on the volume's faces.
    places = (torch.rand(2, 3, 20, 20, 3) * 1.2 - 0.1).clamp(0, 1)
    expected = functional.grid_sample(
        (volume / 255).expand(2, 1, -1, -1, -1), 2 * places - 1, align_corners=True
    )
    found = Mosaic(volume).at(*(places * torch.tensor([10, 6, slices - 1])).unbind(-1))
    torch.testing.assert_close(found, expected[:, 0], atol=1e-4, rtol=0)
