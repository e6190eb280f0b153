"""Work as Dask graphs. Every task is a pure call of the library on a part of the whole.

The library's results do not depend on how receivers are split, as long as each part knows its place
in the whole. So a task can run anywhere, or again after its worker dies, and gives the same bits.
"""

import itertools
import uuid
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import dask
import dask.array as da
import numpy as np

from . import _arrays, _native
from ._arrays import Array
from ._errors import ArgumentError
from ._raster import Cells, Raster
from ._request import Block, Request, geotransform, grid_shape
from ._runtime import Record, is_lazy
from ._shadow import check_normals, checked_points
from ._specs import Light, Technique

if TYPE_CHECKING:
    from ._scene import Scene

Query = tuple[tuple[Light, ...] | None, Technique, bool, float]  # and `color` and `tolerance`

# Every task may as well hold all of a raster up to this size, and then no relief need be known.
_SMALL_CELLS = 1 << 24
_SIDE = 1024  # of the chunks in which a raster in memory goes to workers

# With any other key, a raster's values do not say how high it stands or where it lies.
_PLAIN_KEYS = {"role", "gap", "trunk", "transmittance", "cells", "nodata"}


def _shared(value: object) -> Any:
    """One key, which each worker receives once."""
    return dask.delayed(value, name=f"gnomon-input-{uuid.uuid4().hex}", traverse=False)


def _check_size(name: str, size: int | None) -> None:
    if size is not None and not (isinstance(size, int | np.integer) and size > 0):
        raise ArgumentError(f"{name} must be a whole number above 0, not {size!r}")


def _in_rows(name: str, vectors: Any, rows: Any) -> Any:
    """A Dask array that is cut along its first axis alone; as it was, if `rows` is None."""
    vectors = vectors.data if hasattr(vectors, "coords") else vectors
    if not is_lazy(vectors):
        array = _arrays.numbers(name, vectors)
        return da.from_array(array, (rows or -1, *array.shape[1:]), name=False)
    if np.isnan(vectors.shape).any():
        raise ArgumentError(f"the length of {name} is unknown; call compute_chunk_sizes() first")
    return vectors.rechunk((rows or vectors.chunks[0], *vectors.shape[1:]))


def _cut(points: Any, normals: Any, rows: int | None) -> tuple[Any, list[tuple[Any, Any]]]:
    """The points in rows, and each chunk of them with its normals."""
    _check_size("chunks", rows)
    if np.ndim(points) < 2:
        raise ArgumentError(
            f"points in chunks must have the shape (n, ..., 3), not {np.shape(points)}"
        )
    points = _in_rows("points", points, rows)
    pieces = points.to_delayed().ravel()
    if normals is None or np.shape(normals) == (3,):
        return points, [(piece, normals) for piece in pieces]
    check_normals((*points.shape[:-1], 3), np.shape(normals))
    sides = _in_rows("normals", normals, points.chunks[0]).to_delayed().ravel()
    return points, [*zip(pieces, sides, strict=True)]


def _corners(*pieces: Array) -> Array:
    """The lowest and the highest corner of the points that are no holes."""
    points = np.concatenate([np.reshape(piece, (-1, 3)) for piece in pieces])
    known = points[np.isfinite(points).all(axis=1)]
    return np.array([known.min(axis=0), known.max(axis=0)]) if len(known) else known


def _query(
    scene: "Scene", query: Query, focus: Array, points: Array, normals: Any, window: Cells
) -> Array:
    lights, technique, color, tolerance = query
    shadow = scene._shadow_for(focus, lights, technique, None, False)
    return np.asarray(
        shadow._query(checked_points(points), normals, color, tolerance, window, False)
    )


def lazy_visibility(
    scene: "Scene", points: Any, normals: Any, rows: int | None, query: Query
) -> Any:
    _arrays.check_vectors("points", np.shape(points))
    points, pieces = _cut(points, normals, rows)
    focus = np.empty((0, 3))
    if "exact" not in query[1].capabilities:  # all chunks get the map that the whole would
        focus = dask.delayed(_corners)(*(dask.delayed(_corners)(piece) for piece, _ in pieces))
    shared, results = _shared(scene), []
    shape = points.shape if query[2] else points.shape[:-1]
    lines = int(np.prod(points.shape[1:-2]))  # of the library's grid, in each row of the array
    for first, count, (piece, sides) in zip(
        _starts(points.chunks[0]), points.chunks[0], pieces, strict=True
    ):
        window = (first, 0, shape[0], 1)
        if points.ndim > 2:
            window = (0, first * lines, points.shape[-2], shape[0] * lines)
        task = dask.delayed(_query)(shared, query, focus, piece, sides, window)
        results.append(da.from_delayed(task, (count, *shape[1:]), np.float32))
    return da.concatenate(results)


