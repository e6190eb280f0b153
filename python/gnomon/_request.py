"""A sun study as plain data, which runs alike as a whole here and in parts on workers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self, TypeAlias

import numpy as np

from . import _arrays, _native
from ._arrays import Array, Floats
from ._raster import Cells, Geotransform
from ._recipe import Recipe
from ._runtime import Record, Report, context
from ._times import Periods

if TYPE_CHECKING:
    from ._native import Handle

Block: TypeAlias = tuple[Array, Cells]  # the part of a raster that is held, and where it lies

_NOTHING: Block = (np.empty((0, 0), np.float32), (0, 0, 0, 0))


@dataclass(frozen=True)
class Request:
    options: Record
    periods: Periods
    rasters: tuple[Record, ...]  # without their values
    recipe: Recipe | None
    place: str | None
    threads: int | None
    device: str

    def having(self, **options: object) -> Self:
        return replace(self, options=self.options | options)

    def at_points(self, positions: Array, normals: Array | None) -> Self:
        """Positions with two coordinates have no height, and stand on the ground."""
        if positions.shape[-1] == 2:
            positions = np.insert(positions.astype(np.float64), 2, np.nan, axis=-1)
        return self.having(
            positions=_arrays.packed(positions, np.float64),
            normals=None if normals is None else _arrays.packed(normals, np.float64),
            position_count=positions.size // 3,
        )

    def create(
        self, period: Record, blocks: Sequence[Block] | None = None, report: Report | None = None
    ) -> "Handle":
        """A job for one period. With no blocks it can only describe itself."""
        rasters = [
            raster | {"values": _arrays.packed(values), "cells": cells}
            for raster, (values, cells) in zip(
                self.rasters, blocks or [_NOTHING] * len(self.rasters), strict=True
            )
        ]
        return _native.create_sun_job(
            context(self.threads, self.device),
            self.options | period,
            rasters,
            self.recipe.fill if self.recipe else None,
            self.place,
            self.periods.instants is not None,
            report,
        )

    def _run_one(
        self, period: Record, blocks: Sequence[Block], report: Report | None
    ) -> tuple[Floats, Record]:
        job = self.create(period, blocks, report)
        about = _native.sun_report(job)
        instants, count = self.periods.instants, about["count"]
        layers = np.empty((len(about["layers"]), count), np.float32)
        moments = np.empty((0 if instants is None else period["time_count"], count), np.float32)
        _native.run_sun_job(job, layers, moments, report)
        if instants is None:
            return layers[:, None], _native.sun_report(job)
        moments[:, np.isnan(layers[0])] = np.nan
        if not np.array_equal(period["times"], instants):
            moments = moments[np.searchsorted(period["times"], instants)]
        return moments[None], _native.sun_report(job)

    def run(self, blocks: Sequence[Block], report: Report | None = None) -> tuple[Floats, Record]:
        """The values by layer, time and receiver; and the report on the last period."""
        periods = self.periods.options
        if len(periods) == 1:
            return self._run_one(periods[0], blocks, report)
        results = []
        for done, period in enumerate(periods, 1):
            values, about = self._run_one(period, blocks, None)
            results.append(values)
            if report:
                report("periods", done / len(periods))
        return np.concatenate(results, axis=1), about


def grid_shape(about: Record) -> tuple[int, int] | None:
    """Of a report's receivers, if they are a grid."""
    is_grid = about["receivers"] in ("cells", "ground")
    return (about["grid.rows"], about["grid.columns"]) if is_grid else None


def geotransform(about: Record) -> Geotransform:
    """Of a report's grid, in the coordinates of its first input."""
    to_map = np.reshape(about["site"]["to_map"], (3, 4))[:2]
    columns = [
        (*about[f"grid.{key}"], key == "corner") for key in ("corner", "column_step", "row_step")
    ]
    return tuple((to_map @ np.transpose(columns)).ravel().tolist())
