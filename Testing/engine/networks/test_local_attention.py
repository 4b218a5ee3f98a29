import pytest
import torch
from torch.nn import functional

from datsegment.networks.local_attention import LocalAttention
from datsegment.networks.presets import ShiftedUnetSettings
from datsegment.networks.shifted_unet import ShiftedUnet


def by_fixed_kernels(tokens, kernel):
    """Equations 1 and 2: [pixel, neighbour, channel]."""
    maps, width = tokens.permute(2, 0, 1), tokens.shape[2]
    picked = [
        functional.conv2d(maps, one.expand(width, 1, -1, -1), padding=kernel // 2, groups=width)
        for one in torch.eye(kernel**2).reshape(-1, kernel, kernel)
    ]
    return torch.stack(picked).flatten(2).permute(2, 0, 1)


@pytest.mark.parametrize(("kernel", "shift"), [(3, 0), (5, 0), (3, 2), (3, 9)])
def test_it_is_the_papers_equations(kernel, shift):
    torch.manual_seed(0)
    block, tokens = LocalAttention(8, 2, kernel, shift), 3 * torch.randn(2, 5, 7, 8)
    for sample, fast in zip(tokens, block(tokens), strict=True):
        queries = block.query(sample).flatten(0, 1)
        keys, values = (by_fixed_kernels(of(sample), kernel) for of in (block.key, block.value))
        attended = torch.zeros(35, 8)
        for n in range(35):
            seen = [(n + shift) % 35, (n - shift) % 35] if shift else [n]
            for head in (slice(0, 4), slice(4, 8)):
                k, v = (torch.cat([of[m, :, head] for m in seen]) for of in (keys, values))
                attended[n, head] = (queries[n, head] @ k.T / 4**0.5).softmax(0) @ v
        torch.testing.assert_close(fast.flatten(0, 1), block.project(attended))


@pytest.mark.parametrize("head", ["fourfold", "fine"])
@pytest.mark.parametrize("shift", [0, 3])
def test_each_setting_gives_full_size_logits_and_trains_every_weight(head, shift):
    network = ShiftedUnet(ShiftedUnetSettings(shift_size=shift, head=head), channels=3, classes=2)
    shifts = [part.shifts for part in network.modules() if isinstance(part, LocalAttention)]
    assert shifts == [(0,), (3, -3) if shift else (0,)] * 6
    logits = network(torch.rand(2, 3, 32, 48))
    assert logits.shape == (2, 2, 32, 48)
    logits.square().mean().backward()
    assert all(parameter.grad is not None for parameter in network.parameters())