def _starts(lengths: tuple[int, ...]) -> list[int]:
    return [0, *itertools.accumulate(lengths)][:-1]


class _Rasters:
    """Hands each task the part of the rasters that can shade its cells."""

    def __init__(
        self, request: Request, about: Record, rasters: list[Raster], relief: float | None
    ) -> None:
        self._arrays = [
            each.values if is_lazy(each.values) else da.from_array(each.values, _SIDE, name=False)
            for each in rasters
        ]
        self._roles = [each.keys.get("role", "surface") for each in rasters]
        self._whole = [
            (array.rechunk(-1).to_delayed().item(), (0, 0, *array.shape[::-1]))
            for array in self._arrays
        ]
        self._scale = 1 / about["site"]["to_map"][10]  # from the rasters' heights to the site's
        self.relief: float | None = None
        if _has_halo(request, about, rasters) and (
            relief is not None or self._arrays[0].size > _SMALL_CELLS
        ):
            self.relief = relief
            if relief is None:
                ranges = dask.compute(
                    *(
                        [dask.delayed(_range)(chunk) for chunk in array.to_delayed().ravel()]
                        for array in self._arrays
                    )
                )
                self.relief = _relief([np.concatenate(each) for each in ranges], self._roles)
            self._chunks = [array.to_delayed() for array in self._arrays]

    def for_tiles(self, request: Request, tiles: list[Cells | None]) -> list[list[Any]]:
        """The blocks of each tile."""
        if self.relief is None:
            return [self._whole] * len(tiles)
        halos = []
        for period in request.periods.options:
            job = request.create(period)
            halos.append(
                [_native.sun_halo(job, tile, self.relief * self._scale) for tile in tiles if tile]
            )
        starts, sizes = np.split(np.array(halos), 2, axis=2)
        return [
            [
                self._cover(array, chunks, low, high)
                for array, chunks in zip(self._arrays, self._chunks, strict=True)
            ]
            for low, high in zip(starts.min(axis=0), (starts + sizes).max(axis=0), strict=True)
        ]

    @staticmethod
    def _cover(array: Any, chunks: Any, low: Array, high: Array) -> tuple[Any, Cells]:
        """The whole chunks that hold a rectangle of cells, as rows of them."""
        spans, edges = [], []
        for lengths, start, end in zip(array.chunks, low[::-1], high[::-1], strict=True):
            ends = np.cumsum((0, *lengths))
            span = slice(np.searchsorted(ends, start, "right") - 1, np.searchsorted(ends, end))
            spans.append(span)
            edges.append((int(ends[span.start]), int(ends[span.stop] - ends[span.start])))
        (row, rows), (column, columns) = edges
        return chunks[tuple(spans)].tolist(), (column, row, columns, rows)

    def check(self) -> tuple[float, list[str]] | None:
        """What a task needs to notice that the relief was too small."""
        return None if self.relief is None else (self.relief, self._roles)


def _has_halo(request: Request, about: Record, rasters: list[Raster]) -> bool:
    """Whether the site is nothing but arrays on one grid, whose cells are the receivers."""
    options = request.options
    if (
        about["receivers"] != "cells"
        or options["site.inputs"]
        or options["proposed"]
        or options.get("canopy")
    ):
        return False
    first = rasters[0]
    return all(
        each._has_grid(first.geotransform, first.values.shape)
        and each.crs == first.crs
        and each.keys.get("zunits") == first.keys.get("zunits")
        and each.keys.keys() <= _PLAIN_KEYS | {"zunits"}
        for each in rasters
    )


def _range(values: Array) -> Array:
    """The lowest and the highest value; or none, if all are holes."""
    values = _arrays.numbers("heights", values)
    known = values[np.isfinite(values)]
    return np.array([known.min(), known.max()] if known.size else [], np.float64)


