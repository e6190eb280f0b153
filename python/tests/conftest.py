"""Scenes and rasters that the tests share. z is up."""

import pathlib
import subprocess
import sys

import numpy as np
import pytest
import rioxarray  # noqa: F401
import trimesh
import xarray

import gnomon

ROOT = pathlib.Path(__file__).resolve().parents[2]
DAY = "2027-03-21"


def run_python(code, *arguments):
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=60,
    )


@pytest.fixture(scope="session")
def command():
    """Runs the command that was built or installed with the package."""
    in_build = pathlib.Path(gnomon.__file__).parents[2] / "gnomon"
    program = in_build if in_build.is_file() else pathlib.Path(sys.executable).with_name("gnomon")

    def run(*words, stream="stdout"):
        words = [program, *map(str, words)]
        return getattr(subprocess.run(words, check=True, capture_output=True, text=True), stream)

    return run


@pytest.fixture(scope="session")
def yard_mesh():
    """The cube [0, 1]^3 on a floor."""
    cube = trimesh.creation.box(bounds=[(0, 0, 0), (1, 1, 1)])
    corners = [(-8, -8, 0), (8, -8, 0), (8, 8, 0), (-8, 8, 0)]
    return cube + trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)])


@pytest.fixture
def yard(yard_mesh):
    return gnomon.Scene.from_mesh(yard_mesh.vertices, yard_mesh.faces, up="z")


@pytest.fixture
def yard_file(yard_mesh, tmp_path):
    yard_mesh.export(tmp_path / "yard.ply")
    return tmp_path / "yard.ply"


@pytest.fixture
def floor():
    """Points on the yard's floor, which float16 holds exactly."""
    xy = np.random.default_rng(1).integers(-192, 256, (3000, 2)) / 64 + 1 / 128
    return np.column_stack([xy, np.zeros(len(xy))]).astype(np.float16).astype(np.float64)


@pytest.fixture
def dsm():
    """Rough ground at 60 N with a tower, some houses and a hole, in cells of 2 m."""
    rng = np.random.default_rng(2)
    heights = rng.uniform(0, 0.2, (60, 90)).astype(np.float32)
    heights[44:48, 28:33] = 20
    for row, column in rng.integers(0, 55, (6, 2)):
        heights[row : row + 3, column + 34 : column + 38] = 6
    heights[5:8, 70:80] = np.nan
    coords = {"y": 6651500.0 - 2 * np.arange(60) - 1, "x": 500000.0 + 2 * np.arange(90) + 1}
    return xarray.DataArray(heights, coords, ("y", "x")).rio.write_crs(32633)


@pytest.fixture
def dsm_file(dsm, tmp_path):
    dsm.rio.to_raster(tmp_path / "dsm.tif")
    return tmp_path / "dsm.tif"
