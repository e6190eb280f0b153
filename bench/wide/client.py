"""A whole program on the Python package.

usage: client.py VERTICES TRIANGLES POINTS    does what client.c does
       client.py SCENE PICTURE                does what `gnomon render` does
"""

import sys

import numpy as np

import gnomon


def read_triples(path, dtype):
    return np.fromfile(path, dtype).reshape(-1, 3)


def query(vertices, triangles, points):
    mesh = gnomon.Mesh(read_triples(vertices, "f4"), read_triples(triangles, "u4"))
    points = read_triples(points, "f4")
    gnomon.Scene(mesh, up="z").visibility(points, gnomon.Sun(toward=(0.5, 0.3, 0.8)))


def render(scene, picture):
    gnomon.Scene.load(scene).render().save(picture)


if __name__ == "__main__":
    (query if len(sys.argv) == 4 else render)(*sys.argv[1:])
