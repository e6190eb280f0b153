"""Lights that are prepared against a scene, and the query itself."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import FLOAT32, FLOAT64, Array
from ._errors import ArgumentError
from ._image import Image
from ._runtime import Progress, Record, Reporter
from ._specs import Light, Technique

if TYPE_CHECKING:
    from ._native import Handle

WHOLE = (0, 0, 0, 0)


class Shadow:
    """Lights, prepared by one technique. It comes from `Scene.shadow`.

    It keeps the scene as it then stood, and any number of threads may query it at once.
    """

    def __init__(
        self,
        lighting: "Handle",
        lights: tuple[Light, ...],
        technique: Technique,
        mapped: "Handle | None",
    ) -> None:
        self.lights, self.technique = lights, technique
        self._lighting = lighting
        self._mapped = mapped  # the world, if users' coordinates are not its own
        self._view: Record | None = None  # if the receivers must be its pixels

    def __repr__(self) -> str:
        return f"<Shadow of {', '.join(map(str, self.lights))} by {self.technique}>"

    def _positions(self, points: Array) -> Array:
        if self._mapped is None:
            return _arrays.as_list_or_grid(points, _arrays.position_type(points))
        positions = _arrays.as_list_or_grid(np.array(points, FLOAT64, order="C"), FLOAT64)
        _native.import_points(self._mapped, positions)
        return positions

    def _focus(self, points: Array, view: Record | None, progress: Progress) -> None:
        with Reporter(progress) as report:
            _native.focus(self._lighting, self._positions(points), view, report)
        if "loose-receivers" not in self.technique.capabilities:
            self._view = view

    def visibility(
        self,
        points: ArrayLike,
        normals: ArrayLike | None = None,
        *,
        color: bool = False,
        tolerance: float = 0,
        progress: Progress = None,
    ) -> Any:
        """V at points of the shape (..., 3), as in `Scene.visibility`."""
        return self._query(checked_points(points), normals, color, tolerance, WHOLE, progress)

    def _query(
        self,
        points: Array,
        normals: ArrayLike | None,
        color: bool,
        tolerance: float,
        window: tuple[int, int, int, int],
        progress: Progress,
    ) -> Any:
        shape = points.shape
        if normals is not None:
            normals = _arrays.as_list_or_grid(normals_for(shape, normals), FLOAT32)
        results = np.empty(shape if color else shape[:-1], FLOAT32)
        if results.size:
            with Reporter(progress) as report:
                _native.query(
                    self._lighting,
                    self._positions(points),
                    normals,
                    results,
                    3 if color else 1,
                    tolerance,
                    window,
                    self._view,
                    report,
                )
        return results.view(Image) if len(shape) == 3 else results[()]


def checked_points(points: ArrayLike) -> Array:
    array = _arrays.numbers("points", points)
    if array.shape == (0,):
        return array.reshape(0, 3)
    _arrays.check_vectors("points", array.shape)
    return array


def check_normals(shape: tuple[int, ...], given: tuple[int, ...]) -> None:
    if given not in (shape, (3,)):
        raise ArgumentError(f"normals must have the points' shape, {shape}, or (3,), not {given}")


def normals_for(shape: tuple[int, ...], normals: ArrayLike) -> Array:
    array = _arrays.numbers("normals", normals)
    check_normals(shape, array.shape)
    return array if array.shape == shape else np.broadcast_to(array, shape)
