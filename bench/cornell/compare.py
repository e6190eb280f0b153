#!/usr/bin/env python3
"""Compares `gnomon render --bounces` with Mitsuba 3's path tracer on the Cornell box.

Needs `pip install mitsuba numpy`. Both sides get the same triangles, colours and camera, and the
box is lit once by its own emissive quad and once by a `rect` light. The exit status is 1 if they
differ by more than 2% on average.
"""

import argparse
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import mitsuba as mi
import numpy as np

COLORS = {"white": (0.73, 0.73, 0.73), "red": (0.63, 0.07, 0.05), "green": (0.14, 0.45, 0.09)}
RADIANCE = (17, 12, 4)
EYE, TARGET, FOV = (278, 273, -800), (278, 273, 0), 39.3
PANEL_CENTRE, PANEL_SIDES = (278, 500, 280), (130, 105)
BLOCK = 8  # pixels a side that are averaged, so that noise is not counted as error
LIMIT = 0.02


def commas(values):
    return ",".join(map(str, values))


def read_triangles(path):
    """The corners of each material's triangles."""
    points, groups, current = [], {}, None
    for words in map(str.split, path.read_text().splitlines()):
        if words[:1] == ["v"]:
            points.append(" ".join(words[1:4]))
        elif words[:1] == ["usemtl"]:
            current = words[1]
        elif words[:1] == ["f"]:
            face = [points[i - (i > 0)] for i in map(int, words[1:])]
            for k in range(1, len(face) - 1):
                groups.setdefault(current, []).append((face[0], face[k], face[k + 1]))
    return groups


def obj_text(triangles):
    return "".join(f"v {a}\nv {b}\nv {c}\nf -3 -2 -1\n" for a, b, c in triangles)


def render_gnomon(options, folder, groups, has_panel):
    materials = [f"newmtl {name}\nKd {r} {g} {b}\n" for name, (r, g, b) in COLORS.items()]
    materials.append("newmtl black\nKd 0 0 0\n")
    materials.append("newmtl light\nKd 0 0 0\nKe {} {} {}\n".format(*RADIANCE))
    (folder / "box.mtl").write_text("".join(materials))
    parts = [f"usemtl {name}\n{obj_text(triangles)}" for name, triangles in groups.items()]
    (folder / "box.obj").write_text("mtllib box.mtl\n" + "".join(parts))
    command = [options.gnomon, "render", folder / "box.obj", "-o", folder / "box.npy", "--up", "y"]
    command += ["--size", f"{options.size}x{options.size}", "--background", "0", "--ground", "off"]
    command += ["--camera", f"eye={commas(EYE)}:target={commas(TARGET)}:fov={FOV}"]
    command += ["--bounces", str(options.bounces), "--paths", str(options.paths), "--aa", "16"]
    if has_panel:
        width, depth = PANEL_SIDES
        shape = f"at={commas(PANEL_CENTRE)}:u={width},0,0:v=0,0,{depth}"
        power = f"color={commas(RADIANCE)}:intensity={width * depth / math.pi}"
        command += ["--light", f"rect:{shape}:{power}"]
    subprocess.run(command, check=True)
    return np.load(folder / "box.npy")


def mitsuba_mesh(name, triangles, **parts):
    corners = np.array([[c.split() for c in triangle] for triangle in triangles], np.float32)
    properties = mi.Properties()
    properties["face_normals"] = True
    for key, part in parts.items():
        properties[key] = mi.load_dict(part)
    mesh = mi.Mesh(name, 3 * len(corners), len(corners), props=properties)
    arrays = mi.traverse(mesh)
    arrays["vertex_positions"] = corners.ravel()
    arrays["faces"] = np.arange(3 * len(corners), dtype=np.uint32)
    arrays.update()
    return mesh


def matt(color):
    reflectance = {"type": "rgb", "value": color}
    return {"type": "twosided", "inner": {"type": "diffuse", "reflectance": reflectance}}


def panel_sides(lifts=(-0.01, 0.01)):
    """Mitsuba's emitters shine from one side, and Gnomon's `rect` from both."""
    (x, y, z), (width, depth) = PANEL_CENTRE, PANEL_SIDES
    for lift in lifts:
        a, b, c, d = (
            f"{x + i * width / 2} {y + lift} {z + j * depth / 2}"
            for i, j in ((1, -1), (1, 1), (-1, 1), (-1, -1))
        )
        yield [(a, b, c), (a, c, d)] if lift < 0 else [(a, c, b), (a, d, c)]


def render_mitsuba(options, groups, has_panel):
    emitter = {"type": "area", "radiance": {"type": "rgb", "value": RADIANCE}}
    film = {"type": "hdrfilm", "width": options.size, "height": options.size}
    scene = {
        "type": "scene",
        # Its depth counts the ray from the camera and the ray to the light.
        "integrator": {"type": "path", "max_depth": options.bounces + 2},
        "sensor": {
            "type": "perspective",
            "fov": FOV,
            "to_world": mi.ScalarTransform4f().look_at(EYE, TARGET, (0, 1, 0)),
            "film": film | {"rfilter": {"type": "box"}},
        },
    }
    for name in COLORS:
        scene[name] = mitsuba_mesh(name, groups[name], bsdf=matt(COLORS[name]))
    for i, triangles in enumerate(panel_sides() if has_panel else [groups["light"]]):
        scene[f"light{i}"] = mitsuba_mesh("light", triangles, bsdf=matt(0), emitter=emitter)
    return np.array(mi.render(mi.load_dict(scene), spp=options.samples))[..., :3]


def compare(title, ours, theirs):
    """Leaves out the blocks that show the light itself."""
    side = len(ours) // BLOCK
    ours, theirs = (
        image[: side * BLOCK, : side * BLOCK].reshape(side, BLOCK, side, BLOCK, 3)
        for image in (ours, theirs)
    )
    is_kept = theirs.max((1, 3, 4)) < RADIANCE[0] / 8
    ours, theirs = ours.mean((1, 3))[is_kept], theirs.mean((1, 3))[is_kept]
    bias = ours.mean(0) / theirs.mean(0) - 1
    error = np.abs(ours - theirs).mean() / theirs.mean()
    means = " ".join(f"{100 * share:+.2f}%" for share in bias)
    print(f"{title}: means of R, G, B {means}; mean absolute error {100 * error:.2f}%")
    return error <= LIMIT


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("box", type=Path, help="cornell_box.obj")
    parser.add_argument("--gnomon", default="build/release/gnomon")
    parser.add_argument("--size", type=int, default=128)
    parser.add_argument("--bounces", type=int, default=5)
    parser.add_argument("--paths", type=int, default=512, help="Gnomon's, a pixel")
    parser.add_argument("--samples", type=int, default=512, help="Mitsuba's, a pixel")
    options = parser.parse_args()
    mi.set_variant("scalar_rgb")
    groups = read_triangles(options.box)
    walls = {name: groups[name] for name in COLORS}
    walls["black"] = next(panel_sides([0]))  # a `rect` casts no shadow by itself
    passed = True
    with tempfile.TemporaryDirectory() as folder:
        for title, parts, has_panel in (("emissive quad", groups, False), ("rect", walls, True)):
            ours = render_gnomon(options, Path(folder), parts, has_panel)
            passed &= compare(title, ours, render_mitsuba(options, parts, has_panel))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
