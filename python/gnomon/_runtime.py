"""Contexts, which are shared by all that asks for the same threads and device, and progress."""

import functools
import os
import sys
import time
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

from . import _native

Path: TypeAlias = str | os.PathLike[str]
Device: TypeAlias = Literal["cpu", "gpu"]
Axis: TypeAlias = Literal["y", "z"]
Record: TypeAlias = dict[str, Any]
Report: TypeAlias = Callable[[str, float], object]
Progress: TypeAlias = Report | bool | None

AXES: tuple[Axis, Axis] = ("y", "z")


@functools.cache
def context(threads: int | None, device: str) -> "_native.Handle":
    wants_gpu = _native.choose("device", device, ("cpu", "gpu")) == 1
    return _native.create_context({"threads": threads}, wants_gpu)


os.register_at_fork(after_in_child=context.cache_clear)


def axis_code(up: str | None) -> int:
    """The gn_up_axis."""
    return 0 if up is None else 1 + _native.choose("up axis", up, AXES)


def is_lazy(array: object) -> bool:
    """Whether it is a Dask array. This does not import Dask."""
    return hasattr(array, "__dask_graph__") and array.__dask_graph__() is not None


def is_in_notebook() -> bool:
    return "ipykernel" in sys.modules


class Reporter:
    """Turns a `progress` argument into a callback, for the length of a `with` block."""

    __slots__ = ("_is_drawn", "_progress", "_start")
    _WIDTH = 30
    _PATIENCE = 1.0  # seconds before a bar appears unasked

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._is_drawn = False
        self._start = time.monotonic()

    def __enter__(self) -> Report | None:
        if callable(self._progress):
            return self._progress
        return self._draw if self._progress or self._progress is None else None

    def __exit__(self, *_: object) -> None:
        if self._is_drawn:
            print("\r" + " " * (self._WIDTH + 20), end="\r", file=sys.stderr, flush=True)

    def _draw(self, phase: str, done: float) -> None:
        if self._progress is None and (
            time.monotonic() - self._start < self._PATIENCE
            or not (is_in_notebook() or (sys.stderr and sys.stderr.isatty()))
        ):
            return
        self._is_drawn = True
        bar = "#" * round(done * self._WIDTH)
        line = f"\r{phase:<10} [{bar:<{self._WIDTH}}] {done:4.0%}"
        print(line, end="", file=sys.stderr, flush=True)
