"""Each block against its equations, written out with loops."""

import itertools
import math
from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from datsegment.networks.cca import CCA
from datsegment.networks.cct import CCT, CCTLayer, ChannelCrossAttention
from datsegment.networks.convolution import OverlappingPatchMerging, PatchExpanding
from datsegment.networks.dual_attention import AdditiveDAT, SequentialDAT
from datsegment.networks.efficient_attention import EfficientAttention
from datsegment.networks.external_attention import ExternalAttention
from datsegment.networks.mix_ffn import MixFFN
from datsegment.networks.presets import DATUnetSettings

ROWS, COLUMNS, WIDTH = 3, 4, 6
PIXELS = ROWS * COLUMNS
SETTINGS = DATUnetSettings(ffn_ratio=2, memory_size=5)


@pytest.fixture(autouse=True)
def exact():
    torch.manual_seed(0)
    torch.set_default_dtype(torch.float64)
    with torch.no_grad():
        yield
    torch.set_default_dtype(torch.float32)


def scrambled(module):
    for parameter in module.parameters():
        parameter.normal_(std=0.5)
    return module


def softmax(vector):
    return vector.exp() / vector.exp().sum()


def fc(layer, x):
    bias = 0 if layer.bias is None else layer.bias
    return torch.stack([layer.weight @ row + bias for row in x])


def ln(layer, x):
    rows = [(row - row.mean()) / (row.var(correction=0) + 1e-5).sqrt() for row in x]
    return torch.stack(rows) * layer.weight + layer.bias


def gelu(x):
    return x * (1 + torch.erf(x / math.sqrt(2))) / 2


def efficient(block, x):
    q, k, v = fc(block.query, x), fc(block.key, x), fc(block.value, x)
    out = torch.zeros_like(x)
    for i, j, c in itertools.product(range(PIXELS), range(PIXELS), range(WIDTH)):
        out[i] += softmax(q[i])[c] * softmax(k[:, c])[j] * v[j]
    return fc(block.project, out)


def external(block, x):
    f, keys, values = fc(block.query, x), block.key_memory.weight, block.value_memory.weight.T
    similarity = torch.tensor([[f[i] @ key for key in keys] for i in range(PIXELS)])  # 13
    by_column = torch.stack([softmax(column) for column in similarity.T], dim=1)  # 14
    by_row = torch.stack([row / row.sum() for row in by_column])  # 15
    return by_row @ values  # 12


def mix_ffn(block, x):
    hidden = fc(block.expand, x).reshape(ROWS, COLUMNS, -1)
    mixed = torch.zeros_like(hidden) + block.depthwise.bias
    for row, column, i, j in itertools.product(range(ROWS), range(COLUMNS), range(3), range(3)):
        if 0 <= row + i - 1 < ROWS and 0 <= column + j - 1 < COLUMNS:
            weight = block.depthwise.weight[:, 0, i, j]
            mixed[row, column] += weight * hidden[row + i - 1, column + j - 1]
    return fc(block.reduce, gelu(mixed.reshape(PIXELS, -1)))


def sequential(block, x):
    first = efficient(block[0].layer, ln(block[0].norm, x)) + x  # 1
    y = mix_ffn(block[1].layer, ln(block[1].norm, first)) + first  # 2
    if len(block) == 2:
        return y
    second = external(block[2].layer, ln(block[2].norm, y)) + y  # 3
    return mix_ffn(block[3].layer, ln(block[3].norm, second)) + second  # 4, 5


def simple_additive(block, x):
    normed = ln(block.norm, x)
    merged = x + efficient(block.efficient, normed) + external(block.external, normed)
    return merged + mix_ffn(block.ffn, merged)


def complex_additive(block, x):
    normed = ln(block.norm, x)
    merged = x + ln(block.efficient_norm, efficient(block.efficient, normed))
    merged += ln(block.external_norm, external(block.external, normed))
    return merged + mix_ffn(block.ffn, merged)


