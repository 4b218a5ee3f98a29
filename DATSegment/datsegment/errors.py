"""The errors that users are meant to see."""

UNEXPECTED = "DATSegment met a fault of its own; please report it, with the error log."
EXTRAS = {"torch": "train", "onnx": "train", "distributed": "cluster"}
WORKER_PACKAGES = ("onnxruntime", "yaml", "safetensors")


class InputError(Exception):
    """Bad input or usage. The message is one plain sentence with the cause and the remedy."""


class CannotWrite(InputError):
    """It would befall every case, so it ends a batch."""

    def __str__(self) -> str:
        return (
            "The result could not be written; free some space or choose another folder, and run "
            "the same command again."
        )


def explain(error: BaseException) -> str | None:
    """One sentence for what a user can remedy; None for a fault of the program."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory; close other programs, or crop the scan."
    if isinstance(error, OSError):
        # Without the path, which may name a patient.
        cause = error.strerror or type(error).__name__
        return f"A file could not be used ({cause}); check the paths, permissions and free space."
    if isinstance(error, ModuleNotFoundError) and error.name in EXTRAS:
        return f"This needs {error.name}; install datsegment with its extra '{EXTRAS[error.name]}'."
    if isinstance(error, ModuleNotFoundError) and error.name in WORKER_PACKAGES:
        return (
            f"This needs {error.name}; reinstall datsegment or, in Slicer, click Segment once in "
            "the DATSegment panel and let it install its packages."
        )
    return None
