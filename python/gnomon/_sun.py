"""Sun studies: their inputs in, and their results out."""

import copy
import datetime as dt
import difflib
import functools
import os
import pathlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native, _runtime, _times
from ._arrays import Array
from ._errors import ArgumentError
from ._geometry import Part
from ._image import Map, png_from
from ._measure import words
from ._position import Place
from ._raster import Raster, data_array, spell_crs
from ._recipe import Recipe
from ._request import Block, Request, geotransform, grid_shape
from ._runtime import Axis, Device, Path, Progress, Record, Reporter, is_lazy
from ._scene import Scene
from ._shadow import check_normals, normals_for
from ._specs import TABLES, spell
from ._times import Duration, Periods, When, Zone

Spell: TypeAlias = tuple[dt.datetime, dt.datetime]


class SunOptions(TypedDict, total=False):
    """The flags of `gnomon sun`, and the options that only Python has."""

    tz: Zone | None
    between: str | tuple[dt.time | str, dt.time | str] | None
    step: Duration | None
    at: Place | None
    north: float
    up: Axis | None
    canopy: Any
    proposed: Path | Iterable[Path] | None
    receivers: str | None
    points: ArrayLike | Path | None
    points_crs: Any
    height: float
    spacing: float | None
    level: float | None
    area: Sequence[float] | None
    measure: str | Iterable[str] | None
    weather: Path | None
    min_elevation: float
    min_spell: Duration | None
    require: Duration | None
    output: Path | Iterable[Path] | None
    view: str | None
    show: str | None
    pressure: float | None
    temperature: float | None
    memory: int | None
    threads: int | None
    device: Device

    normals: ArrayLike | None
    """Of the points: one for each, or one for all."""
    per: Literal["day", "month"] | None
    """Gives a result for each, along an axis of time."""
    chunks: int | None
    """Makes the result lazy, in chunks of so many points, or so many cells a side."""
    time_chunks: int | None
    """Likewise along the axis of time."""
    relief: float | None
    """The most that any two heights of a chunked raster differ by, with any trees."""
    progress: Progress


class SunStudy(Mapping[str, Any]):
    """The layers of a study by name, such as "hours", or with a proposal "hours_loss".

    A notebook shows its map. A study that is lazy, or has an axis of time, has no `summary`,
    `statistics` or `intervals`.
    """

    def __init__(self, layers: Record, about: Record, is_summed_up: bool) -> None:
        self._layers = layers
        self.assumptions: list[str] = about["assumptions"]
        """What was assumed where the input did not say."""
        self.summary: list[str] = about["findings"] if is_summed_up else []
        self.statistics: dict[str, dict[str, float]] = {
            layer["name"]: {key: layer[key] for key in ("mean", "min", "max", "passing")}
            for layer in (about["layers"] if is_summed_up else ())
        }
        """For each layer. `passing` is the share that meets `require`."""
        self._intervals = about["intervals"] if is_summed_up else None
        self._draw: Callable[[], bytes | None] = _no_picture

    def intervals(self, point: int, *, after: bool = False) -> list[Spell]:
        """When a point is sunny, in UTC; before a proposal, or `after` it."""
        if self._intervals is None:
            raise ArgumentError('this study has no intervals; give points, and measure="intervals"')
        return [
            (dt.datetime.fromtimestamp(start, dt.UTC), dt.datetime.fromtimestamp(end, dt.UTC))
            for start, end in self._intervals[point][after]
        ]

    def __getitem__(self, name: str) -> Any:
        return self._layers[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._layers)

    def __len__(self) -> int:
        return len(self._layers)

    def __repr__(self) -> str:
        return "\n".join(self.summary) or f"<SunStudy of {', '.join(self)}>"

    def _repr_png_(self) -> bytes | None:
        return self._draw()


def _no_picture() -> None:
    return None


def _is_path(given: object) -> bool:
    return isinstance(given, str | os.PathLike)


def _paths(given: Path | Iterable[Path] | None) -> list[str]:
    """Absolute, since workers and later pictures may be in another folder."""
    listed = [given] if isinstance(given, str | os.PathLike) else given or ()
    return [os.path.join(os.getcwd(), os.fspath(path)) for path in listed]


def _path(given: Path | None) -> str | None:
    return None if given is None else _paths(given)[0]


def _as_canopy(canopy: Any) -> Raster:
    raster = copy.copy(canopy) if isinstance(canopy, Raster) else Raster(canopy)
    raster.keys = {"role": "canopy"} | raster.keys
    return raster


