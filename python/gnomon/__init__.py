"""Shadows by every classic technique, and sun studies.

    scene = gnomon.Scene.load("city.glb")
    v = scene.visibility(points, gnomon.Sun(toward=(0.3, 1, 0.2), angle=0.53))
    hours = gnomon.sun_hours("dsm.tif", "2027-03-21")

The manual is docs/python.md and docs/python-reference.md.
"""

from ._advise import advise
from ._bake import Bake, BakedPart
from ._errors import (
    ArgumentError,
    FileError,
    FormatError,
    GnomonError,
    GnomonWarning,
    LimitError,
    MissingFileError,
    OutOfMemoryError,
    UnsupportedError,
)
from ._geometry import Hair, Heights, Mesh, Part, Patches, Points, Smoke, Voxels
from ._image import Image, Map, picture
from ._measure import Advice, Candidate, Comparison, Measurement, Patent
from ._native import version as _version
from ._position import SunPosition, sun_position
from ._raster import Raster
from ._scene import Scene
from ._shadow import Shadow
from ._specs import (
    Camera,
    Disc,
    Light,
    Option,
    Point,
    Rect,
    Sky,
    Spot,
    Sun,
    Table,
    Technique,
    lights,
    techniques,
)
from ._sun import SunOptions, SunStudy, sun_hours, sun_study, sun_visibility

__version__ = _version

__all__ = [
    "Advice",
    "ArgumentError",
    "Bake",
    "BakedPart",
    "Camera",
    "Candidate",
    "Comparison",
    "Disc",
    "FileError",
    "FormatError",
    "GnomonError",
    "GnomonWarning",
    "Hair",
    "Heights",
    "Image",
    "Light",
    "LimitError",
    "Map",
    "Measurement",
    "Mesh",
    "MissingFileError",
    "Option",
    "OutOfMemoryError",
    "Part",
    "Patches",
    "Patent",
    "Point",
    "Points",
    "Raster",
    "Rect",
    "Scene",
    "Shadow",
    "Sky",
    "Smoke",
    "Spot",
    "Sun",
    "SunOptions",
    "SunPosition",
    "SunStudy",
    "Table",
    "Technique",
    "UnsupportedError",
    "Voxels",
    "advise",
    "lights",
    "picture",
    "sun_hours",
    "sun_position",
    "sun_study",
    "sun_visibility",
    "techniques",
]
