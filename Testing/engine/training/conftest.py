from dataclasses import replace

import pytest

from datsegment.networks.presets import DATUnetSettings
from datsegment.training.preparation import prepare_views
from datsegment.training.recipe import find_recipe


@pytest.fixture(scope="session")
def recipe():
    """The cardiac recipe, small enough to run in seconds."""
    full = find_recipe("cardiac")
    network = DATUnetSettings((8,), (0,), (8, 24, 24), 1, 1, 1, 4, 1)
    search = replace(full.model.input.search, spacing_mm=11.0)
    settings = replace(full.model.input, size=32, spacing_mm=5.0, search=search)
    model = replace(full.model, network=network, input=settings)
    optimiser = replace(full.optimiser, learning_rate=0.02)
    return replace(full, model=model, optimiser=optimiser, epochs=12, batch_size=6)


@pytest.fixture(scope="session")
def views(recipe, dataset):
    return prepare_views(recipe, dataset)
