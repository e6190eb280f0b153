"""Tiny files of every kind, to take the place of those that the manual's commands name."""

import shutil
import struct
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SQUARE = ROOT / "examples" / "sun"

# A floor with a plate above it.
CORNERS = [(x * r, y, z * r) for r, y in [(4, 0), (1, 1)] for x in (-1, 1) for z in (-1, 1)]
FACES = [(0, 1, 3), (0, 3, 2), (4, 5, 7), (4, 7, 6)]
GRID = [(x, y) for y in range(4) for x in range(4)]


def rows(prefix, table, separator=" "):
    return "".join(prefix + separator.join(map(str, row)) + "\n" for row in table)


def obj():
    return rows("v ", CORNERS) + rows("f ", [[i + 1 for i in face] for face in FACES])


def ply():
    return (
        f"ply\nformat ascii 1.0\nelement vertex {len(CORNERS)}\n"
        + rows("property float ", "xyz")
        + f"element face {len(FACES)}\nproperty list uchar int vertex_indices\nend_header\n"
        + rows("", CORNERS)
        + rows("3 ", FACES)
    )


def stl():
    facets = [struct.pack("<12x9f2x", *(x for i in face for x in CORNERS[i])) for face in FACES]
    return struct.pack("<80xI", len(FACES)) + b"".join(facets)


def csv():
    return "x,y,z\n" + rows("", CORNERS, ",")


def bpt():
    return "1\n3 3\n" + rows("", [(x, y, x * (3 - x)) for x, y in GRID])


def nrrd():
    return "NRRD0004\ntype: float\ndimension: 3\nsizes: 2 2 2\nencoding: ascii\n\n" + "1 " * 8


def hair():
    header = struct.pack("<4s4I5f88x", b"HAIR", 1, 2, 2, 1, 0.1, 0, 1, 1, 1)
    return header + struct.pack("<6f", 0, 0, 0, 0, 1, 0)


def vox():
    chunks = struct.pack("<4s5I", b"SIZE", 12, 0, 1, 1, 1)
    chunks += struct.pack("<4s3I4B", b"XYZI", 8, 0, 1, 0, 0, 0, 1)
    return struct.pack("<4sI4s2I", b"VOX ", 150, b"MAIN", 0, len(chunks)) + chunks


def las():
    header = struct.pack("<4s20x2B68xH2IBHI20x", b"LASF", 1, 2, 227, 227, 0, 0, 20, len(GRID))
    header += struct.pack("<12d", 1, 1, 1, 0, 0, 0, 3, 0, 3, 0, 1, 0)
    return header + b"".join(struct.pack("<3i8x", x, y, x // 3) for x, y in GRID)


WRITERS = {f".{write.__name__}": write for write in (obj, ply, stl, csv, bpt, nrrd, hair, vox, las)}


def run(*words):
    subprocess.run(words, check=True, capture_output=True)


def make(path, gnomon):
    """Writes a stand-in at `path`, and says whether there is one of its kind."""
    if (SQUARE / path.name).exists():
        shutil.copy(SQUARE / path.name, path)
    elif path.suffix in WRITERS:
        content = WRITERS[path.suffix]()
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    elif path.suffix == ".glb":
        source = path.with_name("stand-in.obj")
        make(source, gnomon)
        lit = ["--light", "sun:toward=1,2,1"] if "baked" in path.name else ["--into", "vertices"]
        run(gnomon, "bake", source, "--up", "y", "--size", "32", *lit, "-o", path)
    elif path.suffix == ".tif":
        run("gdal_rasterize", "-a", "height", "-tr", "8", "8", SQUARE / "square.geojson", path)
    elif path.suffix == ".gpkg":
        query = "SELECT height AS roof FROM square"
        run("ogr2ogr", "-sql", query, path, SQUARE / "square.geojson")
    else:
        return False
    return True