@pytest.mark.parametrize(
    ("make", "equations"),
    [
        (lambda: EfficientAttention(WIDTH), efficient),
        (lambda: ExternalAttention(WIDTH, 5), external),
        (lambda: MixFFN(WIDTH, 2), mix_ffn),
        (lambda: SequentialDAT(WIDTH, SETTINGS), sequential),
        (lambda: SequentialDAT(WIDTH, replace(SETTINGS, external_attention=False)), sequential),
        (lambda: AdditiveDAT(WIDTH, replace(SETTINGS, fusion="simple_additive")), simple_additive),
        (
            lambda: AdditiveDAT(WIDTH, replace(SETTINGS, fusion="complex_additive")),
            complex_additive,
        ),
    ],
)
def test_token_block(make, equations):
    block, tokens = scrambled(make()), torch.randn(2, ROWS, COLUMNS, WIDTH)
    for sample, fast in zip(tokens, block(tokens), strict=True):
        assert_close(fast.reshape(PIXELS, WIDTH), equations(block, sample.reshape(PIXELS, WIDTH)))


def channel_cross_attention(block, scales):
    together = torch.cat(scales, dim=1)
    total, results = together.shape[1], []
    for query, tokens in zip(block.queries, scales, strict=True):
        heads = []
        for w_q, w_k, w_v in zip(
            *(m.weight.chunk(4) for m in (query, block.key, block.value)), strict=True
        ):
            q, k, v = tokens @ w_q.T, together @ w_k.T, together @ w_v.T  # 16
            similarity = q.T @ k / math.sqrt(total)
            normed = (similarity - similarity.mean()) / (similarity.var(correction=0) + 1e-5).sqrt()
            heads.append(torch.stack([softmax(row) for row in normed]) @ v.T)  # 17
        results.append(sum(heads).T / 4)  # 18
    return results


def cct_layer(block, scales):
    normed = [ln(norm, tokens) for norm, tokens in zip(block.norms, scales, strict=True)]
    attended = channel_cross_attention(block.attention, normed)
    mixed = [tokens + change for tokens, change in zip(scales, attended, strict=True)]
    pairs = zip(block.mlps, mixed, strict=True)
    return [x + fc(mlp[3], gelu(fc(mlp[1], ln(mlp[0], x)))) for mlp, x in pairs]  # 19


@pytest.mark.parametrize(
    ("make", "equations"),
    [
        (lambda widths: ChannelCrossAttention(widths, 4), channel_cross_attention),
        (lambda widths: CCTLayer(widths, SETTINGS), cct_layer),
    ],
)
def test_block_across_scales(make, equations):
    widths = (2, 3, 4, 5)
    block, scales = scrambled(make(widths)), [torch.randn(2, 9, width) for width in widths]
    fast = block(scales)
    for sample in range(2):
        assert_close([s[sample] for s in fast], equations(block, [s[sample] for s in scales]))


def test_every_scale_of_the_cct_hears_from_every_other():
    widths = (8, 9, 10, 11)
    cct = scrambled(CCT(widths, (2, 2), SETTINGS)).eval()
    scales = [torch.randn(1, width, 16 >> i, 16 >> i) for i, width in enumerate(widths)]
    before = cct(scales)
    assert [s.shape for s in before] == [s.shape for s in scales]
    for changed in range(4):
        after = cct([torch.randn_like(s) if i == changed else s for i, s in enumerate(scales)])
        assert not any(torch.equal(a, b) for a, b in zip(after, before, strict=True))


def test_cca():
    block, (skip, decoded) = scrambled(CCA(WIDTH)), torch.randn(2, 1, WIDTH, ROWS, COLUMNS)
    pooled = [torch.tensor([[c.sum() / PIXELS for c in maps[0]]]) for maps in (skip, decoded)]
    mask = (fc(block.from_skip, pooled[0]) + fc(block.from_decoder, pooled[1]))[0]  # 20
    expected = [channel / (1 + math.exp(-m)) for channel, m in zip(skip[0], mask, strict=True)]
    assert_close(block(skip, decoded)[0], torch.stack(expected))


def test_merged_patches_overlap():
    block, maps = OverlappingPatchMerging(1, 1).eval(), torch.zeros(1, 1, 8, 8)
    maps[0, 0, 3, 3] = 1
    assert block(maps)[0, 0].nonzero().tolist() == [[1, 1], [1, 2], [2, 1], [2, 2]]


def test_patch_expanding_projects_each_token_to_four():
    block, maps = PatchExpanding(3, 2), torch.randn(1, 3, 2, 2)
    expanded = block(maps)[0]
    for y, x in itertools.product(range(4), repeat=2):
        expected = maps[0, :, y // 2, x // 2] @ block.weight[:, :, y % 2, x % 2] + block.bias
        assert_close(expanded[:, y, x], expected)