def _sort_inputs(site: Any) -> tuple[list[Raster], list[str], Recipe | None]:
    rasters, paths, shapes = [], [], []
    is_several = isinstance(site, list | tuple) and not any(isinstance(i, list) for i in site)
    for each in site if is_several else [site]:
        if _is_path(each):
            paths += _paths(each)
        elif isinstance(each, Scene | Part) or hasattr(each, "vertices") or hasattr(each, "graph"):
            shapes.append(each)
        else:
            rasters.append(each if isinstance(each, Raster) else Raster(each))
    if not (rasters or paths or shapes):
        raise ArgumentError("a study needs a site, such as a GeoTIFF's path or a DataArray")
    if not shapes:
        return rasters, paths, None
    scene = shapes[0] if len(shapes) == 1 and isinstance(shapes[0], Scene) else Scene(*shapes)
    recipe = scene._recipe
    if recipe.files and not (recipe.parts or recipe.moves or recipe.playback):
        first, *others = recipe.files  # they may state where they lie, which a model does not keep
        axis = f":up={scene.up}" if recipe.up and ":up=" not in first else ""
        return rasters, [first + axis, *others, *paths], None
    recipe = scene._portable()
    if recipe.files:
        raise ArgumentError("a scene that was edited can be studied only if it is still triangles")
    return rasters, ["the scene", *paths], recipe


def _checked_points(points: Any, normals: Any) -> tuple[Any, Any]:
    if not is_lazy(points):
        points = _arrays.numbers("points", points)
    if points.shape[-1:] not in ((2,), (3,)):
        raise ArgumentError(f"points must have the shape (..., 3) or (..., 2), not {points.shape}")
    shape = (*points.shape[:-1], 3)
    if is_lazy(normals):
        check_normals(shape, normals.shape)
    elif normals is not None:
        normals = normals_for(shape, normals)
    return points, normals


def _dress(values: Any, layer: Record, about: Record, rasters: list[Raster], labels: Any) -> Any:
    """A grid goes back in the form that it came in."""
    shape = grid_shape(about)
    forms = [raster for raster in rasters if raster._form]
    if shape is None or (not forms and is_lazy(values)):
        return values[()]
    transform, crs = geotransform(about), about["site"]["crs"]
    if not forms:
        result = values.view(Map)
        result.name, result.crs, result.geotransform = layer["name"], crs, transform
        return result
    form = next((raster._form for raster in forms if raster._has_grid(transform, shape)), None)
    array = form.dress(values) if form else data_array(values, transform, crs)
    measure = TABLES["measure"][layer["measure"]]
    array.name = layer["name"]
    array.attrs.update(long_name=measure["help"], units=measure["unit"] or "1")
    return array if labels is None else array.assign_coords(time=labels)


def _redraw(request: Request, blocks: list[Block], layer: str | None) -> bytes | None:
    """A map is planned before its study runs, so one that is asked for later takes a second run."""
    return png_from(lambda path: request.having(outputs=[path], show=layer).run(blocks))


def _run(request: Request, blocks: list[Block], progress: Progress) -> tuple[Array, Record, Any]:
    """In a notebook the map is drawn as the study runs, if this build and these receivers allow."""
    results: list[tuple[Array, Record]] = []

    def run(*pictures: pathlib.Path) -> None:
        outputs = [*request.options["outputs"], *pictures]
        with Reporter(progress) as report:
            results.append(request.having(outputs=outputs).run(blocks, report))

    drawn = png_from(run) if _runtime.is_in_notebook() and not request.periods.shape else None
    if not results:
        run()
    return *results[0], drawn


def _job_options(given: SunOptions) -> Record:
    """The fields of gn_sun_options, but for the inputs and the points."""
    plain = (
        "receivers",
        "height",
        "spacing",
        "level",
        "area",
        "min_elevation",
        "view",
        "show",
        "memory",
    )
    measure = given.get("measure")
    return {key: given.get(key) for key in plain} | {
        "site.load.up": _runtime.axis_code(given.get("up")),
        "site.north": given.get("north"),
        "proposed": _paths(given.get("proposed")),
        "weather": _path(given.get("weather")),
        "points_crs": spell_crs(given.get("points_crs")),
        "measures": None if measure is None else ",".join(words(measure)),
        "min_spell": _times.duration(given.get("min_spell")),
        "require": _times.duration(given.get("require")),
        "outputs": _paths(given.get("output")),
    }


def _period_options(given: SunOptions) -> Record:
    between = given.get("between")
    return {
        "between": "..".join(map(str, between)) if isinstance(between, tuple) else between,
        "step": _times.duration(given.get("step")),
        "pressure": given.get("pressure"),
        "temperature": given.get("temperature"),
    }


def _check_keywords(given: SunOptions) -> None:
    known = [*SunOptions.__annotations__]
    for key in given.keys() - known:
        nearest = difflib.get_close_matches(key.lower(), known, 1)
        hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from: {', '.join(known)}"
        raise TypeError(f"unknown keyword {key!r}; {hint}")


