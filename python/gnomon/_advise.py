"""Choosing a technique, with a scene or without."""

from collections.abc import Iterable
from typing import Literal

from . import _native, _runtime
from ._errors import ArgumentError
from ._measure import Advice, need_bits
from ._runtime import Progress, Reporter
from ._scene import CameraLike, Scene
from ._specs import Lights, choose
from ._views import Size


def advise(
    scene: Scene | None = None,
    light: Lights | None = None,
    *,
    need: str | Iterable[str] = (),
    use: Literal["realtime", "offline"] | None = None,
    platform: Literal["desktop", "mobile", "cpu"] | None = None,
    renderer: Literal["raster", "raytracer"] | None = None,
    memory: int | None = None,
    budget_ms: float | None = None,
    max_error: float | None = None,
    work: tuple[float, float, float] | None = None,
    camera: CameraLike | None = None,
    size: Size | None = None,
    ground: bool | None = None,
    progress: Progress = None,
) -> Advice:
    """Chooses a technique and its keys: from needs alone, or by measuring a scene.

    The keywords are the flags of `gnomon advise`. `memory` is in bytes, and `work` is texels,
    passes and taps.
    """
    options = {
        "needs": need_bits(need),
        "use": choose("use", use),
        "platform": choose("platform", platform),
        "renderer": choose("renderer", renderer),
        "memory_bytes": memory,
        "budget_ms": budget_ms,
        "max_error": max_error,
        "work": work,
    }
    if scene is None:
        if light is not None or camera is not None:
            raise ArgumentError("a light or a camera needs a scene")
        return Advice._read(_native.advise(_runtime.context(1, "cpu"), options, None))
    if not isinstance(scene, Scene):
        scene = Scene(scene, progress=progress)
    with (
        Reporter(progress) as report,
        scene._staged(light, camera, size, ground, report) as (world, chosen),
    ):
        return Advice._read(_native.advise(world, chosen | options, report))
