"""How to make a scene's world: its model, and the occluders built from that.

A recipe is plain data. It is what a scene is pickled as, and what gives the jobs that change a
model, by staging it or by giving it other lights, a world of their own.
"""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from . import _native
from ._arrays import Array
from ._geometry import Part
from ._runtime import Record, Report, context

if TYPE_CHECKING:
    from ._native import Handle


@dataclass(frozen=True)
class Recipe:
    files: tuple[str, ...] = ()
    copy: Record | None = None  # of a whole model
    parts: tuple[Part, ...] = ()
    up: int = 0
    separates_bake: bool = False
    moves: dict[int, Array] = field(default_factory=dict)  # transforms, by instance
    playback: Record | None = None
    threads: int | None = None
    device: str = "cpu"

    def load(self, report: Report | None = None) -> "Handle":
        """A world with the files in it."""
        options = {
            "inputs": self.files,
            "options.up": self.up,
            "options.separates_bake": self.separates_bake,
        }
        return _native.load(context(self.threads, self.device), options, report)

    def fill(self, world: "Handle") -> None:
        """Adds all but the files."""
        if self.copy:
            _native.set_frame(world, self.copy["frame"])
            for add, items in (
                (_native.add_texture, "textures"),
                (_native.add_material, "materials"),
                (_native.add_mesh, "meshes"),
                (_native.add_instance, "instances"),
                (_native.add_camera, "cameras"),
                (_native.add_light, "lights"),
            ):
                for item in self.copy[items]:
                    add(world, item)
        for part in self.parts:
            part._add_to(world)
        if self.up:
            _native.set_frame(world, {"up": self.up})
        if self.playback:
            _native.pose(world, self.playback | {"playback.shutter": 0})
        self.repeat_moves(world)

    def repeat_moves(self, world: "Handle") -> None:
        _native.move(world, np.array([*self.moves], np.uint32), np.array([*self.moves.values()]))

    def build(self, report: Report | None = None) -> "Handle":
        world = self.load(report)
        self.fill(world)
        _native.build(world, report)
        return world

    def without_files(self, world: "Handle", facts: Record) -> Self:
        """The same with a copy of its world in place of the files, where a copy can be made."""
        if not self.files or facts["bodies"] or facts["clips"]:
            return self
        return replace(self, files=(), parts=(), moves={}, copy=facts | _native.copy_out(world))

    @property
    def has_shutter(self) -> bool:
        return bool(self.playback and self.playback["playback.shutter"])
