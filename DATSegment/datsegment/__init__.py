"""The DATSegment engine: segmentation of CT and MRI, with no Slicer and no Qt."""

import importlib
from typing import TYPE_CHECKING, Any

from datsegment.errors import InputError

if TYPE_CHECKING:
    from datsegment.batch.run import segment

__all__ = ["InputError", "__version__", "segment"]
__version__ = "0.4.0"


def __getattr__(name: str) -> Any:
    """Late, since the panel and `--help` import this package without the libraries it needs."""
    if name == "segment":
        return importlib.import_module("datsegment.batch.run").segment
    raise AttributeError(name)