def _study(site: Any, when: When, wants_each: bool, given: SunOptions) -> SunStudy:
    _check_keywords(given)
    rasters, inputs, recipe = _sort_inputs(site)
    options = _job_options(given) | {"site.inputs": inputs}
    canopy, points, normals = given.get("canopy"), given.get("points"), given.get("normals")
    if _is_path(canopy):
        options["canopy"] = _path(canopy)
    elif canopy is not None:
        rasters.append(_as_canopy(canopy))
    if isinstance(points, str | os.PathLike):
        options["points"], points = _path(points), None
    if points is not None:
        points, normals = _checked_points(points, normals)
    elif normals is not None:
        raise ArgumentError("normals need an array of points")
    at = given.get("at")
    request = Request(
        options,
        _times.read(when, given.get("tz"), wants_each, _period_options(given)),
        tuple(raster._describe() for raster in rasters),
        recipe,
        None if at is None else spell(at),
        given.get("threads"),
        given.get("device", "cpu"),
    )
    return _carry_out(request, rasters, points, normals, given)


def _gather(
    values: Any, about: Record, periods: Periods, rasters: list[Raster], points: Any
) -> Record:
    """The layers by name, each in its shape."""
    shape = grid_shape(about) or ((about["count"],) if points is None else points.shape[:-1])
    listed: list[Record] = about["layers"]
    if periods.instants is not None:  # V at each time, which is after any proposal
        listed = [listed[0] | {"name": "visibility"}]
    return {
        layer["name"]: _dress(
            values[i].reshape(periods.shape + shape), layer, about, rasters, periods.labels
        )
        for i, layer in enumerate(listed)
    }


def _give_pictures(
    study: SunStudy, request: Request, blocks: list[Block], drawn: bytes | None
) -> None:
    def painter(layer: str | None) -> Callable[[], bytes | None]:
        return functools.cache(functools.partial(_redraw, request, blocks, layer))

    study._draw = (lambda: drawn) if drawn else painter(request.options["show"])
    for name, layer in study.items():
        if isinstance(layer, Map):
            layer._draw = study._draw if len(study) == 1 else painter(name)


def _carry_out(
    request: Request, rasters: list[Raster], points: Any, normals: Any, given: SunOptions
) -> SunStudy:
    def describe() -> Record:
        """The report of a job that is not run, and needs no values."""
        bare = (
            request
            if points is None
            else request.at_points(np.empty((0, 3)), None).having(height=0)
        )
        return _native.sun_report(bare.create(request.periods.options[0]))

    if per := given.get("per"):
        request = replace(request, periods=_times.per(request.periods, per, describe()["days"]))
    periods, sizes = request.periods, (given.get("chunks"), given.get("time_chunks"))
    arrays = [points, normals, *(raster.values for raster in rasters)]
    is_shared = sizes != (None, None) or any(map(is_lazy, arrays))
    if request.options["outputs"] and (is_shared or periods.shape):
        raise ArgumentError("a study that is lazy, or has an axis of time, writes no output")
    if is_shared:
        from ._cluster import lazy_study

        about = describe()
        values = lazy_study(request, about, rasters, points, normals, *sizes, given.get("relief"))
        return SunStudy(_gather(values, about, periods, rasters, points), about, False)

    request = request if points is None else request.at_points(points, normals)
    blocks = [(each.values, (0, 0, each.values.shape[1], each.values.shape[0])) for each in rasters]
    values, about, drawn = _run(request, blocks, given.get("progress"))
    study = SunStudy(_gather(values, about, periods, rasters, points), about, not periods.shape)
    if not periods.shape:
        _give_pictures(study, request, blocks, drawn)
    return study


def sun_study(site: Any, when: When, **options: Unpack[SunOptions]) -> SunStudy:
    """The whole job of `gnomon sun`, whose flags are the options.

    `site` is a path, a DataArray, a `Raster`, a `Scene`, a trimesh object, or a list of them.
    `when` is a text as for the command, a date, an aware datetime, a pair that is a range, or a
    pandas index whose times are the steps. A list of dates or texts, or `per`, gives an axis of
    time.

    A grid comes back as a DataArray if one went in, and else as a `Map`. A chunked input gives lazy
    layers, and so do `chunks`, of so many points or cells a side, and `time_chunks`.
    """
    return _study(site, when, False, options)


def sun_hours(site: Any, when: When, **options: Unpack[SunOptions]) -> Any:
    """The hours of direct sun on each cell or point, after any proposal. See `sun_study`."""
    return _only(_study(site, when, False, options | {"measure": "hours"}), "hours")


def sun_visibility(site: Any, when: When, **options: Unpack[SunOptions]) -> Any:
    """V of the sun, where 1 is sunny: at an instant, or for a list or index at each of its times.

    For a period it is the mean while the sun is up. See `sun_study`.
    """
    return _only(_study(site, when, True, options | {"measure": "visibility"}), "visibility")


def _only(study: SunStudy, name: str) -> Any:
    return study[name] if name in study else study[f"{name}_after"]
