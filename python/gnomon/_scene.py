"""Scenes: what casts shadows, and the jobs that run on it."""

import contextlib
import os
import threading
import uuid
import weakref
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native, _runtime
from ._arrays import Array
from ._bake import Bake
from ._errors import ArgumentError, GnomonError
from ._geometry import Mesh, parts_of
from ._image import Image
from ._measure import Advice, Comparison
from ._recipe import Recipe
from ._runtime import AXES, Axis, Device, Path, Progress, Record, Report, Reporter, is_lazy
from ._shadow import WHOLE, Shadow, checked_points
from ._specs import (
    TABLES,
    Camera,
    Light,
    Lights,
    Technique,
    TechniqueLike,
    as_technique,
    choose,
    light_list,
)
from ._views import HIT, Size, sized

if TYPE_CHECKING:
    from ._native import Handle

CameraLike: TypeAlias = Camera | str

_KEPT_SHADOWS = 8
_GROUNDS = {None: 0, True: 1, False: 2}  # gn_ground
_NO_POINTS = np.empty((0, 3))


def _rgb(name: str, color: ArrayLike | None) -> Array | None:
    if color is None:
        return None
    return _arrays.shaped(name, np.full(3, color) if np.ndim(color) == 0 else color, 3)


class Scene:
    """All that casts shadows, with any lights and cameras that its files bring.

    Its parts are paths, which may end in a placement ("tower.glb:at=40,0,25"), trimesh objects, and
    `Mesh`, `Hair`, `Points`, `Patches`, `Voxels`, `Heights` or `Smoke`. The coordinates are those
    of the first file. `threads` is every core by default. Any number of threads may use a scene,
    and it can be pickled.
    """

    _built: "Handle | None"

    def __init__(
        self,
        *parts: Any,
        up: Axis | None = None,
        threads: int | None = None,
        device: Device = "cpu",
        progress: Progress = None,
    ) -> None:
        parts = tuple(each for part in parts for each in (part if type(part) is list else [part]))
        files = [os.fsdecode(part) for part in parts if isinstance(part, str | bytes | os.PathLike)]
        shapes = [part for part in parts if not isinstance(part, str | bytes | os.PathLike)]
        recipe = Recipe(
            files=tuple(file and os.path.join(os.getcwd(), file) for file in files),
            parts=tuple(part for shape in shapes for part in parts_of(shape)),
            up=_runtime.axis_code(up),
            threads=threads,
            device=device,
        )
        self.__setstate__((recipe, files))
        with Reporter(progress) as report:
            self._built = recipe.build(report)

    @classmethod
    def load(cls, path: Path, *more: Path, **options: Any) -> Self:
        """A scene from files of any format that the library reads. The options are a Scene's."""
        return cls(*(os.fspath(each) for each in (path, *more)), **options)

    @classmethod
    def from_mesh(cls, vertices: Any, faces: ArrayLike | None = None, **options: Any) -> Self:
        """A scene from vertices (n, 3) and faces (m, 3), or from a trimesh object alone."""
        is_object = faces is None and (hasattr(vertices, "vertices") or hasattr(vertices, "graph"))
        return cls(vertices if is_object else Mesh(vertices, faces), **options)

    def __getstate__(self) -> tuple[Recipe, list[str]]:
        return self._portable(), self._files

    def __setstate__(self, state: tuple[Recipe, list[str]]) -> None:
        self._recipe, self._files = state
        self._start_afresh()
        _SCENES.add(self)

    def _start_afresh(self) -> None:
        self._lock = threading.RLock()  # for all but queries of shadows
        self._built = None
        self._guessed_up = 0
        self._note_change()

    def _note_change(self) -> None:
        self._token = uuid.uuid4().hex
        self._known: Record | None = None
        self._shadows: dict[tuple[tuple[Light, ...], Technique], Shadow] = {}
        self._spare: Handle | None = None  # a world that a job has left as it found it

    def __dask_tokenize__(self) -> str:
        return self._token

    @property
    def _world(self) -> "Handle":
        with self._lock:
            if self._built is None:
                self._built = self._recipe.build()
            return self._built

    @property
    def _facts(self) -> Record:
        with self._lock:
            if self._known is None:
                self._known = _native.describe(self._world)
            return self._known

    def _portable(self) -> Recipe:
        with self._lock:
            if not self._recipe.files:
                return self._recipe
            return self._recipe.without_files(self._world, self._facts)

    def _for_tasks(self) -> "Scene":
        """A copy that is built where it is first used. Dask runs a task on each core."""
        copy = Scene.__new__(Scene)
        copy.__setstate__(
            (replace(self._portable(), threads=self._recipe.threads or 1), self._files)
        )
        return copy

    def __repr__(self) -> str:
        facts = self._facts
        return f"<Scene of {facts['instances']} instances and {facts['triangles']} triangles>"

    def _repr_png_(self) -> bytes | None:
        return self.render(size=(640, 360))._repr_png_() if self.instance_count else None

    @property
    def bounds(self) -> Array:
        """The lowest and the highest corner, (2, 3)."""
        return np.array(self._facts["bounds"])

    @property
    def up(self) -> Axis:
        """The axis that was given, or that the file states, or else that it seems to stand on."""
        with self._lock:
            code = self._facts["frame"]["up"] or self._guessed_up
            if not code:
                code = self._guessed_up = _native.guess_up(self._world)
            return AXES[int(code) - 1]

    @property
    def lights(self) -> list[Light]:
        """Those of the files."""
        return [Light(spec) for spec in self._facts["lights"]]

    @property
    def cameras(self) -> dict[str, Camera]:
        """Those of the files, by name."""
        return {each["name"]: Camera(each["camera"]) for each in self._facts["cameras"]}

    @property
    def clips(self) -> dict[str, tuple[float, float]]:
        """The files' animations, with the seconds at which each starts and ends."""
        return {each["name"]: (each["start"], each["end"]) for each in self._facts["clips"]}

    @property
    def instance_count(self) -> int:
        """Those of the files come first, and then one for each transform of each part."""
        return int(self._facts["instances"])

    @property
    def triangle_count(self) -> int:
        """Of all instances."""
        return int(self._facts["triangles"])

    def move(self, instance: int | ArrayLike, transform: ArrayLike) -> None:
        """Gives an instance another 4 x 4 transform. Its mesh is not built again.

        To move many, give an array of instances and a stack of transforms: a call takes time in
        proportion to all the scene's instances, however few of them move.
        """
        indices = _arrays.indices("instance", _arrays.numbers("instance", instance).ravel())
        rows = _arrays.transforms("transform", transform)
        if len(rows) != len(indices):
            raise ArgumentError(
                f"{len(indices)} instances need as many transforms, not {len(rows)}"
            )
        with self._lock:
            try:
                _native.move(self._world, indices, rows)
            except GnomonError:
                self._built = None  # some may have moved, so it is built again without them
                raise
            moves = self._recipe.moves | dict(zip(indices.tolist(), rows, strict=True))
            self._recipe = replace(self._recipe, moves=moves)
            self._note_change()

    def pose(self, time: float, clip: str | None = None, *, shutter: float = 0) -> None:
        """Goes to a second of the files' animation. Shadows blur over a `shutter` of seconds."""
        playback = {"playback.time": time, "playback.clip": clip, "playback.shutter": shutter}
        with self._lock:
            _native.pose(self._world, playback | {"playback.shutter": 0})
            self._recipe.repeat_moves(self._world)
            self._recipe = replace(self._recipe, playback=playback)
            self._note_change()

    def _camera(self, given: CameraLike) -> str:
        """A spec in the model's coordinates, with its up."""
        if isinstance(given, str) and "=" not in given:
            named = self.cameras
            if not named:
                raise ArgumentError(f"the scene has no cameras, so none is named {given!r}")
            camera = [*named.values()][_native.choose("camera", given, [*named])]
        else:
            camera = Camera(_native.import_camera(self._world, str(given)))
        if not any(camera.up):
            camera = camera.replace(up=(0, 0, 1) if self.up == "z" else (0, 1, 0))
        return camera.spec

    def _settle_up(self, world: "Handle") -> None:
        _native.set_frame(world, {"up": _runtime.axis_code(self.up)})

    def _own_world(self, lights: Lights | None, report: Report | None) -> "Handle":
        """One that a job may change, with other lights unless they are None."""
        with self._lock:
            world, self._spare = self._spare or self._portable().build(report), None
        return self._give_lights(world, lights)

    def _give_lights(self, world: "Handle", lights: Lights | None) -> "Handle":
        self._settle_up(world)
        if lights is not None:
            _native.set_lights(world, [light.spec for light in light_list(lights)])
        return world

    def _open_shutter(self, world: "Handle", technique: Technique) -> None:
        if self._recipe.playback and self._recipe.has_shutter:
            _native.pose(world, self._recipe.playback | {"technique": technique.spec})

    def _prepare(
        self, lights: tuple[Light, ...], technique: Technique, progress: Progress
    ) -> Shadow:
        """With no lights it takes the scene's own."""
        with self._lock, Reporter(progress) as report:
            world = lit = self._world
            if not lights and not self._facts["lights"]:
                raise ArgumentError(
                    "the scene has no lights; give one, as in Sun(toward=(1, 2, 1))"
                )
            if self._recipe.has_shutter:
                world = lit = self._own_world(lights or None, report)
                self._open_shutter(world, technique)
            elif lights:
                lit = Recipe(threads=self._recipe.threads, device=self._recipe.device).load()
                _native.set_frame(lit, self._facts["frame"])
                if any(light.name == "sky" and not any(light.up) for light in lights):
                    self._settle_up(lit)
                _native.set_lights(lit, [light.spec for light in lights])
            lighting = _native.create_lighting(world, lit, technique.spec, report)
            mapped = world if self._facts["moves_points"] else None
            return Shadow(lighting, lights or tuple(self.lights), technique, mapped)

    def shadow(
        self,
        light: Lights | None = None,
        technique: TechniqueLike = "ray",
        *,
        focus: ArrayLike | None = None,
        camera: CameraLike | None = None,
        size: Size | None = None,
        progress: Progress = None,
    ) -> Shadow:
        """Prepares lights once, for many queries.

        A technique that has a resolution spends it on the bounds of the points `focus`, and on the
        view of `camera`; with neither, on the whole scene.
        """
        lights = () if light is None else light_list(light)
        shadow = self._prepare(lights, as_technique(technique), progress)
        if focus is not None or camera is not None:
            view = None if camera is None else {"camera": self._camera(camera), **sized(size)}
            shadow._focus(_NO_POINTS if focus is None else checked_points(focus), view, progress)
        return shadow

    def _exact_shadow(
        self, light: Lights | None, technique: Technique, progress: Progress
    ) -> Shadow:
        """An exact technique needs no focus, so its latest shadows are kept."""
        key = (() if light is None else light_list(light), technique)
        shadow = self._shadows.get(key)
        if shadow is None:
            with self._lock:
                if len(self._shadows) == _KEPT_SHADOWS:
                    del self._shadows[next(iter(self._shadows))]
                shadow = self._shadows[key] = self._prepare(*key, progress)
        return shadow

    def _shadow_for(
        self,
        points: Array,
        light: Lights | None,
        technique: Technique,
        camera: CameraLike | None,
        progress: Progress,
    ) -> Shadow:
        if camera is None and "exact" in technique.capabilities:
            return self._exact_shadow(light, technique, progress)
        size = (points.shape[1], points.shape[0]) if points.ndim == 3 else None
        return self.shadow(
            light, technique, focus=points, camera=camera, size=size, progress=progress
        )

    def visibility(
        self,
        points: ArrayLike,
        light: Lights | None = None,
        technique: TechniqueLike = "ray",
        *,
        normals: ArrayLike | None = None,
        color: bool = False,
        tolerance: float = 0,
        camera: CameraLike | None = None,
        chunks: int | None = None,
        progress: Progress = None,
    ) -> Any:
        """How much of a light each point sees: V, from 0 in full shadow to 1 in full light.

        `points` has the shape (..., 3) and lies on the surface, with no offset. The result is
        float32 of the shape (...), or with `color` (..., 3). A point with a NaN gets 1. Light from
        below the horizon of a normal is hidden. Of several lights, V is their mean by brightness.

        `tolerance` is how far rounding may have moved the points. With `camera`, they are what it
        sees, as from `view`. A Dask array, or `chunks` of so many rows, gives a lazy Dask array.
        """
        technique = as_technique(technique)
        if chunks is not None or (type(points) is not np.ndarray and is_lazy(points)):
            from ._cluster import lazy_visibility

            if camera is not None:
                raise ArgumentError("a camera's view cannot be split into chunks")
            lights = None if light is None else light_list(light)
            query = (lights, technique, color, tolerance)
            return lazy_visibility(self._for_tasks(), points, normals, chunks, query)
        array = checked_points(points)
        shadow = self._shadow_for(array, light, technique, camera, progress)
        return shadow._query(array, normals, color, tolerance, WHOLE, progress)

    def _find_hits(
        self, view: Record | None, rays: Array, shape: tuple[int, ...], progress: Progress
    ) -> Array:
        hits = np.zeros(shape, HIT)
        with self._lock, Reporter(progress) as report:
            _native.trace(self._world, view, rays, hits, report)
        if stretch := self._facts["frame"]["map.stretch"]:  # which `visibility` applies again
            hits["position"][..., 2] /= stretch
        return hits

    def trace(
        self, origins: ArrayLike, directions: ArrayLike, *, progress: Progress = None
    ) -> Array:
        """The first surface along each ray. Origins and directions broadcast against each other.

        Each record has `position`, `normal`, `distance`, `mesh`, `instance`, `triangle`, `u` and
        `v`. A miss has a NaN position and a `mesh` of -1.
        """
        ends = _arrays.numbers("origins", origins), _arrays.numbers("directions", directions)
        _arrays.check_vectors("origins", ends[0].shape)
        _arrays.check_vectors("directions", ends[1].shape)
        starts = np.array(ends[0], np.float64, order="C")
        _native.import_points(self._world, starts)
        rays = _arrays.packed(np.concatenate(np.broadcast_arrays(starts, ends[1]), axis=-1), float)
        return self._find_hits(None, rays, rays.shape[:-1], progress)

    def view(
        self, camera: CameraLike, size: Size | None = None, *, progress: Progress = None
    ) -> Array:
        """The surface at each pixel's centre: records as from `trace`, (height, width)."""
        view = {"camera": self._camera(camera), **sized(size)}
        return self._find_hits(view, _NO_POINTS, (view["height"], view["width"]), progress)

    @contextlib.contextmanager
    def _staged(
        self,
        light: Lights | None,
        camera: CameraLike | None,
        size: Size | None,
        ground: bool | None,
        report: Report | None,
        bounces: int = 0,
        has_fog: bool = False,
    ) -> Iterator[tuple["Handle", Record]]:
        """A world with a camera, lights and a ground, and the options that were chosen for it."""
        view, token = sized(size), self._token
        wishes = {
            "options.aspect": view["width"] / view["height"],
            "options.ground": _GROUNDS[None if ground is None else bool(ground)],
            "options.bounces": bounces,
            "options.has_fog": has_fog,
            "camera": None if camera is None else self._camera(camera),
            "has_camera": camera is not None,
        }
        world = self._own_world(light, report)
        stage = _native.stage(world, wishes)
        name = os.path.basename(self._files[0]) if self._files else None
        yield world, stage | view | {"name": name}
        with self._lock:
            has_own_lights = bool(self._facts["lights"])
            if not has_own_lights:
                _native.set_lights(world, [])
            is_changed = stage["has_added_ground"] or (has_own_lights and light is not None)
            if token == self._token and not (is_changed or self._recipe.has_shutter):
                self._spare = world

    def render(
        self,
        light: Lights | None = None,
        technique: TechniqueLike = "ray",
        *,
        camera: CameraLike | None = None,
        size: Size | None = None,
        pass_: str = "shaded",
        ground: bool | None = None,
        aa: int | None = None,
        exposure: float | None = None,
        ambient: ArrayLike | None = None,
        fill: ArrayLike | None = None,
        background: ArrayLike | None = None,
        shading: Literal["centre", "sampled", "auto"] | None = None,
        bounces: int = 0,
        paths: int | None = None,
        fog: float | None = None,
        anisotropy: float | None = None,
        progress: Progress = None,
    ) -> Image:
        """A picture, in linear floats, of `size` = (width, height).

        A camera, a sun, a ground and the exposure are chosen where neither the call nor the files
        give them. `pass_` is "shaded", "shadow", "catcher", "depth", "position", "normal",
        "cascades" or "volumes". The other keywords are the flags of `gnomon render`.
        """
        number = _native.choose("pass", pass_, [each["name"] for each in TABLES["pass"]])
        technique = as_technique(technique)
        given = {
            "pass": number,
            "pixel_samples": aa,
            "exposure": exposure,
            "ambient": _rgb("ambient", ambient),
            "fill": _rgb("fill", fill),
            "background": _rgb("background", background),
            "shading": choose("shading", shading),
            "bounces": bounces,
            "paths": paths,
            "fog": fog,
            "anisotropy": anisotropy,
        }
        given = {key: value for key, value in given.items() if value is not None}
        shaded = (bounces, bool(fog)) if TABLES["pass"][number]["name"] == "shaded" else ()
        with (
            Reporter(progress) as report,
            self._staged(light, camera, size, ground, report, *shaded) as (world, chosen),
        ):
            if TABLES["pass"][number]["needs_lights"] and _native.describe(world)["lights"]:
                self._open_shutter(world, technique)
                world = _native.create_lighting(world, world, technique.spec, report)
            layout, floats = _native.render(world, chosen | given, report)
        values = np.frombuffer(floats, np.float32).reshape(layout["height"], layout["width"], -1)
        image = (values[..., 0] if values.shape[2] == 1 else values).view(Image)
        image._layout = layout
        return image

    def compare(
        self,
        light: Lights | None = None,
        techniques: Iterable[TechniqueLike] = (),
        *,
        camera: CameraLike | None = None,
        size: Size | None = None,
        ground: bool | None = None,
        runs: int | None = None,
        truth_samples: int | None = None,
        progress: Progress = None,
    ) -> Comparison:
        """Measures techniques on the view that `render` takes; by default, a set that suits."""
        listed = [techniques] if isinstance(techniques, str | Technique) else techniques
        specs = [as_technique(each).spec for each in listed]
        with (
            Reporter(progress) as report,
            self._staged(light, camera, size, ground, report) as (world, chosen),
        ):
            options = chosen | {"runs": runs, "truth_samples": truth_samples}
            return Comparison(*_native.compare(world, options, specs, report))

    def advise(self, light: Lights | None = None, **options: Any) -> Advice:
        """Finds the technique for this scene by measuring. The options are those of `advise`."""
        from ._advise import advise

        return advise(self, light, **options)

    def bake(
        self,
        light: Lights | None = None,
        technique: TechniqueLike = "ray",
        *,
        pass_: Literal["auto", "ao", "shadow", "light"] = "auto",
        into: Literal["auto", "uv2", "atlas", "vertices"] = "auto",
        size: int | None = None,
        distance: float | None = None,
        bounces: int | None = None,
        paths: int | None = None,
        aa: int | None = None,
        spacing: int | None = None,
        padding: int | None = None,
        solid: bool = False,
        keep_sides: bool = False,
        raw: bool = False,
        progress: Progress = None,
    ) -> Bake:
        """Stores shadows on the surfaces; or with no lights, ambient occlusion.

        The keywords are the flags of `gnomon bake`.
        """
        options = {
            "technique": as_technique(technique).spec,
            "pass": choose("bake pass", pass_),
            "target": choose("target", into),
            "size": size,
            "distance": distance,
            "bounces": bounces,
            "paths": paths,
            "texel_samples": aa,
            "spacing": spacing,
            "padding": padding,
            "has_solid_shapes": solid,
            "keeps_sides": keep_sides,
            "is_raw": raw,
        }
        recipe = self._recipe
        is_one_file = len(recipe.files) == 1 and not (recipe.parts or recipe.moves)
        is_one_file = is_one_file and os.path.exists(recipe.files[0])
        with Reporter(progress) as report:
            if is_one_file:  # an earlier bake in it is no part of its materials
                world = self._give_lights(replace(recipe, separates_bake=True).build(report), light)
            else:
                world = self._own_world(light, report)
            return Bake(
                *_native.bake(world, options, report), recipe.files[0] if is_one_file else None
            )


_SCENES: weakref.WeakSet[Scene] = weakref.WeakSet()


def _forget_worlds() -> None:
    """A forked process has none of the threads that its parent's scenes run on."""
    for scene in list(_SCENES):
        scene._start_afresh()


os.register_at_fork(after_in_child=_forget_worlds)
