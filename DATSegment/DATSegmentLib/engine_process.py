"""How Slicer starts the engine in a process of its own."""

import sys
from pathlib import Path

from DATSegmentLib import MODULE_FOLDER


def engine_command(module: str) -> list[str]:
    """Runs the module's `main` from this extension's own copy of the engine."""
    # sys.executable is a launcher, which hides crashes and leaves Python running when killed.
    python = Path(sys.executable).with_stem("python-real")
    # Slicer's path lacks the module's folder, and may hold another `datsegment`.
    start = "import sys; sys.path.insert(0, sys.argv.pop(1)); "
    start += f"from {module} import main; sys.exit(main())"
    return [str(python), "-P", "-c", start, str(MODULE_FOLDER)]
