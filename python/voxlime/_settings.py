# SPDX-License-Identifier: GPL-3.0-or-later
"""Keyword arguments that have the names and values of the command's options. The C core validates them."""

import os
from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias, TypedDict

import numpy as np

from voxlime import _core
from voxlime._arrays import check_integer

Axis: TypeAlias = int | Sequence[float]
"""A number of even blocks, or their edges."""
Grid: TypeAlias = tuple[Axis, Axis] | str


class FitSettings(TypedDict, total=False):
    samples: int
    top: int
    seed: int
    sampler: Literal["coded", "coin", "uniform"]
    selection: Literal["highest", "forward"]


class ExplanationSettings(FitSettings, total=False):
    kind: Literal["time-frequency", "temporal", "spectral"]
    grid: Grid | None
    fill: str
    threshold: float | None


def check_keywords(values: Mapping[str, object], accepted_keys: frozenset[str]) -> None:
    if unknown_keys := sorted(values.keys() - accepted_keys):
        raise TypeError(f"unexpected keyword argument {unknown_keys[0]!r}; the settings are {sorted(accepted_keys)}")


def format_grid(grid: object) -> str | None:
    if grid is None or isinstance(grid, str):
        return grid
    if not isinstance(grid, tuple | list) or len(grid) != 2:
        raise ValueError(f"grid must be (time, bands), each a number of blocks or a list of edges, got {grid!r}")
    return "x".join(",".join(f"{edge:g}" for edge in np.atleast_1d(axis)) for axis in grid)


def make_settings(values: Mapping[str, object], component_count: int = 0) -> bytes:
    """`samples` and `top` default to what suits the grid, or `component_count` if that is not 0."""
    given_values = {key: value for key, value in values.items() if value is not None}
    return _core.make_settings(given_values, format_grid(values.get("grid")), component_count)


def resolve_thread_count(threads: int | None) -> int:
    if threads is None:
        return min(len(os.sched_getaffinity(0)), _core.MAX_THREADS)
    return check_integer("threads", threads, 1, _core.MAX_THREADS)
