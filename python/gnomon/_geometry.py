"""What scenes are made of. Each part keeps a copy of its arrays, so that scenes can be pickled."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Array, one_or_each, shaped
from ._errors import ArgumentError
from ._runtime import Record

if TYPE_CHECKING:
    from ._native import Handle

_GREY = 0.8


class Part:
    """Any piece of a scene.

    `color` is linear red, green and blue. With `transforms`, one matrix of 4 x 4 or a stack of
    them, the part appears once for each, and is stored once.
    """

    def __init__(
        self, kind: str, fields: Record, color: ArrayLike | None, transforms: ArrayLike | None
    ) -> None:
        self._kind, self._fields = kind, fields
        self._material: Record = {}
        if color is not None:
            self._material["color"] = (*one_or_each("color", color, 3), 1)
        self._transforms = (
            None if transforms is None else _arrays.transforms("transforms", transforms)
        )

    def _add_to(self, world: "Handle") -> None:
        fields = {**self._fields, "is_prototype": True}
        if self._material:
            fields["material"] = _native.add_material(world, self._material)
        if self._kind == "mesh":
            mesh = _native.add_mesh(world, fields)
        else:
            mesh = _native.add_body(world, self._kind, fields)
        for transform in [None] if self._transforms is None else self._transforms:
            _native.add_instance(world, {"mesh": mesh, "transform": transform})


def _placed(positions: Array, radii: Array | None = None) -> Record:
    """The fields that all bodies of points have."""
    local, shift = _arrays.localise(positions)
    reach = 0 if radii is None else radii[:, None]
    bounds = (*(local - reach).min(0, initial=np.inf), *(local + reach).max(0, initial=-np.inf))
    return {"positions": local, "shift": shift, "bounds": bounds, "point_count": len(local)}


def _per_vertex(name: str, values: ArrayLike | None, count: int) -> Array | None:
    return None if values is None else one_or_each(name, values, count, 3)


class Mesh(Part):
    """Triangles: `vertices` (n, 3) and `faces` (m, 3); or with no faces, corners (m, 3, 3).

    `transmittance` is the share of light that passes: one number, or red, green and blue.
    `normals` and linear `colors` of the vertices show in pictures and bakes.
    """

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | None = None,
        *,
        transmittance: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        color: ArrayLike | None = None,
        transforms: ArrayLike | None = None,
    ) -> None:
        if faces is None:
            vertices = shaped("vertices with no faces", vertices, "m", 3, 3).reshape(-1, 3)
            faces = np.arange(len(vertices)).reshape(-1, 3)
        positions, origin = _arrays.localise(shaped("vertices", vertices, "n", 3))
        corners = _arrays.indices("faces", shaped("faces", faces, "m", 3))
        fields = {
            "positions": positions,
            "origin": origin,
            "vertex_count": len(positions),
            "indices": corners,
            "triangle_count": len(corners),
            "normals": _per_vertex("normals", normals, len(positions)),
            "colors": _per_vertex("colors", colors, len(positions)),
        }
        if transmittance is not None and color is None:
            color = _GREY
        super().__init__("mesh", fields, color, transforms)
        if transmittance is not None:
            self._material["transmittance"] = one_or_each("transmittance", transmittance, 3)


class Hair(Part):
    """Round strands: `points` (strands, n, 3); or (n, 3) with the `sizes` of the strands.

    `radius` and `transmittance` are one number, or one for each point.
    """

    def __init__(
        self,
        points: ArrayLike,
        radius: ArrayLike,
        *,
        sizes: ArrayLike | None = None,
        transmittance: ArrayLike = 0,
        color: ArrayLike | None = None,
        transforms: ArrayLike | None = None,
    ) -> None:
        if sizes is None:
            array = shaped("points with no sizes", points, "strands", "n", 3)
            sizes = np.full(len(array), array.shape[1])
        else:
            array = shaped("points", points, "n", 3)
        counts = _arrays.indices("sizes", shaped("sizes", sizes, "strands"))
        if counts.sum(dtype=np.int64) != array.size // 3:
            raise ArgumentError(f"the sizes must add up to the {len(array)} points")
        radii = one_or_each("radius", radius, *array.shape[:-1]).ravel()
        fields = _placed(array.reshape(-1, 3), radii) | {
            "strand_sizes": counts,
            "strand_count": len(counts),
            "count": len(counts),
            "radii": radii,
            "transmittances": one_or_each("transmittance", transmittance, *array.shape[:-1]),
            "varies_along": True,
        }
        super().__init__("hair", fields, color, transforms)


class Points(Part):
    """A point cloud (n, 3) of discs or `spheres`, which overlap to close the surface it samples.

    A `radius` or `normals` that are not given are fitted. `separate` points are each an object of
    their own, and cast on each other.
    """

    def __init__(
        self,
        points: ArrayLike,
        radius: ArrayLike | None = None,
        *,
        normals: ArrayLike | None = None,
        spheres: bool = False,
        separate: bool = False,
        color: ArrayLike | None = None,
        transforms: ArrayLike | None = None,
    ) -> None:
        array = shaped("points", points, "n", 3)
        radii = None if radius is None else one_or_each("radius", radius, len(array))
        fields = _placed(array, radii) | {
            "count": len(array),
            "radii": radii,
            "normals": _per_vertex("normals", normals, len(array)),
            "are_spheres": spheres,
            "are_separate": separate,
        }
        super().__init__("points", fields, color, transforms)


class Patches(Part):
    """Bezier patches, from control points (patches, m + 1, n + 1, 3) for the degrees m and n."""

    def __init__(
        self,
        points: ArrayLike,
        *,
        color: ArrayLike | None = None,
        transforms: ArrayLike | None = None,
    ) -> None:
        array = shaped("points", points, "patches", "rows", "columns", 3)
        degrees = np.clip(np.subtract(array.shape[1:3], 1), 0, 255).astype(np.uint8)
        fields = _placed(array.reshape(-1, 3)) | {
            "degrees": np.tile(degrees, len(array)),
            "patch_count": len(array),
            "count": len(array),
        }
        super().__init__("patches", fields, color, transforms)


class Voxels(Part):
    """Cubes of `size`, solid where `solid[x, y, z]` is not 0. `origin` is the grid's low corner."""

    def __init__(
        self,
        solid: ArrayLike,
        size: float = 1,
        origin: ArrayLike = (0, 0, 0),
        *,
        color: ArrayLike | None = None,
        transforms: ArrayLike | None = None,
    ) -> None:
        array = shaped("solid", solid, "x", "y", "z")
        if not size > 0:
            raise ArgumentError(f"a voxel's size must be above 0, not {size}")
        fields = {
            "values": _arrays.packed(array.T != 0, np.uint8),
            "size": array.shape,
            "voxel_size": size,
            "shift": tuple(shaped("origin", origin, 3)),
            "bounds": (0, 0, 0, *np.multiply(array.shape, size)),
            "count": np.count_nonzero(array),
        }
        super().__init__("voxels", fields, color, transforms)


