"""Rasters in memory, and xarray's DataArrays to and from them.

A DataArray is turned north up before it is studied, and its results are turned back, so that the
order of its dimensions and the direction of its axes change no value.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _arrays
from ._arrays import Array
from ._errors import ArgumentError
from ._runtime import Record, is_lazy
from ._specs import spell_keys

Cells: TypeAlias = tuple[int, int, int, int]  # column, row, columns, rows
Geotransform: TypeAlias = tuple[float, ...]

_NAMES = {
    "X": ("x", "lon", "long", "longitude", "easting", "projection_x_coordinate"),
    "Y": ("y", "lat", "latitude", "northing", "projection_y_coordinate"),
}
_FEET = ("ft", "foot", "feet")


def is_data_array(values: object) -> bool:
    return hasattr(values, "coords") and hasattr(values, "dims") and hasattr(values, "data")


def spell_crs(crs: Any) -> str | None:
    """From a text, an EPSG code, or the CRS of pyproj or rasterio."""
    if hasattr(crs, "to_wkt"):
        return str(crs.to_wkt())
    if isinstance(crs, int | np.integer):
        return f"EPSG:{crs}"
    return None if crs is None else str(crs).removeprefix("+init=")


class Raster:
    """Heights on a map: a DataArray; or rows of any array, with a `transform` and a `crs`.

    `transform` is an `affine.Affine`, as rasterio has, or GDAL's six numbers. NaN and masked cells
    are holes. The other keywords are the keys of a raster's file, as in `role="terrain"`.
    """

    def __init__(self, values: Any, transform: Any = None, crs: Any = None, **keys: Any) -> None:
        self.name = "the array"
        self.crs = spell_crs(crs)
        self.keys = keys
        self._form: _Form | None = None
        if is_data_array(values):
            self._form = form = _Form(values)
            self.name = str(values.name or self.name)
            self.crs = self.crs or form.find_crs()
            if str(values.attrs.get("units")).lower() in _FEET:
                self.keys = {"zunits": "ft"} | keys
            transform = form.geotransform if transform is None else transform
            values = form.heights(values)
        if transform is None:
            raise ArgumentError(
                "an array of heights needs its place on a map: give a DataArray with coordinates, "
                "or gnomon.Raster(heights, transform, crs)"
            )
        is_lazy_grid = is_lazy(values) and values.ndim == 2
        self.values: Any = (
            values if is_lazy_grid else _arrays.shaped("heights", values, "rows", "columns")
        )
        numbers = transform.to_gdal() if hasattr(transform, "to_gdal") else transform
        self.geotransform: Geotransform = tuple(_arrays.shaped("transform", numbers, 6).tolist())

    def _describe(self) -> Record:
        """All but its values."""
        return {
            "name": self.name,
            "rows": self.values.shape[0],
            "columns": self.values.shape[1],
            "geotransform": self.geotransform,
            "crs": self.crs,
            "keys": ":".join(spell_keys(self.keys)),
        }

    def _has_grid(self, geotransform: Geotransform, shape: Sequence[int]) -> bool:
        cell = np.hypot(geotransform[1], geotransform[4])
        slack = 1e-4 * cell / np.array([1, shape[1], shape[0]] * 2)
        is_near = np.abs(np.subtract(self.geotransform, geotransform)) <= slack
        return tuple(shape) == self.values.shape and bool(is_near.all())


def _find_dimension(array: Any, axis: str) -> Any:
    for name in array.dims:
        about = array[name].attrs
        names = {str(name).lower(), about.get("standard_name")}
        if about.get("axis") == axis or names & {*_NAMES[axis]}:
            return name
    raise ArgumentError(
        f"the DataArray's dimensions are {array.dims}, and none is {axis.lower()}; "
        "rename them to x and y"
    )


def _measure_axis(centres: Array, name: str, stated: Sequence[float]) -> tuple[float, float]:
    """The outer edge and the step. Those that were stated are exact, so they win if they fit."""
    count, noise = len(centres), 2 * float(np.spacing(np.abs(centres).max()))
    centres = centres.astype(np.float64)
    if count < 2 and not stated:
        raise ArgumentError(f"the DataArray has one cell along {name}, whose size is unknown")
    step = (centres[-1] - centres[0]) / (count - 1) if count > 1 else stated[1]
    if not step or not np.abs(np.diff(centres) - step).max(initial=0) <= abs(step) / 100 + noise:
        raise ArgumentError(f"the DataArray's {name} is not evenly spaced; resample it first")
    slack = 1e-6 * abs(step) + noise
    if stated and abs(stated[1] - step) * count <= slack:
        step = stated[1]
    edge = centres[0] - step / 2
    return stated[0] if stated and abs(stated[0] - edge) <= slack else edge, step


class _Form:
    """What a DataArray has beside its values."""

    def __init__(self, array: Any) -> None:
        x, y = self.x, self.y = _find_dimension(array, "X"), _find_dimension(array, "Y")
        self.others = {name: 0 for name in array.dims if name not in (x, y)}
        for name in self.others:
            if array.sizes[name] != 1:
                raise ArgumentError(
                    f"the DataArray has {array.sizes[name]} layers along {name!r}; select one"
                )
        self.dims = [name for name in array.dims if name in (x, y)]
        self.coords = array.isel(self.others).coords.to_dataset()
        self.attrs = array.attrs
        names = (
            array.attrs.get("grid_mapping"),
            array.encoding.get("grid_mapping"),
            "spatial_ref",
            "crs",
        )
        self.mapping_name = next((name for name in names if name in array.coords), None)
        self.mapping = array[self.mapping_name].attrs if self.mapping_name else {}
        stated = [float(word) for word in str(self.mapping.get("GeoTransform", "")).split()]
        self.turns = {x: slice(None), y: slice(None)}
        self.geotransform: Geotransform | None = tuple(stated) or None
        if x in array.coords and y in array.coords and not (stated and (stated[2] or stated[4])):
            xs, ys = array[x].values, array[y].values
            self.turns = {
                x: slice(None, None, -1 if xs[0] > xs[-1] else 1),
                y: slice(None, None, -1 if ys[0] < ys[-1] else 1),
            }
            left, across = _measure_axis(xs[self.turns[x]], x, stated[0:2])
            top, down = _measure_axis(ys[self.turns[y]], y, stated[3::2])
            self.geotransform = (left, across, 0, top, 0, down)

    def find_crs(self) -> str | None:
        for about in (self.mapping, self.attrs):
            for key in ("crs_wkt", "spatial_ref", "crs", "epsg_code", "epsg", "proj4"):
                if key in about:
                    return spell_crs(about[key])
        if "grid_mapping_name" in self.mapping:
            import pyproj

            return spell_crs(pyproj.CRS.from_cf(self.mapping))
        is_in_degrees = str(self.x).lower().startswith("lon")
        return "EPSG:4326" if is_in_degrees else None

    def heights(self, array: Any) -> Any:
        """North up, with the attributes applied that xarray has not already decoded."""
        values = array.isel(self.others | self.turns).transpose(self.y, self.x).data
        for key in ("_FillValue", "missing_value", "nodata"):
            hole = self.attrs.get(key)
            if hole is not None and hole == hole:
                values = np.where(values == hole, np.float32(np.nan), values)
        scale, offset = self.attrs.get("scale_factor", 1), self.attrs.get("add_offset", 0)
        return values if (scale, offset) == (1, 0) else values * float(scale) + float(offset)

    def dress(self, values: Any) -> Any:
        """Results on the same cells, perhaps for many times, in the DataArray's own order."""
        import xarray

        leading = ("time",) * (values.ndim - 2)
        array = xarray.DataArray(values, dims=(*leading, self.y, self.x)).isel(self.turns)
        coords = self.coords.drop_vars(leading, errors="ignore").coords
        array = array.transpose(*leading, *self.dims).assign_coords(coords)
        if "crs" in self.attrs:
            array.attrs["crs"] = self.attrs["crs"]
        if self.mapping_name:
            array.encoding["grid_mapping"] = self.mapping_name
        return array


def data_array(values: Any, geotransform: Geotransform, crs: str | None) -> Any:
    """Rows of cells, perhaps for many times, with the coordinates that rioxarray would give."""
    import xarray

    left, across, lean, top, tilt, down = geotransform
    mapping = {"GeoTransform": " ".join(map(str, geotransform))}
    if crs:
        mapping |= {"crs_wkt": crs, "spatial_ref": crs}
    coords: Record = {"spatial_ref": ((), 0, mapping)}
    if not (lean or tilt):
        coords["y"] = top + down * (np.arange(values.shape[-2]) + 0.5)
        coords["x"] = left + across * (np.arange(values.shape[-1]) + 0.5)
    array = xarray.DataArray(values, coords, ("time", "y", "x")[-values.ndim :])
    array.encoding["grid_mapping"] = "spatial_ref"
    return array
