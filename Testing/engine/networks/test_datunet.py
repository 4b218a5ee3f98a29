from collections import Counter
from dataclasses import replace

import pytest
import torch

from datsegment.inference.model import find_model
from datsegment.inference.torch_runtime import load_network
from datsegment.networks.datunet import DATUnet
from datsegment.networks.presets import PRESETS


def blocks(module):
    return Counter(type(part).__name__ for part in module.modules())


def test_the_paper_preset_has_the_published_size():
    network = DATUnet(PRESETS["paper"], channels=1, classes=9, shape=(224, 224)).eval()
    assert sum(p.numel() for p in network.parameters()) == pytest.approx(59.44e6, rel=0.03)
    with torch.no_grad():
        assert network(torch.rand(1, 1, 224, 224)).shape == (1, 9, 224, 224)
    assert network.cct.embeddings[0].position.shape == (1, 14 * 14, 64)


@pytest.mark.parametrize("name", ["abdomen", "cardiac"])
def test_the_bundled_networks_keep_the_papers_blocks(name):
    network = load_network(find_model(name))
    assert blocks(network.encoder)["OverlappingPatchMerging"] == 3
    for name in ("SequentialDAT", "EfficientAttention", "ExternalAttention"):
        assert (blocks(network.encoder)[name], blocks(network.decoder)[name]) == (6, 3)
    assert blocks(network.decoder)["CCA"] == 4
    assert [layer.attention.heads for layer in network.cct.layers] == [4]


@pytest.mark.parametrize(
    ("change", "absent"),
    [
        ({}, {"AdditiveDAT"}),
        ({"ctrans": False}, {"CCT", "CCA"}),
        ({"external_attention": False}, {"ExternalAttention"}),
        ({"fusion": "simple_additive"}, {"SequentialDAT"}),
        ({"fusion": "complex_additive"}, {"SequentialDAT"}),
    ],
)
def test_each_ablation_drops_its_blocks_and_trains_the_rest(change, absent):
    torch.manual_seed(0)
    network = DATUnet(replace(PRESETS["compact"], **change), 3, 4, (64, 64))
    assert not absent & set(blocks(network))
    network(torch.rand(2, 3, 64, 64)).square().mean().backward()
    assert all(p.grad is not None and p.grad.isfinite().all() for p in network.parameters())