class Heights(Part):
    """A surface through `heights[row, column]` along z, with NaN for a hole.

    `step` is from one column to the next along x and from one row to the next along y, and `origin`
    is the first cell's outer corner. `flat` cells are level, with walls between them.
    """

    def __init__(
        self,
        heights: ArrayLike,
        step: ArrayLike = 1,
        origin: ArrayLike = (0, 0, 0),
        *,
        flat: bool = False,
        color: ArrayLike | None = None,
        transforms: ArrayLike | None = None,
    ) -> None:
        values = np.array(shaped("heights", heights, "rows", "columns"), np.float32, order="C")
        across, down = shaped("step", np.full(2, step) if np.ndim(step) == 0 else step, 2)
        if not (across and down):
            raise ArgumentError("a step must not be 0")
        rows, columns = values.shape
        xs, ys = sorted((0, across * columns)), sorted((0, down * rows))
        known = values[np.isfinite(values)]
        lowest, highest = (known.min(), known.max()) if known.size else (0, 0)
        fields = {
            "values": values,
            "columns": columns,
            "rows": rows,
            "column_step": across,
            "row_step": down,
            "is_flat": flat,
            "shift": tuple(shaped("origin", origin, 3)),
            "bounds": (xs[0], ys[0], lowest, xs[1], ys[1], highest),
            "count": values.size,
        }
        super().__init__("heights", fields, color, transforms)


class Smoke(Part):
    """A volume whose cubes of `size` stop `densities[x, y, z]` of the light in a unit of length."""

    def __init__(
        self,
        densities: ArrayLike,
        size: float = 1,
        origin: ArrayLike = (0, 0, 0),
        *,
        color: ArrayLike | None = None,
        transforms: ArrayLike | None = None,
    ) -> None:
        array = shaped("densities", densities, "x", "y", "z")
        if not size > 0:
            raise ArgumentError(f"a cell's size must be above 0, not {size}")
        fields = {
            "densities": np.array(array.T, np.float32, order="C"),
            "size": array.shape,
            "origin": tuple(shaped("origin", origin, 3)),
            "edges": (np.eye(3) * size).ravel(),
        }
        super().__init__("smoke", fields, color, transforms)


def parts_of(shape: Any, transforms: ArrayLike | None = None) -> list[Part]:
    """A part; or the geometry of a trimesh mesh, scene or point cloud."""
    if isinstance(shape, Part):
        return [shape]
    if hasattr(shape, "graph") and hasattr(shape, "geometry"):
        placements: dict[str, list[Array]] = {}
        for node in shape.graph.nodes_geometry:
            transform, name = shape.graph[node]
            placements.setdefault(name, []).append(transform)
        return [
            part
            for name, placed in placements.items()
            if not hasattr(shape.geometry[name], "entities")  # lines cast nothing
            for part in parts_of(shape.geometry[name], placed)
        ]
    if hasattr(shape, "vertices") and hasattr(shape, "faces"):
        return [Mesh(shape.vertices, shape.faces, transforms=transforms)]
    if type(shape).__name__ == "PointCloud" and hasattr(shape, "vertices"):
        return [Points(shape.vertices, transforms=transforms)]
    raise TypeError(
        "a scene is made of paths, trimesh objects and parts such as Mesh(vertices, faces), "
        f"not {type(shape).__name__}"
    )
