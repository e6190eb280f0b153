"""The geometry of the wide benchmark, each piece made to a count of items.

Everything is z-up, stands on z = 0, and but for the stadium fits in the square from -1 to 1.
A mesh is a pair: float32 vertices and int32 triangles.
"""

import numpy as np


def random():
    return np.random.default_rng(1)


def side_of(count, dimensions=2):
    return max(2, round(count ** (1 / dimensions)))


def height(x, y):
    """Hills with ridges at three scales."""
    waves = sum(np.sin(k * x + 1) * np.cos(k * y * 0.9 + k) / k for k in (4, 13, 47))
    return 0.5 * (waves + 0.36)


def lattice(side):
    return np.meshgrid(*[np.linspace(-1, 1, side, dtype="f4")] * 2)


def grid_mesh(x, y, z):
    index = np.arange(x.size, dtype="i4").reshape(x.shape)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], -1).reshape(-1, 3)
    return np.stack([x, y, z], -1).reshape(-1, 3).astype("f4"), triangles


def soup(corners):
    vertices = corners.reshape(-1, 3).astype("f4")
    return vertices, np.arange(len(vertices), dtype="i4").reshape(-1, 3)


def join(*meshes):
    starts = np.cumsum([0] + [len(vertices) for vertices, _ in meshes[:-1]])
    triangles = [mesh[1] + start for mesh, start in zip(meshes, starts, strict=True)]
    return np.concatenate([mesh[0] for mesh in meshes]), np.concatenate(triangles).astype("i4")


def floor(reach=2):
    x, y = lattice(2)
    return grid_mesh(x * reach, y * reach, x * 0)


def heights(count):
    return height(*lattice(side_of(count))).astype("f4")


def relief(count):
    """Heights in cells."""
    return heights(count) * np.float32(side_of(count) / 2)


def summits(count):
    """The points of that surface at its cells' centres. A raster's first row is in the north."""
    z = relief(count)
    x, y = np.meshgrid(*[np.arange(len(z), dtype="f4") + 0.5] * 2)
    return np.stack([x, y[::-1], z], -1)


def hills(count):
    x, y = lattice(side_of(count / 2))
    return grid_mesh(x, y, height(x, y))


def gourd(count):
    """A bumpy ball, which has long silhouettes and shadows itself."""
    u, v = lattice(side_of(count / 2) + 2)
    turn, tilt = u * np.pi, v * np.pi / 2
    radius = 0.5 + 0.05 * np.sin(12 * turn) * np.cos(tilt) * np.cos(9 * tilt)
    across = radius * np.cos(tilt)
    return grid_mesh(across * np.cos(turn), across * np.sin(turn), 0.55 + radius * np.sin(tilt))


def statue(count):
    return join(gourd(count), floor())


def skin(count):
    """A point in each of the statue's triangles."""
    vertices, triangles = statue(count)
    return vertices[triangles].mean(1)


def stadium(count):
    """Nearly all the triangles are in a thousandth of the scene's width."""
    u, v = lattice(24)
    radius = 400 + 100 * v
    stands = grid_mesh(radius * np.cos(u * np.pi), radius * np.sin(u * np.pi), 40 * (v + 1))
    return join(gourd(count), floor(500), stands)


def slivers(count):
    """Triangles as long as the scene, in all directions, which together hide about half of it."""
    ends = random().uniform((-1, -1, 0.1), (1, 1, 1), (count, 2, 3))
    third = ends[:, :1] + random().normal(0, 4 / count, (count, 1, 3))
    return join(soup(np.concatenate([ends, third], 1)), floor())


def leaves(count):
    """A ball of loose triangles, of about the same total area at any count."""
    generator = random()
    centres = generator.normal(size=(count, 1, 3))
    depth = generator.random((count, 1, 1)) ** (1 / 3)
    centres *= 0.5 * depth / np.linalg.norm(centres, axis=2, keepdims=True)
    return soup(centres + (0, 0, 0.6) + generator.normal(0, count**-0.5, (count, 3, 3)))


def foliage(count):
    return join(leaves(count), floor())


def spots(count):
    """Points on the floor, in no order."""
    return random().uniform((-1, -1, 0), (1, 1, 0), (count, 3)).astype("f4")


def cloud(count):
    points = spots(count)
    points[:, 2] = height(points[:, 0], points[:, 1])
    return points


def strands(count):
    """A tuft of `count` segments, 16 to a strand."""
    roots = spots(max(1, count // 16))[:, None] * 0.3
    along = np.linspace(0, 1, 17)[None, :, None]
    return (roots * (1 + 2 * along**2) + np.sin(2 * along) * (0, 0, 1)).astype("f4")


def smoke(count):
    x, y, z = np.meshgrid(*[np.linspace(-1, 1, side_of(count, 3), dtype="f4")] * 3)
    puffs = 0.8 - np.sqrt(x * x + y * y + z * z) + 0.3 * np.sin(7 * x) * np.sin(6 * y + 5 * z)
    return np.maximum(puffs, 0) * np.float32(10 / len(x))


def patches(count):
    """The hills, as bicubic patches."""
    side = side_of(count)
    x, y = lattice(3 * side + 1)
    net = np.stack([x, y, height(x, y)], -1)
    starts = range(0, 3 * side, 3)
    return np.array([net[i : i + 4, j : j + 4] for i in starts for j in starts])
