"""The Slicer side of DATSegment. Importing it makes `datsegment` the copy that came with it."""

import importlib.util
import sys
from pathlib import Path

MODULE_FOLDER = Path(__file__).resolve().parents[1]


def _use_own_engine() -> None:
    """A `datsegment` from pip comes first on Slicer's path, and may be another version."""
    entry = MODULE_FOLDER / "datsegment" / "__init__.py"
    loaded = getattr(sys.modules.get("datsegment"), "__file__", None)
    if loaded and Path(loaded).resolve() == entry:
        return
    for name in [name for name in sys.modules if name.partition(".")[0] == "datsegment"]:
        del sys.modules[name]
    spec = importlib.util.spec_from_file_location("datsegment", entry)
    assert spec and spec.loader
    sys.modules["datsegment"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["datsegment"])


_use_own_engine()
