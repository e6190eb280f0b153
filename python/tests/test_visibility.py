"""Queries: their answers, their arrays, and their errors."""

import copy
import pickle
import tracemalloc

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose, assert_array_equal

import gnomon

LOW_SUN = gnomon.Sun(toward=(-np.sqrt(3), 0, 1))  # 30 degrees high
SOFT_SUN = gnomon.Sun(toward=(-1, 0.3, 1), angle=20)
ZENITH = gnomon.Sun(toward=(0, 0, 1))
QUAD = np.array([(-1, -1, 1), (1, -1, 1), (1, 1, 1), (-1, 1, 1)]), [(0, 1, 2), (0, 2, 3)]


def cube_shadow(points):
    x, y = points[..., 0], points[..., 1]
    return np.where((x > 0) & (x < 1 + np.sqrt(3)) & (y > 0) & (y < 1), 0, 1)


@pytest.mark.parametrize("technique", ["ray", "map", "deep", gnomon.Technique("planar")])
def test_a_cube_casts_its_shadow(yard, technique):
    points = [(1.1, 0.5, 0), (2.6, 0.5, 0), (2.9, 0.5, 0), (2, 1.2, 0), (np.nan, 0, 0)]
    assert_allclose(yard.visibility(points, LOW_SUN, technique), [0, 0, 1, 1, 1], atol=0.01)


@pytest.mark.parametrize("technique", ["volume", "scanline"])
def test_techniques_that_need_a_view(yard, technique):
    camera = gnomon.Camera((4, -4, 6), (1, 0.5, 0))
    hits = yard.view(camera, (64, 48))
    ask = {"points": hits["position"], "light": LOW_SUN, "normals": hits["normal"]}
    exact = yard.visibility(**ask)
    assert 0 < exact.mean() < 1
    assert_array_equal(yard.visibility(**ask, technique=technique, camera=camera), exact)
    with pytest.raises(gnomon.GnomonError, match="ray"):
        yard.visibility(**ask, technique=technique)


def test_every_layout_gives_the_same(yard, floor):
    wide = np.zeros((2 * len(floor), 7))
    wide[::2, 2:5] = floor
    unaligned = np.zeros(floor.nbytes + 1, np.uint8)[1:].view(np.float64).reshape(-1, 3)
    unaligned[:] = floor
    layouts = [floor.astype(dtype) for dtype in ("f2", "f4", ">f4", ">f8", np.longdouble, object)]
    layouts += [np.asfortranarray(floor), wide[::2, 2:5], floor[::-1].copy()[::-1], unaligned]
    layouts += [floor[:, ::-1].copy()[:, ::-1], floor.tolist(), np.ma.masked_array(floor)]
    soft = yard.visibility(floor, SOFT_SUN)
    assert ((soft > 0) & (soft < 1)).any()
    for points in layouts:
        assert_array_equal(yard.visibility(points, LOW_SUN), cube_shadow(floor))
        assert_array_equal(yard.visibility(points, SOFT_SUN), soft)
    assert_array_equal(yard.visibility(np.array([(2, 2, 0)], np.int8), LOW_SUN), [1])


def test_results_take_the_shape_of_the_points(yard, floor):
    for points in (
        floor.reshape(50, 60, 3),
        floor.reshape(50, 60, 3).transpose(1, 0, 2),
        floor.reshape(50, 60, 3)[::2, 5:40:3],
        floor.reshape(5, 10, 60, 3),
        np.broadcast_to(floor[:9], (4, 9, 3)),
        floor[0],
        floor[:0],
    ):
        result = yard.visibility(points, LOW_SUN, normals=(0, 0, 1))
        assert (result.shape, result.dtype) == (points.shape[:-1], np.float32)
        assert_array_equal(result, cube_shadow(points))


