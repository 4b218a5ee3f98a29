"""Kept apart from `settings`, which the panel uses before PyYAML is installed."""

import dataclasses
from pathlib import Path
from typing import Any

import yaml

from datsegment.errors import InputError


def read_yaml(path: Path) -> Any:
    try:
        return yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"Cannot read {path.name} ({cause}); correct or restore it.") from error


def to_yaml(settings: Any) -> str:
    return yaml.safe_dump(
        dataclasses.asdict(settings), sort_keys=False, default_flow_style=None, allow_unicode=True
    )
