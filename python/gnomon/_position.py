"""Where the sun stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native, _runtime, _times
from ._runtime import Axis
from ._specs import Sun, spell
from ._times import Duration, When, Zone

Place: TypeAlias = str | Sequence[float]

_SUN_ANGLE = 0.53  # degrees across


@dataclass(frozen=True)
class SunPosition:
    """In degrees: numbers for one instant, and arrays for several. `time` is in Unix seconds."""

    time: Any
    azimuth: Any
    """Clockwise from true north."""
    elevation: Any
    """As it is seen, with refraction."""
    true_elevation: Any

    def toward(self, up: Axis = "z", north: float = 0) -> NDArray[np.float64]:
        """Unit vectors (..., 3). `north` is in degrees clockwise from y, or from -z if y is up."""
        angles = np.stack(np.broadcast_arrays(self.azimuth, self.elevation, north), axis=-1)
        found = _native.sun_directions(angles.astype(float).tobytes(), _runtime.axis_code(up) == 1)
        return np.frombuffer(found).reshape(angles.shape)

    def light(self, up: Axis = "z", north: float = 0) -> Sun:
        """The sun of one instant, at its real size."""
        return Sun(self.toward(up, north), _SUN_ANGLE)


def sun_position(
    when: When,
    at: Place,
    *,
    tz: Zone | None = None,
    step: Duration | None = None,
    pressure: float | None = None,
    temperature: float | None = None,
) -> SunPosition:
    """Where the sun stands at an instant, at each of several, or in each step of a period.

    `at` is latitude and longitude, and perhaps the altitude in metres. `pressure` is in millibars,
    with 0 for no refraction, and `temperature` in degrees Celsius.
    """
    shared = {"step": _times.duration(step), "pressure": pressure, "temperature": temperature}
    periods = _times.read(when, tz, True, shared)
    found = [np.frombuffer(_native.sun_positions(spell(at), each)) for each in periods.options]
    rows = np.concatenate(found).reshape(-1, 4)
    if periods.instants is not None:
        rows = rows[np.searchsorted(periods.options[0]["times"], periods.instants)]
    return SunPosition(*(rows[0].tolist() if len(rows) == 1 and not periods.shape else rows.T))