def test_strided_points_are_not_copied(yard):
    table = np.zeros((200_000, 6), np.float32)
    table[:, 5] = 1
    tracemalloc.start()
    result = yard.visibility(table[:, :3], LOW_SUN, normals=table[:, 3:])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.2 * result.nbytes


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (
            lambda s: s.visibility(np.zeros((4, 2)), ZENITH),
            ValueError,
            r"\(\.\.\., 3\), not \(4, 2",
        ),
        (lambda s: s.visibility(np.zeros((4, 3), complex), ZENITH), TypeError, "real numbers"),
        (
            lambda s: s.visibility([(0, 0, 0)], ZENITH, normals=np.ones((2, 3))),
            ValueError,
            "normals",
        ),
        (lambda s: s.visibility([(0, 0, 0)], ZENITH, "rya"), ValueError, "'ray'"),
        (lambda s: s.visibility([(0, 0, 0)], (0, 0, 1)), TypeError, "a light is"),
        (lambda s: s.visibility([(0, 0, 0)]), ValueError, "no lights"),
        (lambda s: s.visibility([(0, 0, 0)], gnomon.Sky(1), "map"), NotImplementedError, "ray"),
        (lambda s: gnomon.Sun((0, 0, 0)), ValueError, "toward"),
        (lambda s: gnomon.Sun((0, 0, 1), angel=2), ValueError, "'angle'"),
        (lambda s: gnomon.Technique("map", size=-4), ValueError, "size"),
        (lambda s: gnomon.Scene.from_mesh(QUAD[0], [(0, 1, 4)]), ValueError, "vertex 4"),
        (lambda s: gnomon.Scene.from_mesh(QUAD[0], [(0, 1, -1)]), ValueError, "whole numbers"),
        (lambda s: gnomon.Scene.from_mesh(QUAD[0], [(0, 1, 2, 3)]), ValueError, r"\(m, 3\)"),
        (lambda s: gnomon.Scene.from_mesh(QUAD[0] * np.nan, QUAD[1]), ValueError, "NaN"),
        (lambda s: gnomon.Scene.load("nowhere.glb"), FileNotFoundError, "nowhere.glb"),
        (lambda s: gnomon.Scene(threads=-1), ValueError, "threads"),
        (lambda s: s.move(7, np.eye(4)), IndexError, "the scene has 1"),
        (lambda s: s.render(size=(10**6, 10**6)), ValueError, "65536"),
    ],
)
def test_bad_input_is_named(yard, call, error, words):
    with pytest.raises(error, match=words):
        call(yard)