def _relief(rasters: list[Array], roles: list[str]) -> float:
    """The range of the rasters that hold heights, plus the heights of all that stands on them."""
    ground, standing = [np.empty(0)], 0.0
    for values, role in zip(rasters, roles, strict=True):
        if role in ("surface", "terrain"):
            ground.append(_range(values))
        else:
            standing += float(np.ptp([0, *_range(values)]))
    levels = np.concatenate(ground)
    return standing + (float(np.ptp(levels)) if levels.size else 0)


def _join(chunks: Any) -> Array:
    if not isinstance(chunks, list):
        return _arrays.numbers("heights", chunks)
    return np.block([[_arrays.numbers("heights", chunk) for chunk in row] for row in chunks])


def _study(
    request: Request,
    periods: Any,
    tile: Cells | None,
    chunks: list[tuple[Any, Cells]],
    promise: tuple[float, list[str]] | None,
    receivers: tuple[Array, Any] | None,
) -> Array:
    """The values of one part, by layer, time and receiver; a tile's are in rows."""
    blocks: list[Block] = [(_join(each), cells) for each, cells in chunks]
    request = replace(request, periods=periods).having(cells=tile)
    if promise:
        found = _relief([values for values, _ in blocks], promise[1])
        if found > promise[0] * (1 + 1e-6):
            raise ArgumentError(f"relief={promise[0]:g} is too small: heights differ by {found:g}")
        request = request.having(known=_overlap([cells for _, cells in blocks]))
    if receivers:
        request = request.at_points(_arrays.numbers("points", receivers[0]), receivers[1])
    values, _ = request.run(blocks)
    return values.reshape(*values.shape[:2], tile[3], tile[2]) if tile else values


def _overlap(rectangles: list[Cells]) -> tuple[int, ...]:
    starts, sizes = np.split(np.array(rectangles), 2, axis=1)
    return (*starts.max(axis=0), *((starts + sizes).min(axis=0) - starts.max(axis=0)))


def _tile_lengths(about: Record, rasters: list[Raster], side: int | None) -> Any:
    """Those of a chunked raster that is on the grid, unless a side is given."""
    shape = grid_shape(about) or ()
    lazy = [each for each in rasters if is_lazy(each.values)]
    same = [each for each in lazy if each._has_grid(geotransform(about), shape)]
    if side is None and same:
        return same[0].values.chunks
    return da.core.normalize_chunks(side or (lazy[0].values.chunksize if lazy else -1), shape)


def lazy_study(
    request: Request,
    about: Record,
    rasters: list[Raster],
    points: Any,
    normals: Any,
    size: int | None,
    time_size: int | None,
    relief: float | None,
) -> Any:
    """The values by layer, time and receiver, with the cells of a raster in rows."""
    _check_size("chunks", size)
    _check_size("time_chunks", time_size)
    if time_size and not request.periods.shape:
        raise ArgumentError('time_chunks needs an axis of time: several times, or per="month"')
    request = replace(request, threads=request.threads or 1)  # Dask runs a task on each core
    tiles: list[Cells | None] = [None]
    pieces: list[Any] = [None]
    shapes: list[tuple[int, ...]] = [(about["count"],)]
    across = 1
    if about["receivers"] == "cells":
        heights, widths = _tile_lengths(about, rasters, size)
        left, top = about["cells"][:2]
        cells = [
            (left + column, top + row, columns, rows)
            for row, rows in zip(_starts(heights), heights, strict=True)
            for column, columns in zip(_starts(widths), widths, strict=True)
        ]
        tiles, shapes, across = [*cells], [(tile[3], tile[2]) for tile in cells], len(widths)
        pieces *= len(tiles)
    elif points is not None:
        points, pieces = _cut(points, normals, size)
        shapes = [(rows * int(np.prod(points.shape[1:-1])),) for rows in points.chunks[0]]
        tiles *= len(pieces)

    source, shared = _Rasters(request, about, rasters, relief), _shared(request)
    layers = len(about["layers"]) if request.periods.instants is None else 1
    results = []
    for periods in request.periods.split(time_size):
        blocks, times = source.for_tiles(replace(request, periods=periods), tiles), _shared(periods)
        parts = [
            da.from_delayed(
                dask.delayed(_study)(shared, times, tile, chunks, source.check(), piece),
                (layers, *(periods.shape or (1,)), *shape),
                np.float32,
            )
            for tile, chunks, piece, shape in zip(tiles, blocks, pieces, shapes, strict=True)
        ]
        rows = [parts[first : first + across] for first in range(0, len(parts), across)]
        results.append(da.block(rows if tiles[0] else parts))
    return da.concatenate(results, axis=1)
