"""The errors that users are meant to see."""

UNEXPECTED = "DATSegment met a fault of its own; please report it, with the error log."


class InputError(Exception):
    """Bad input or usage. The message is one plain sentence with the cause and the remedy."""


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
    return None
