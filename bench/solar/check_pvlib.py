"""Compares the sun's position with pvlib's SPA at 1,000 random times and places.

usage: python3 bench/solar/check_pvlib.py [build/release/libgnomon-tools.so]
It needs `pip install pvlib`.
"""

import ctypes
import sys

import numpy as np
from pvlib import spa

COUNT = 1000
MOST_DEGREES = 0.001
YEAR = 365.25 * 86400


class Triple(ctypes.Structure):
    """A gn_vec3, a gn_place or a gn_sun_position."""

    _fields_ = [(name, ctypes.c_double) for name in "abc"]


def gnomon_positions(path, times, places):
    library = ctypes.CDLL(path)
    library.gn_sun_seen_from.restype = Triple
    context = ctypes.c_void_p()
    assert library.gn_context_create(None, ctypes.byref(context)) == 0
    found = []
    for time, place in zip(times, places, strict=True):
        sun = Triple()
        assert library.gn_sun_at(context, ctypes.c_double(time), ctypes.byref(sun)) == 0
        seen = library.gn_sun_seen_from(sun, ctypes.byref(Triple(*place)), None)
        found.append((seen.a, seen.c))
    library.gn_context_destroy(context)
    return np.array(found).T


def direction(azimuth, elevation):
    azimuth, elevation = np.radians(azimuth), np.radians(elevation)
    level = np.cos(elevation)
    return np.array([level * np.sin(azimuth), level * np.cos(azimuth), np.sin(elevation)])


def main():
    path = sys.argv[1] if len(sys.argv) > 1 else "build/release/libgnomon-tools.so"
    random = np.random.default_rng(1)
    times = random.uniform(-20 * YEAR, 130 * YEAR, COUNT)  # 1950 to 2100
    places = random.uniform((-90, -180, 0), (90, 180, 3000), (COUNT, 3))
    # pvlib's default air and delta T
    theirs = spa.solar_position_numpy(times, *places.T, 1013.25, 12, 67.0, 0.5667, 1)
    apart = direction(*gnomon_positions(path, times, places)) - direction(theirs[4], theirs[3])
    degrees = np.degrees(np.linalg.norm(apart, axis=0))
    print(f"degrees of arc from pvlib: mean {degrees.mean():.6f}, most {degrees.max():.6f}")
    return int(degrees.max() > MOST_DEGREES)


if __name__ == "__main__":
    sys.exit(main())
