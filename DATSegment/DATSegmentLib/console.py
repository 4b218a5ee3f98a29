"""A batch from Slicer's Python console or a script. It opens no dialog."""

import os
import subprocess
from collections.abc import Iterable

from DATSegmentLib.engine_process import engine_command

Place = str | os.PathLike[str]


def segment(
    inputs: Place | Iterable[Place], output: Place, model: Place, **options: str | int | bool | None
) -> int:
    """As `datsegment segment`, whose options are the keywords. Gives its exit status."""
    paths = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    flags = [
        f"--{name}" if value is True else f"--{name}={value}"
        for name, value in {"output": output, "model": model, **options}.items()
        if value is not None and value is not False
    ]
    with subprocess.Popen(
        [*engine_command("datsegment.cli.main"), "segment", *flags, "--", *map(str, paths)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as process:
        for line in process.stdout or ():
            print(line, end="")
    return process.returncode
