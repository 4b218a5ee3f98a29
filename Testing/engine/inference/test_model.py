import shutil

import pytest
from safetensors.numpy import load_file

from datsegment.errors import InputError
from datsegment.inference.catalog import bundled_field
from datsegment.inference.model import GRAPH_FILE, WEIGHTS_FILE, find_model


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model.folder, tmp_path / "my model")


def test_weights_are_stored_once_in_half_precision(model):
    tensors = load_file(model.folder / WEIGHTS_FILE).values()
    assert {tensor.dtype.name for tensor in tensors if tensor.ndim} == {"float16"}
    assert (model.folder / GRAPH_FILE).stat().st_size < sum(t.nbytes for t in tensors) / 10


def test_the_panel_reads_the_same_title(model):
    assert bundled_field(model.folder, "title") == model.card.title


@pytest.mark.parametrize("name", [WEIGHTS_FILE, GRAPH_FILE])
def test_one_changed_byte_is_noticed(copy, name):
    content = bytearray((copy / name).read_bytes())
    content[-100] ^= 1
    (copy / name).write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        find_model(str(copy))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format_version: 1", "format_version: 2", "update DATSegment"),
        ("task: cine", "task: brain", "'task' is 'brain'"),
        ("task: cine", "", "'task' is None"),
        ("architecture: datunet", "", "'architecture' is missing"),
        ("limits:", "limets:", "'limets' is not one of the settings"),
        ("size: 128", "size: big", "'input.size' cannot be 'big'"),
        ("size: 128", "size: 100", "multiple of 32"),
        ("value: 2", "value: 1", "labels must all differ"),
        ("task: cine", "task: !!python/name:os.getcwd", "Cannot read model.yaml"),
    ],
)
def test_a_bad_card_is_explained(copy, old, new, message):
    card = copy / "model.yaml"
    card.write_text(card.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        find_model(str(copy))


def test_a_card_saved_by_notepad_reads_the_same(model, copy):
    card = copy / "model.yaml"
    card.write_text(card.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert find_model(str(copy)).card == model.card
