"""Lights, cameras and techniques. Each is a spec, which the library's option tables read, check and
complete; a keyword that is left out or None has the table's default."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from . import _native
from ._arrays import Array
from ._runtime import Record

Vector: TypeAlias = Sequence[float] | Array

TABLES = _native.tables()


def choose(what: str, word: str | None) -> int | None:
    """A word's place in one of the library's lists of names."""
    return None if word is None else _native.choose(what, word, TABLES[what])


def spell(value: Any) -> str:
    """A value as a spec has it."""
    if isinstance(value, str):
        return value
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, Iterable):
        return ",".join(map(spell, value))
    return repr(float(value)).removesuffix(".0")


def spell_keys(keys: Record) -> list[str]:
    return [f"{key}={spell(value)}" for key, value in keys.items() if value is not None]


_parse = functools.lru_cache(maxsize=256)(_native.parse)


class Spec:
    """Its keys read as attributes, and `str` gives the spec, which the command also takes."""

    __slots__ = ("_values", "name", "spec")
    _WHAT: ClassVar[str]
    spec: str
    name: str
    _values: Record

    def __init__(self, spec: str = "", /, **keys: Any) -> None:
        text = ":".join([spec, *spell_keys(keys)]).removeprefix(":")
        self.spec, self.name, self._values = _parse(self._WHAT, text)

    @classmethod
    def _restore(cls, spec: str, /, **keys: Any) -> Self:
        made = cls.__new__(cls)
        Spec.__init__(made, spec, **keys)
        return made

    def replace(self, **keys: Any) -> Self:
        """A copy with other values for some keys."""
        kept = [part for part in self.spec.split(":") if part.partition("=")[0] not in keys]
        return self._restore(":".join(kept), **keys)

    def __getattr__(self, key: str) -> Any:
        if key.startswith("_") or key not in self._values:
            raise AttributeError(f"{type(self).__name__} has no key {key!r}")
        return self._values[key]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._values]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Spec) and self.spec == other.spec

    def __hash__(self) -> int:
        return hash(self.spec)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._restore, (self.spec,)

    def __str__(self) -> str:
        return self.spec

    def __repr__(self) -> str:
        return f"{self._WHAT.title()}({self.spec!r})"


class Light(Spec):
    """Any light, from its spec: `Light("sun:toward=0.3,1,0.2:angle=0.53")`.

    `color` and `intensity` matter for shading, and weigh the lights where there are several.
    """

    __slots__ = ()
    _WHAT = "light"


class Sun(Light):
    """A light infinitely far away, `angle` degrees across. The real sun has 0.53."""

    __slots__ = ()

    def __init__(self, toward: Vector, angle: float | None = None, **keys: Any) -> None:
        super().__init__("sun", toward=toward, angle=angle, **keys)


class Point(Light):
    """A point or, with a radius, a sphere."""

    __slots__ = ()

    def __init__(self, at: Vector, radius: float | None = None, **keys: Any) -> None:
        super().__init__("point", at=at, radius=radius, **keys)


class Spot(Light):
    """A point or sphere that shines within a cone, `cone` degrees across."""

    __slots__ = ()

    def __init__(
        self,
        at: Vector,
        target: Vector,
        cone: float | None = None,
        radius: float | None = None,
        **keys: Any,
    ) -> None:
        super().__init__("spot", at=at, target=target, cone=cone, radius=radius, **keys)


class Rect(Light):
    """A rectangle with its centre and two whole edges, which shines from both sides."""

    __slots__ = ()

    def __init__(self, at: Vector, u: Vector, v: Vector, **keys: Any) -> None:
        super().__init__("rect", at=at, u=u, v=v, **keys)


class Disc(Light):
    """A disc that shines from both sides."""

    __slots__ = ()

    def __init__(self, at: Vector, normal: Vector, radius: float, **keys: Any) -> None:
        super().__init__("disc", at=at, normal=normal, radius=radius, **keys)


class Sky(Light):
    """The sky, whose V is the sky view factor; or with a `distance`, ambient occlusion."""

    __slots__ = ()

    def __init__(
        self, distance: float | None = None, up: Vector | None = None, **keys: Any
    ) -> None:
        super().__init__("sky", distance=distance, up=up, **keys)


class Camera(Spec):
    """A view, with the keys `up`, `fov` (vertical, in degrees), `ortho`, `near` and `far`."""

    __slots__ = ()
    _WHAT = "camera"

    def __init__(self, eye: Vector | str, target: Vector | None = None, **keys: Any) -> None:
        if isinstance(eye, str) and "=" in eye:
            super().__init__(eye, target=target, **keys)
        else:
            super().__init__(eye=eye, target=target, **keys)


class Technique(Spec):
    """A way to compute shadows: `Technique("map", size=4096)`. `techniques()` lists the keys."""

    __slots__ = ()
    _WHAT = "technique"

    @property
    def capabilities(self) -> frozenset[str]:
        """What it can do on the CPU."""
        return _TECHNIQUES[self.name].capabilities


Lights: TypeAlias = Light | str | Iterable[Light | str]
TechniqueLike: TypeAlias = Technique | str


def light_list(given: Lights) -> tuple[Light, ...]:
    if isinstance(given, Light):
        return (given,)
    listed = (
        tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    )
    if not all(isinstance(each, Light | str) for each in listed):
        raise TypeError(f"a light is a spec or an object such as Sun(toward=...), not {given!r}")
    return tuple(each if isinstance(each, Light) else Light(each) for each in listed)


@functools.lru_cache(maxsize=256)
def as_technique(given: TechniqueLike) -> Technique:
    return given if isinstance(given, Technique) else Technique(given)


@dataclass(frozen=True)
class Option:
    """One key of a spec. `preset` is its default, or None if it must be given."""

    key: str
    preset: str | None
    min: float
    max: float
    help: str
    choices: list[str]


@dataclass(frozen=True)
class Table:
    """A kind of light or a technique, with its keys."""

    name: str
    help: str
    options: dict[str, Option]
    capabilities: frozenset[str]


def _read_tables(what: str) -> dict[str, Table]:
    return {
        table["name"]: Table(
            table["name"],
            table["help"],
            {option["key"]: Option(**option) for option in table["options"]},
            frozenset(table["capabilities"]),
        )
        for table in TABLES[what]
    }


def lights() -> dict[str, Table]:
    """The kinds of lights, by name."""
    return _read_tables("light")


def techniques() -> dict[str, Table]:
    """The techniques, by name."""
    return _read_tables("technique")


_TECHNIQUES = techniques()
