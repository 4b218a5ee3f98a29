import pytest

from datsegment.imaging.writing import write_scan


@pytest.fixture
def cases(heart, tmp_path):
    """Six small scans that all differ."""
    for number in range(6):
        voxels = heart.voxels[:, 2:5] + number
        write_scan(heart.with_voxels(voxels), tmp_path / "cases" / f"c{number}.nii.gz")
    return tmp_path / "cases"
