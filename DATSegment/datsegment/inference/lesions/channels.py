"""The network's input, from phases in tissue levels."""

from typing import Any

KNEE = 2.0


def squashed(levels: Any) -> Any:
    """To -1..1, for arrays and tensors alike. It keeps faint tissue apart, and clips nothing."""
    return levels / (abs(levels) + KNEE)


def unsquashed(values: Any) -> Any:
    return KNEE * values / (1 - abs(values))


def channels(pre: Any, post: Any, has_pre: Any) -> list[Any]:
    return [squashed(post), squashed(pre) * has_pre, squashed(post - pre) * has_pre]
