"""The Python packages that the engine needs and Slicer does not ship."""

import importlib.metadata
import importlib.util
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import slicer.packaging
from packaging.requirements import Requirement
from slicer.i18n import tr as _

from datsegment.cores import may_have_gpu
from datsegment.errors import InputError
from DATSegmentLib import MODULE_FOLDER

REQUIREMENTS = ("onnxruntime>=1.19", "PyYAML>=6", "safetensors>=0.4.3")
FOR_TRAINING = ("onnx>=1.17",)
SLICERS_OWN = ("numpy", "packaging", "scipy", "SimpleITK", "pillow", "pydicom")
WHEELS = MODULE_FOLDER / "wheels"  # In a package that was built for machines without a network.
_found: set[str] = set()


def are_installed(requirements: Sequence[str] = REQUIREMENTS) -> bool:
    """Remembered, since asking takes long."""
    missing = (text for text in requirements if text not in _found)
    _found.update([text for text in missing if slicer.packaging.pip_check(Requirement(text))])
    return _found.issuperset(requirements)


def ensure_installed(requirements: Sequence[str] = REQUIREMENTS) -> None:
    """Asks before any download, and holds Slicer's own packages at their versions."""
    if are_installed(requirements):
        return
    with tempfile.TemporaryDirectory() as folder:
        constraints = Path(folder) / "constraints.txt"
        constraints.write_text(
            "".join(f"{n}=={importlib.metadata.version(n)}\n" for n in SLICERS_OWN)
        )
        try:
            if WHEELS.is_dir():
                offline = ["--no-index", "--find-links", str(WHEELS)]
                slicer.packaging.pip_install([*offline, *requirements], constraints)
            else:  # No restart: Slicer's process has imported none of them.
                slicer.packaging.pip_ensure(
                    list(requirements), constraints, requester="DATSegment", prompt_restart=False
                )
        except subprocess.CalledProcessError as error:
            raise InputError(
                _("The Python packages could not be installed; check the network and try again.")
            ) from error
        except RuntimeError:
            pass  # Declined, which the check below reports.
    importlib.invalidate_caches()
    if not are_installed(requirements):
        raise InputError(
            _("DATSegment needs a few Python packages; click again and let it install them.")
        )


def could_use_gpu() -> bool:
    return sys.platform != "darwin" and may_have_gpu() and not _has_pytorch()


def ensure_pytorch() -> None:
    """Through Slicer's PyTorch extension, which picks the build for the machine's driver."""
    if _has_pytorch():
        return
    if sys.platform == "darwin":
        raise InputError(
            _("PyTorch would downgrade Slicer's numpy on macOS; use the datsegment command.")
        )
    if not hasattr(slicer.modules, "pytorchutils"):
        raise InputError(
            _(
                "This needs PyTorch; install the extension PyTorch in the Extensions Manager, "
                "restart, and click again."
            )
        )
    importlib.import_module("PyTorchUtils").PyTorchUtilsLogic().installTorch(askConfirmation=True)
    importlib.invalidate_caches()
    if not _has_pytorch():
        raise InputError(_("PyTorch was not installed; click again and let it install."))


def _has_pytorch() -> bool:
    return importlib.util.find_spec("torch") is not None
