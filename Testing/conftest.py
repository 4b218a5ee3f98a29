import os
import subprocess
import sys

import pytest

from datsegment.cli.main import main
from datsegment.imaging.phantom import beating_heart
from datsegment.imaging.scan import Scan
from datsegment.imaging.writing import write_scan
from datsegment.inference.model import find_model
from datsegment.inference.segmenter import Segmenter
from samples import DATA, OBLIQUE, ROOT


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("the public scans are not in ../shared/data")
    return DATA


@pytest.fixture(scope="session")
def model():
    return find_model("cardiac")


@pytest.fixture(scope="session")
def segmenter(model):
    return Segmenter(model, "cpu")


@pytest.fixture(scope="session")
def abdomen():
    return Segmenter(find_model("abdomen"), "cpu")


@pytest.fixture(scope="session")
def breast():
    return Segmenter(find_model("breast"), "cpu")


@pytest.fixture(scope="session")
def heart():
    return Scan(beating_heart(frames=1)[0].voxels, OBLIQUE)


@pytest.fixture
def heart_file(heart, tmp_path):
    path = tmp_path / "in" / "heart.nii.gz"
    write_scan(heart, path)
    return path


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """Three synthetic patients, of two frames each."""
    folder = tmp_path_factory.mktemp("dataset")
    for patient in range(3):
        for kind, scan in zip(("images", "labels"), beating_heart(2, patient), strict=True):
            for frame in range(2):
                path = folder / kind / f"p{patient}_frame{frame}.nii.gz"
                write_scan(scan.with_voxels(scan.voxels[frame : frame + 1]), path)
    return folder


@pytest.fixture
def command(capfd):
    """Runs the command in this process, and gives its status, output and errors."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capfd.readouterr()

    return run


@pytest.fixture
def start_without():
    """Starts the command in a process that cannot import the given packages."""

    def start(packages, *arguments):
        code = (
            f"import sys; sys.modules.update(dict.fromkeys({packages!r})); "
            "from datsegment.cli.main import main; sys.exit(main())"
        )
        return subprocess.Popen(
            [sys.executable, "-c", code, *map(str, arguments)],
            env=os.environ | {"PYTHONPATH": str(ROOT / "DATSegment")},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    return start
