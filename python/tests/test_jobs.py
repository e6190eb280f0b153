"""Render, compare, advise and bake, held to what the command gives."""

import base64
import io
import json
import pickle
import re

import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gnomon

SUN = "sun:toward=-1,0.3,1:angle=4"


def shown(result):
    return np.asarray(PIL.Image.open(io.BytesIO(result._repr_png_())))


@pytest.mark.parametrize("name", ["shaded", "shadow", "depth", "normal", "catcher"])
def test_pictures_equal_the_commands(command, yard_file, tmp_path, name):
    command("render", yard_file, "--size", "48x32", "--pass", name, "-o", tmp_path / "a.png")
    scene = gnomon.Scene.load(yard_file)
    scene.render("point:at=3,3,3", size=(8, 8), ground=True)  # which must leave nothing behind
    scene.render(SUN, size=(8, 8))
    image = scene.render(size=(48, 32), pass_=name)
    assert_array_equal(shown(image), PIL.Image.open(tmp_path / "a.png"))
    assert_array_equal(shown(pickle.loads(pickle.dumps(image))), shown(image))


def test_fog_chooses_the_commands_sun(command, yard_file, tmp_path):
    command("render", yard_file, "--size", "48x32", "--fog", 0.05, "-o", tmp_path / "a.png")
    image = gnomon.Scene.load(yard_file).render(size=(48.0, 32.0), fog=0.05)
    assert_array_equal(shown(image), PIL.Image.open(tmp_path / "a.png"))


def test_a_printed_camera_can_be_pasted_back_on_a_stretched_map(command, dsm, tmp_path):
    dsm.assign_coords(y=dsm.y + 2e6).rio.write_crs(3857).rio.to_raster(tmp_path / "north.tif")
    words = ("render", tmp_path / "north.tif", "--size", "24x16", "--pass", "depth", "-o")
    notes = command(*words, tmp_path / "a.npy", stream="stderr")
    command(*words, tmp_path / "b.npy", *re.search(r"--camera \S+", notes)[0].split())
    assert_allclose(np.load(tmp_path / "b.npy"), np.load(tmp_path / "a.npy"), rtol=1e-6)


def test_images_are_plain_arrays_too(yard, tmp_path):
    image = yard.render(SUN, "map", size=(48, 32), pass_="shadow")
    assert type(image.mean()) is np.float32
    assert shown(image[:10] * 7).shape == (10, 48)
    assert image[0]._repr_png_() is None
    image.save(tmp_path / "v.npy")
    assert_array_equal(np.load(tmp_path / "v.npy"), image)
    with pytest.raises(OSError, match="nowhere"):
        image.save(tmp_path / "nowhere" / "v.png")
    assert shown(yard).shape[:2] == (360, 640)


def test_compare(command, yard_file, tmp_path):
    specs = ["ray", "map:size=64", "volume"]
    flags = [word for spec in specs for word in ("-t", spec)]
    expected = command(
        "compare", yard_file, "--light", SUN, "--size", "64x48", "--runs", 1, "--json", *flags
    )
    comparison = gnomon.Scene.load(yard_file).compare(SUN, specs, size=(64, 48), runs=1)
    assert [(each.spec, each.mean_error) for each in comparison] == [
        (each["spec"], pytest.approx(each["mean_error"]))
        for each in json.loads(expected)["techniques"]
    ]
    comparison.save(tmp_path / "report.html")
    assert "map:size=64" in (tmp_path / "report.html").read_text()
    assert shown(comparison).std() > 0


def test_advise(command, yard):
    advice = gnomon.advise(need=["soft", "large-world"], platform="mobile")
    expected = json.loads(
        command("advise", "--need", "soft,large-world", "--platform", "mobile", "--json")
    )
    assert (advice.spec, advice.reasons) == (expected["spec"], expected["reasons"])
    assert advice.needs == expected["needs"]
    measured = yard.advise("sun:toward=-1,0.3,1", max_error=0, size=(48, 32))
    assert (measured.basis, measured.choice.mean_error) == ("timed", 0)
    assert "exact" in measured.technique.capabilities


def test_bake(command, yard, yard_file, tmp_path):
    command("bake", yard_file, "--light", SUN, "--size", 64, "-o", tmp_path / "mask.npy")
    bake = gnomon.Scene.load(yard_file).bake(SUN, size=64)
    assert_array_equal(bake.values, np.load(tmp_path / "mask.npy"))
    assert bake.parts[0].uvs.shape == (len(bake.parts[0].sources), 2)
    assert shown(bake).shape[:2] == (64, 64)
    bake.save(tmp_path / "painted.glb", slot="color")
    occlusion = yard.bake(into="vertices")
    assert (occlusion.pass_, occlusion.values.shape) == ("ao", (12,))
    occlusion.save(tmp_path / "baked.glb")
    assert gnomon.Scene.load(tmp_path / "baked.glb").triangle_count == 14
    again = gnomon.Scene.load(tmp_path / "baked.glb").bake(into="vertices")
    with pytest.raises(ValueError, match="is the input"):
        again.save(tmp_path / "baked.glb")


def test_animation_and_its_shutter(tmp_path):
    """A plate 1 wide slides along x at 4 a second."""
    corners = [(0, 1, -1), (1, 1, -1), (1, 1, 1), (0, 1, -1), (1, 1, 1), (0, 1, 1)]
    data = np.concatenate([np.ravel(corners), (0, 1), (0, 0, 0, 4, 0, 0)]).astype("<f4").tobytes()
    accessors = [(0, 6, "VEC3"), (72, 2, "SCALAR"), (80, 2, "VEC3")]
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "buffers": [{"byteLength": 104, "uri": "data:;base64," + base64.b64encode(data).decode()}],
        "bufferViews": [{"buffer": 0, "byteLength": 104}],
        "accessors": [
            {"bufferView": 0, "byteOffset": at, "count": count, "type": kind, "componentType": 5126}
            for at, count, kind in accessors
        ],
        "animations": [
            {
                "name": "slide",
                "samplers": [{"input": 1, "output": 2}],
                "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}],
            }
        ],
    }
    (tmp_path / "plate.gltf").write_text(json.dumps(document))
    scene, noon, point = gnomon.Scene.load(tmp_path / "plate.gltf"), "sun:toward=0,1,0", (2.5, 0, 0)
    assert (scene.clips, scene.visibility(point, noon)) == ({"slide": (0, 1)}, 1)
    scene.pose(0.5)
    assert (
        pickle.loads(pickle.dumps(scene)).visibility(point, noon)
        == scene.visibility(point, noon)
        == 0
    )
    scene.pose(0.5, shutter=1)
    assert scene.visibility(point, noon) == pytest.approx(0.75, abs=0.02)
