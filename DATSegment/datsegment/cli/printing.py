"""Reports for people to read."""

import sys
from typing import Any


def print_report(report: dict[str, Any]) -> None:
    for segment in report["segments"]:
        volume, confidence = segment["volume_ml"], segment["confidence"]
        cut = "   cut by the scan's edge" if segment.get("cut_by_edge") else ""
        name = ", ".join(filter(None, (segment["name"], segment.get("side"))))
        print(f"  {name:<32}{volume:7.1f} mL   confidence {confidence:.2f}{cut}")
    for name, value in report["measurements"].items():
        print(f"  {name:<32}{value:7.1f}")
    print_warnings(report["warnings"])


def print_warnings(warnings: list[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(
            "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
        )
