"""Parsed YAML or JSON to frozen dataclasses, with errors that name the field."""

import dataclasses
import types
import typing
from typing import Any, Literal, TypeVar

from datsegment.errors import InputError

Settings = TypeVar("Settings")


def parse(kind: type[Settings], value: Any, file_name: str) -> Settings:
    try:
        return typing.cast(Settings, _convert(kind, value, ""))
    except ValueError as error:
        raise InputError(f"In {file_name}, {error}; correct the file.") from error


def require(condition: bool, rule: str) -> None:
    """For a dataclass's own checks: `parse` puts the field's name before the rule."""
    if not condition:
        raise ValueError(rule)


def chosen_by(name: str, kinds: dict[str, Any]) -> dict[str, Any]:
    """Metadata for a field whose type the value of the field `name` picks."""
    return {"chosen_by": (name, kinds)}


def _convert(kind: Any, value: Any, field: str) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):
        return None if value is None else _convert(arguments[0], value, field)
    if dataclasses.is_dataclass(kind) and isinstance(value, dict):
        return _convert_fields(kind, value, field)
    if origin is tuple and isinstance(value, list | tuple):
        if arguments[-1] is Ellipsis or len(value) == len(arguments):
            return tuple(_convert(arguments[0], item, field) for item in value)
    elif origin is dict and isinstance(value, dict):
        return {key: _convert(arguments[1], item, f"{field}.{key}") for key, item in value.items()}
    elif origin is Literal:
        require(value in arguments, f"'{field}' is {value!r} but must be one of {list(arguments)}")
        return value
    elif kind is float and type(value) in (int, float, str):
        try:
            return float(value)  # YAML reads 1e-4 as text.
        except ValueError:
            pass
    elif kind is str and type(value) is int:
        return str(value)  # A code written without quotes.
    elif type(value) is kind:
        return value
    raise ValueError(f"'{field or 'the top level'}' cannot be {value!r:.60}")


def _convert_fields(kind: Any, values: dict[str, Any], field: str) -> Any:
    prefix = f"{field}." if field else ""
    hints = typing.get_type_hints(kind)
    for name in values:
        require(name in hints, f"'{prefix}{name}' is not one of the settings {list(hints)}")
    for declared in dataclasses.fields(kind):
        optional = (declared.default, declared.default_factory) != (dataclasses.MISSING,) * 2
        require(optional or declared.name in values, f"'{prefix}{declared.name}' is missing")
        if "chosen_by" in declared.metadata:
            name, kinds = declared.metadata["chosen_by"]
            hints[declared.name] = kinds[_convert(hints[name], values[name], prefix + name)]
    converted = {name: _convert(hints[name], item, prefix + name) for name, item in values.items()}
    try:
        return kind(**converted)
    except ValueError as error:
        raise ValueError(f"{prefix}{error}") from error
