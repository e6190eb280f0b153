"""The size of a camera's picture, and the records of the surfaces that it sees."""

from typing import Any, TypeAlias

import numpy as np

from . import _arrays, _native
from ._errors import ArgumentError
from ._runtime import Record

Size: TypeAlias = tuple[int, int]


def _hit_type() -> np.dtype[Any]:
    size, offsets = _native.hit_layout()
    formats = ["3f8", "3f4", "f4", "f4", "f4", "i4", "i4", "i4"]
    return np.dtype(
        {"names": [*offsets], "formats": formats, "offsets": [*offsets.values()], "itemsize": size}
    )


HIT = _hit_type()


def sized(size: Size | None) -> Record:
    sides = _arrays.numbers("size", _native.usual_size() if size is None else size)
    if sides.shape != (2,) or not (sides >= 1).all():
        raise ArgumentError(f"size must be a width and a height of 1 or more, not {size}")
    width, height = _arrays.indices("size", sides).tolist()
    return {"width": width, "height": height}
