"""Reads the rows of JSON that the benchmarks print. common/result.h describes their fields."""

import json
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

Row = dict[str, Any]
T = TypeVar("T")

# The groups of hundreds of figures. Their tables are grids, and bench/compare can sample them.
SWEEPS = ("solvers", "formulas", "roofline", "size-sweep", "eager", "small-batches", "decompositions")


def rows_in(text: str) -> list[Row]:
    """Skips other lines: cuBLAS and the examples print to stdout too, and a program that was
    stopped may leave half a row."""
    return [json.loads(line) for line in text.splitlines() if line[:1] + line[-1:] == "{}"]


def grouped(items: Iterable[T], key: Callable[[T], str]) -> dict[str, list[T]]:
    """The keys are in order of first appearance."""
    groups: dict[str, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def duration(seconds: float) -> str:
    units = ((1.0, "s"), (1e-3, "ms"), (1e-6, "µs"))
    scale, unit = next(((s, u) for s, u in units if seconds >= s), (1e-9, "ns"))
    value = seconds / scale
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit}"
