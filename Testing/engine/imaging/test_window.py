import numpy as np
import pytest

from datsegment.imaging.window import Patch, Window, paste, patch_around

PIXEL_MM = (1.1, 1.7)
ROWS, COLUMNS = np.mgrid[:90, :140]
RAMP = (COLUMNS * PIXEL_MM[0] + 3 * ROWS * PIXEL_MM[1]).astype(np.float32)[None]


@pytest.mark.parametrize("seed", range(5))
def test_a_ramp_survives_cutting_and_pasting(seed):
    random = np.random.default_rng(seed)
    window = Window(tuple(random.uniform(60, 90, 2)), random.uniform(-3, 3), 1.4, 32)
    patch = patch_around(RAMP, PIXEL_MM, window, window.corner_mm + 3)
    cut = patch.cut(window)
    assert cut[0, 5, 20] == pytest.approx(window.to_mm(np.array([20, 5])) @ (1, 3), abs=1e-3)
    middle = patch_around(RAMP, PIXEL_MM, window, 12)
    assert np.allclose(paste(cut[:, None], window, middle)[:, 0], middle.pixels, atol=1e-3)


def test_detail_finer_than_the_window_is_blurred_away():
    stripes = Patch((COLUMNS % 2).astype(np.float32)[None], (0.5, 0.5), (0, 0))
    assert np.allclose(stripes.smoothed_for(2).cut(Window((30, 20), 0, 2, 8)), 0.5, atol=0.05)
