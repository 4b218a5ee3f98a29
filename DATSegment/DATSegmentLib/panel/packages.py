"""The Python packages that the worker needs and Slicer does not ship."""

import importlib.metadata
import subprocess
import tempfile
from pathlib import Path

import slicer.packaging
from packaging.requirements import Requirement
from slicer.i18n import tr as _

from datsegment.errors import InputError

REQUIREMENTS = ("onnxruntime>=1.19", "PyYAML>=6", "safetensors>=0.4.3")


def are_installed() -> bool:
    return all(slicer.packaging.pip_check(Requirement(text)) for text in REQUIREMENTS)


def ensure_installed() -> None:
    """Asks first, and holds Slicer's own packages at their versions."""
    if are_installed():
        return
    with tempfile.TemporaryDirectory() as folder:
        constraints = Path(folder) / "constraints.txt"
        pins = (f"{name}=={importlib.metadata.version(name)}\n" for name in ("numpy", "packaging"))
        constraints.write_text("".join(pins))
        try:
            # No restart: only the worker imports them.
            slicer.packaging.pip_ensure(
                list(REQUIREMENTS), constraints, requester="DATSegment", prompt_restart=False
            )
        except subprocess.CalledProcessError as error:
            raise InputError(
                _("The Python packages could not be installed; check the network and try again.")
            ) from error
        except RuntimeError:
            pass  # Declined, which the check below reports.
    if not are_installed():
        raise InputError(
            _("DATSegment needs a few Python packages; click Segment and let it install them.")
        )