def test_files_raise_and_warn(tmp_path):
    (tmp_path / "cut.glb").write_bytes(b"glTF\x02\0\0\0\xff\0\0\0")
    with pytest.raises(gnomon.FormatError, match=r"cut\.glb"):
        gnomon.Scene.load(tmp_path / "cut.glb")
    (tmp_path / "a.obj").write_text("mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    with pytest.warns(gnomon.GnomonWarning, match=r"gone\.mtl") as notes:
        gnomon.Scene.load(tmp_path / "a.obj")
    assert notes[0].filename == __file__
    with pytest.raises(gnomon.GnomonWarning):  # as the tests' own filter asks
        gnomon.Scene.load(tmp_path / "a.obj")


def test_every_light_of_the_tables_has_a_class():
    examples = [
        gnomon.Sun((0, 0, 1), 1, color=(1, 0, 0)),
        gnomon.Point((0, 0, 2), 0.1),
        gnomon.Spot((0, 0, 2), (0, 0, 0), 60, inner=10),
        gnomon.Rect((0, 0, 2), (1, 0, 0), (0, 1, 0)),
        gnomon.Disc((0, 0, 2), (0, 0, 1), 0.5),
        gnomon.Sky(distance=3),
    ]
    assert [light.name for light in examples] == list(gnomon.lights())
    roof = gnomon.Scene.from_mesh(QUAD[0] * (100, 100, 1), QUAD[1], up="z")
    for light in examples:
        assert roof.visibility((0, 0, 0), light) < 0.15
        assert pickle.loads(pickle.dumps(light)) == gnomon.Light(str(light)) == light
        assert all(hasattr(light, key) for key in gnomon.lights()[light.name].options)
    assert gnomon.Sun((0.1 + 0.2, 1, 0)).replace(angle=2).toward == (0.1 + 0.2, 1, 0)


def test_a_penumbra_and_several_lights():
    half = gnomon.Scene.from_mesh(QUAD[0] * (5, 5, 1) - (5, 0, 0), QUAD[1])
    x = np.linspace(-0.7, 0.7, 15)
    panel = gnomon.Rect((0, 0, 2), (1, 0, 0), (0, 1, 0))
    found = half.visibility(np.outer(x, (1, 0, 0)), panel, "ray:samples=1024")
    assert_allclose(found, np.clip(x + 0.5, 0, 1), atol=0.01)
    suns = [ZENITH, "sun:toward=1,0,0.1:intensity=3"]
    assert half.visibility((-1, 0, 0), suns) == pytest.approx(0.75)


def test_glass_passes_colour():
    scene = gnomon.Scene(gnomon.Mesh(*QUAD, transmittance=(0.9, 0.2, 0.5)))
    assert_allclose(scene.visibility((0.1, 0.3, 0), ZENITH, color=True), (0.9, 0.2, 0.5), 1e-5)


def test_map_coordinates_keep_their_millimetres(yard_mesh, floor):
    shift = (500_000.123, 6_400_000.456, 30)
    far = gnomon.Scene.from_mesh(yard_mesh.vertices + shift, yard_mesh.faces)
    assert_array_equal(far.visibility(floor + shift, LOW_SUN), cube_shadow(floor))


def test_trimesh_objects_do_not_shade_themselves():
    ball = trimesh.creation.icosphere(3)
    points, faces = trimesh.sample.sample_surface(ball, 2000, seed=1)
    found = gnomon.Scene.from_mesh(ball).visibility(points, ZENITH)
    rise = ball.face_normals[faces, 2]
    assert found[rise > 0.05].all()
    assert not found[rise < -0.3].any()

    group = trimesh.Scene()
    for x in (0, 5):
        group.add_geometry(ball, transform=trimesh.transformations.translation_matrix((x, 0, 3)))
    under = [(0, 0, 0), (2.5, 0, 0), (5, 0, 0)]
    assert_array_equal(gnomon.Scene(group).visibility(under, ZENITH), [0, 1, 0])


def one_corner(value):
    grid = np.zeros((2, 3, 4))
    grid[1, 0] = value
    return grid


SHEET = np.stack(np.meshgrid([1, 2], [0, 1], [1], indexing="ij"), axis=-1).reshape(1, 2, 2, 3)


@pytest.mark.parametrize(
    ("part", "passes"),
    [
        (gnomon.Hair([[(1.5, 0, 1), (1.5, 1, 1)]], 0.1, transmittance=0.25), 0.25),
        (gnomon.Hair([(1.5, 0, 1), (1.5, 1, 1)], [0.1, 0.2], sizes=[2]), 0),
        (gnomon.Points([(1.5, 0.5, 1)], 0.3, spheres=True, separate=True), 0),
        (gnomon.Patches(SHEET), 0),
        (gnomon.Voxels(one_corner(1), origin=(0, 0, 1)), 0),
        (gnomon.Heights(np.ones((4, 4)), 0.25, (1, 0, 0)), 0),
        (gnomon.Smoke(one_corner(0.25), origin=(0, 0, 1)), np.exp(-1)),
    ],
)
def test_every_kind_casts_pickles_and_renders(part, passes):
    scene = pickle.loads(pickle.dumps(gnomon.Scene(part, up="z")))
    found = scene.visibility([(1.5, 0.5, 0), (0.5, 1.5, 0)], ZENITH)
    assert_allclose(found, [passes, 1], atol=0.01)
    ask = {"camera": "eye=1.5,0.5,9:target=1.5,0.5,0:ortho=4", "size": (33, 33), "ground": False}
    assert np.ptp(scene.render(**ask, background=0)) > 0.02


def test_many_instances_move_at_once_or_not_at_all():
    plate = [[(-1, -1, 1), (1, -1, 1), (0, 1, 1)]]
    scene = gnomon.Scene([gnomon.Mesh(plate, transforms=[np.eye(4)] * 3)], up="z")
    stack = np.array([trimesh.transformations.translation_matrix((x, 0, 0)) for x in (5, 10)])
    scene.move([2, 0], stack)
    points, noon = [(x, 0, 0) for x in (0, 5, 10, 15)], "sun:toward=0,0,1"
    assert scene.visibility(points, noon).tolist() == [0, 0, 0, 1]
    stack[:, 0, 3] = 15, np.nan
    with pytest.raises(gnomon.GnomonError):
        scene.move([1, 2], stack)
    scene.move([], stack[:0])
    assert scene.visibility(points, noon).tolist() == [0, 0, 0, 1]


def test_moves_reach_queries_pickles_and_pictures():
    scene = gnomon.Scene(gnomon.Mesh(QUAD[0] + 0.1, QUAD[1], transforms=[np.eye(4)] * 2), up="z")
    before = scene.shadow(ZENITH)
    assert scene.visibility((5, 0, 0), ZENITH) == 1
    scene.move(1, trimesh.transformations.translation_matrix((5, 0, 0)))
    assert (
        scene.visibility((5, 0, 0), ZENITH)
        == copy.deepcopy(scene).visibility((5, 0, 0), ZENITH)
        == 0
    )
    assert before.visibility((5, 0, 0)) == 1
    hit = scene.trace((6.05, 0, 3), (0, 0, -1))
    assert (hit["instance"], hit["distance"]) == (1, pytest.approx(1.9))
    depth = scene.render(camera="eye=5,0,3:target=5,0,0", size=(1, 1), pass_="depth", ground=False)
    assert depth[0, 0] == pytest.approx(1.9)


def test_a_loaded_scene_outlives_its_file(yard_file, floor):
    scene = gnomon.Scene.load(yard_file)
    yard_file.unlink()
    assert scene.up == "z"
    assert_array_equal(
        pickle.loads(pickle.dumps(scene)).visibility(floor, LOW_SUN), cube_shadow(floor)
    )
    assert scene.render(size=(16, 9)).shape == (9, 16, 3)


def test_the_gpu_agrees(yard_mesh, floor):
    try:
        scene = gnomon.Scene(yard_mesh, device="gpu")
    except gnomon.UnsupportedError as error:
        pytest.skip(str(error))
    assert_array_equal(scene.visibility(floor, LOW_SUN), cube_shadow(floor))


def test_hits_can_be_queried_on_a_map_that_stretches_heights(dsm, tmp_path):
    dsm.assign_coords(y=dsm.y + 2e6).rio.write_crs(3857).rio.to_raster(tmp_path / "north.tif")
    with pytest.warns(gnomon.GnomonWarning, match="stretches"):
        scene = gnomon.Scene.load(tmp_path / "north.tif")
    roof = np.array((500061, 8651409, 20))
    hit = scene.trace(roof + (0, 0, 1), (0, 0, -1))
    assert_allclose(hit["position"], roof, rtol=0, atol=1e-3)
    camera = gnomon.Camera(roof + (0, 0, 90), roof, up=(0, 1, 0))
    hits = scene.view(camera, (33, 33))
    assert_allclose(hits["position"][16, 16], roof, rtol=0, atol=1e-3)


def test_further_files_are_turned_to_the_first_ones_axis(yard_mesh, yard_file):
    y_up = yard_file.with_suffix(".glb")
    yard_mesh.export(y_up)
    assert gnomon.Scene(y_up, yard_file).up == "y"
    turned = gnomon.Scene(yard_file, y_up)
    assert (turned.up, turned.bounds[1, 2]) == ("z", pytest.approx(8))
