"""Checks users' arrays, and lays them out as the library reads them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import ArgumentError

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float32]

FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)


def numbers(name: str, values: ArrayLike) -> Array:
    """Any array of real numbers, with NaN where it is masked."""
    if type(values) is np.ndarray:
        array = values
    elif hasattr(values, "mask") and isinstance(values, np.ma.MaskedArray):
        array = np.ma.filled(values.astype(np.result_type(values.dtype, np.float32)), np.nan)
    else:
        try:
            array = np.asarray(values)
        except ValueError as error:
            raise ArgumentError(f"{name} is not an array: {error}") from None
    if array.dtype.kind in "fiub":
        return array
    if array.dtype.kind == "O" and values is not None:
        try:
            return array.astype(np.float64)
        except (TypeError, ValueError):
            pass
    found = array.dtype if array.ndim else repr(values)
    raise TypeError(f"{name} must hold real numbers, not {found}")


def shaped(name: str, values: ArrayLike, *shape: int | str) -> Array:
    """The same with a shape, in which a word stands for any length."""
    array = numbers(name, values)
    if array.shape == (0,) and len(shape) == 2 and isinstance(shape[1], int):
        array = array.reshape(0, shape[1])
    if array.ndim != len(shape) or any(
        isinstance(wanted, int) and wanted != length
        for wanted, length in zip(shape, array.shape, strict=True)
    ):
        wanted_shape = ", ".join(map(str, shape))
        raise ArgumentError(f"{name} must have the shape ({wanted_shape}), not {array.shape}")
    return array


def packed(array: Array, dtype: DTypeLike = FLOAT32) -> Array:
    return np.require(array, dtype, ["C", "A", "E"])


def one_or_each(name: str, values: ArrayLike, *shape: int) -> Floats:
    """A packed copy that has the shape, from all its values or from one row for all."""
    array = numbers(name, values)
    if array.shape not in (shape, shape[1:], ()):
        raise ArgumentError(
            f"{name} must be one value or have the shape {shape}, not {array.shape}"
        )
    return np.array(np.broadcast_to(array, shape), FLOAT32, order="C")


def indices(name: str, array: Array) -> NDArray[np.uint32]:
    """A packed copy. Casting alone would turn -1 or 0.5 into an index."""
    with np.errstate(invalid="ignore"):
        whole = np.array(array, np.uint32, order="C")
    if not np.array_equal(whole, array):
        raise ArgumentError(f"{name} must be whole numbers of 0 or more")
    return whole


def check_vectors(name: str, shape: tuple[int, ...]) -> None:
    if not shape or shape[-1] != 3:
        raise ArgumentError(f"{name} must have the shape (..., 3), not {shape}")


def as_list_or_grid(array: Array, dtype: np.dtype[Any]) -> Array:
    """Vectors with two or three axes, copied only if the library cannot stride over them."""
    if array.ndim == 1:
        array = array[None]
    elif array.ndim > 3:
        array = array.reshape(np.prod(array.shape[:-2]), array.shape[-2], 3)
    flags = array.flags
    if array.dtype == dtype and flags.aligned and (flags.c_contiguous or _can_stride(array)):
        return array
    return packed(array, dtype)


def _can_stride(array: Array) -> bool:
    *outer, across, own = array.strides
    has_whole_rows = not outer or outer[0] >= across * array.shape[1]
    return own == array.itemsize and across >= 3 * own and has_whole_rows


def position_type(array: Array) -> np.dtype[Any]:
    return FLOAT32 if array.dtype.kind == "f" and array.itemsize <= 4 else FLOAT64


def localise(positions: Array) -> tuple[Floats, tuple[float, ...]]:
    """Floats and their origin, so that map coordinates keep their millimetres."""
    with np.errstate(over="ignore", invalid="ignore"):
        floats = np.array(positions, FLOAT32, order="C")
        if np.array_equal(floats, positions) or not np.isfinite(floats).all():
            return floats, (0, 0, 0)
    origin = (positions.min(axis=0).astype(FLOAT64) + positions.max(axis=0)) / 2
    return packed(positions - origin), tuple(origin)


def transforms(name: str, values: ArrayLike) -> NDArray[np.float64]:
    """Rows of twelve numbers, from one or more matrices of 4 x 4 or 3 x 4."""
    array = numbers(name, values).astype(FLOAT64)
    if array.ndim not in (2, 3) or array.shape[-2:] not in ((4, 4), (3, 4)):
        raise ArgumentError(f"{name} must have the shape (4, 4) or (n, 4, 4), not {array.shape}")
    if array.shape[-2] == 4 and not np.allclose(array[..., 3, :], (0, 0, 0, 1)):
        raise ArgumentError(f"{name} must end with the row 0, 0, 0, 1; is it transposed?")
    return packed(array[..., :3, :].reshape(-1, 12), FLOAT64)
