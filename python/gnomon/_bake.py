"""The result of baking."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import ArgumentError
from ._image import Image, picture, png_from
from ._runtime import Path, Record
from ._specs import TABLES, Light, choose

if TYPE_CHECKING:
    from ._native import Handle


@dataclass(frozen=True)
class BakedPart:
    """One instance as it was baked. An atlas splits vertices where its charts meet."""

    instance: int
    sources: NDArray[np.uint32]
    """Each vertex's index in the instance's mesh."""
    faces: NDArray[np.uint32]
    uvs: NDArray[np.float32] | None
    """With (0, 0) at the texture's top left; None for a bake into vertices."""
    first_value: int
    """Where its vertices start in a bake into vertices."""


def _read_part(part: Record) -> BakedPart:
    sources, uvs = part["sources"], part["uvs"]
    return BakedPart(
        part["instance"],
        np.frombuffer(sources, np.uint32)
        if sources
        else np.arange(part["vertex_count"], dtype="u4"),
        np.frombuffer(part["faces"] or b"", np.uint32).reshape(-1, 3),
        np.frombuffer(uvs, np.float32).reshape(-1, 2) if uvs else None,
        part["first_value"],
    )


class Bake:
    """Shadows, ambient occlusion or light on a scene's surfaces. A notebook shows its texture."""

    def __init__(self, handle: "Handle", record: Record, source: str | None) -> None:
        self._handle, self._source = handle, source
        self.pass_: str = TABLES["bake pass"][record["pass"]]
        self.into: str = TABLES["target"][record["target"]]
        self.size: int = record["size"]
        self.coverage: float = record["coverage"]
        self.texel_length: float = record["texel_length"]
        self.white: float = record["result.white"]
        self.lights = [Light(spec) for spec in record["lights"]]
        self.parts = [_read_part(part) for part in record["parts"]]
        self.values = self._read_layer(record["values"], record["result.channels"])
        """A texture, or a value for each vertex; with three channels for light."""
        self.masks = [self._read_layer(mask, 1) for mask in record["masks"]]
        """Each light's own V, unless that is `values`."""

    def _read_layer(self, floats: bytearray, channels: int) -> Image | NDArray[Any]:
        shape = ((self.size,) * 2 if self.size else (-1,)) + ((3,) if channels == 3 else ())
        values = np.frombuffer(floats, np.float32).reshape(shape)
        return picture(values) if self.size else values

    def save(self, path: Path, *, slot: Literal["auto", "occlusion", "color"] = "auto") -> None:
        """Writes the scene with its bake as .glb, or the texture as .png, .exr or .npy."""
        if self._source and os.path.exists(path) and os.path.samefile(path, self._source):
            raise ArgumentError(f"{os.fspath(path)} is the input; give the output another name")
        output = {"source": self._source, "slot": choose("slot", slot)}
        _native.write_bake(self._handle, os.fsencode(path), output)

    def _repr_png_(self) -> bytes | None:
        return png_from(self.save)

    def __repr__(self) -> str:
        return f"<Bake of {self.pass_} into {self.into}: {self.values.shape}>"
