"""Arrays that show as pictures in a notebook, and can be saved as image files."""

import os
import pathlib
import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._errors import ArgumentError, GnomonError
from ._runtime import Path, Record

# gn_image_content
COLOR, SHARE, DEPTH = 0, 1, 3


def png_from(write: Callable[[pathlib.Path], object]) -> bytes | None:
    """What a writer makes of a .png path; or None, for a notebook to fall back on text."""
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder, "picture.png")
        try:
            write(path)
        except GnomonError:
            return None
        return path.read_bytes()


class Image(np.ndarray[Any, np.dtype[Any]]):
    """A NumPy array, (height, width) or (height, width, 3) with its top row first.

    Three channels are linear colour. One is grey: from 0 to 1, or else over its own range.
    """

    _layout: Record | None = None  # a render's own; an array that is derived from it has none

    def save(self, path: Path) -> None:
        """Writes a .png, .exr or .npy file. The last two keep the numbers."""
        if self.ndim not in (2, 3) or self.shape[2:] not in ((), (3,)):
            raise ArgumentError(
                f"an image is (height, width) or (height, width, 3), not {self.shape}"
            )
        values = _arrays.packed(_arrays.numbers("an image", np.asarray(self)))
        layout = self._layout or _choose_layout(values)
        size = {"height": self.shape[0], "width": self.shape[1]}
        _native.write_image(os.fsencode(path), layout | size, values)

    def _repr_png_(self) -> bytes | None:
        return png_from(self.save) if self.dtype.kind in "fiub" else None

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if array.ndim == 0 else array.view(Image)

    def __reduce__(self) -> tuple[Any, ...]:
        about = {key: value for key, value in vars(self).items() if key != "_draw"}
        return _restore, (type(self), np.asarray(self), about)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return self.__reduce__()


def _restore(kind: type[Image], values: _arrays.Array, about: Record) -> Image:
    image = values.view(kind)
    vars(image).update(about)
    return image


def _choose_layout(values: _arrays.Array) -> Record:
    if values.ndim == 3:
        return {"content": COLOR}
    known = values[np.isfinite(values)]
    if known.size == 0 or (known.min() >= 0 and known.max() <= 1):
        return {"content": SHARE}
    return {"content": DEPTH, "range": (known.min(), 0, 0, known.max(), 0, 0)}


class Map(Image):
    """A sun study's result on a grid. In a notebook it shows as a map with a legend.

    An array that is derived from it, such as a slice, has None for all three attributes.
    """

    name: str | None = None
    crs: str | None = None
    """As WKT; None for a site that has no coordinate system."""
    geotransform: tuple[float, ...] | None = None
    """GDAL's: x = g[0] + column g[1] + row g[2], and y = g[3] + column g[4] + row g[5]."""
    _draw: Callable[[], bytes | None] | None = None

    def to_xarray(self) -> Any:
        """A DataArray with coordinates, and a CRS as rioxarray reads it."""
        from ._raster import data_array

        if self.geotransform is None:
            raise ArgumentError("this array is derived from a map, and has no coordinates")
        return data_array(np.asarray(self), self.geotransform, self.crs).rename(self.name)

    def _repr_png_(self) -> bytes | None:
        return (self._draw and self._draw()) or super()._repr_png_()


def picture(values: ArrayLike) -> Image:
    """Any array of two dimensions, such as a DataArray, or of colours, as an `Image`."""
    return _arrays.numbers("values", values).view(Image)
