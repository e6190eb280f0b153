"""Writes the benchmark's input files. `INPUTS` has a writer for each name: write(path, count)."""

import json
import struct
import subprocess
import zlib

import numpy as np
import shapes


def lines(pattern, rows):
    return (pattern * len(rows)) % tuple(np.ravel(rows).tolist())


def ply_header(encoding, vertices, faces):
    text = f"ply\nformat {encoding} 1.0\nelement vertex {vertices}\n"
    text += "".join(f"property float {axis}\n" for axis in "xyz")
    if faces:
        text += f"element face {faces}\nproperty list uchar int vertex_indices\n"
    return text + "end_header\n"


def write_ply(path, mesh):
    vertices, triangles = mesh
    faces = np.empty(len(triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, triangles
    header = ply_header("binary_little_endian", len(vertices), len(faces))
    path.write_bytes(header.encode() + vertices.tobytes() + faces.tobytes())


def write_cloud_ply(path, points):
    write_ply(path, (points, np.empty((0, 3))))


def write_text_ply(path, mesh):
    header = ply_header("ascii", *map(len, mesh))
    path.write_text(header + lines("%.6f %.6f %.6f\n", mesh[0]) + lines("3 %d %d %d\n", mesh[1]))


def write_obj(path, mesh):
    path.write_text(lines("v %.6f %.6f %.6f\n", mesh[0]) + lines("f %d %d %d\n", mesh[1] + 1))


def write_full_obj(path, mesh):
    """With texture coordinates and normals, as modelling programs save it."""
    vertices, triangles = mesh
    text = lines("v %.6f %.6f %.6f\n", vertices) + lines("vt %.6f %.6f\n", vertices[:, :2])
    text += lines("vn %.4f %.4f %.4f\n", vertices * 0 + (0, 0, 1))
    path.write_text(text + lines("f" + " %d/%d/%d" * 3 + "\n", np.repeat(triangles + 1, 3, 1)))


def write_stl(path, mesh):
    facets = np.zeros(len(mesh[1]), [("normal", "f4", 3), ("corners", "f4", (3, 3)), ("_", "u2")])
    facets["corners"] = mesh[0][mesh[1]]
    path.write_bytes(bytes(80) + struct.pack("<I", len(facets)) + facets.tobytes())


def write_glb(path, meshes, nodes):
    """glTF is y-up, so a root node turns the nodes."""
    views, accessors, blob = [], [], bytearray()
    for array in (array for mesh in meshes for array in mesh):
        accessor = {"componentType": 5125, "type": "SCALAR", "count": array.size}
        if array.dtype == "f4":
            accessor = {"componentType": 5126, "type": "VEC3", "count": len(array)}
            accessor |= {"min": array.min(0).tolist(), "max": array.max(0).tolist()}
        accessors.append(accessor | {"bufferView": len(views)})
        views.append({"buffer": 0, "byteOffset": len(blob), "byteLength": array.nbytes})
        blob += array.tobytes()
    root = {"rotation": [-(0.5**0.5), 0, 0, 0.5**0.5], "children": list(range(len(nodes)))}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [len(nodes)]}],
        "nodes": [*nodes, root],
        "meshes": [
            {"primitives": [{"attributes": {"POSITION": 2 * i}, "indices": 2 * i + 1}]}
            for i in range(len(meshes))
        ],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(blob)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(blob), len(text), b"JSON")
    path.write_bytes(head + text + struct.pack("<I4s", len(blob), b"BIN\0") + blob)


def write_one_glb(path, mesh):
    write_glb(path, [mesh], [{"mesh": 0}])


def write_forest(path, count):
    """One tree of 200 triangles, placed `count` times."""
    scale = [1.5 * count**-0.5] * 3
    trees = [{"mesh": 0, "translation": at, "scale": scale} for at in shapes.spots(count).tolist()]
    write_glb(path, [shapes.leaves(200), shapes.floor()], [*trees, {"mesh": 1}])


def write_parts(path, count):
    """`count` separate meshes, as in a model from a CAD program."""
    vertices, triangles = shapes.gourd(12)
    parts = [(vertices * np.float32(count**-0.5) + at, triangles) for at in shapes.spots(count)]
    write_glb(path, [*parts, shapes.floor()], [{"mesh": i} for i in range(count + 1)])


def write_scene_file(path, count):
    write_ply(path.with_name("bush.ply"), shapes.leaves(200))
    scale = 1.5 * count**-0.5
    inputs = [f"bush.ply:at={x:.5f},{y:.5f},0:scale={scale:.5f}" for x, y, _ in shapes.spots(count)]
    path.write_text(json.dumps({"gnomon": 1, "up": "z", "inputs": inputs}))


def write_lamps(path, count):
    write_ply(path.with_name("lit.ply"), shapes.statue(100_000))
    lamps = [f"point:at={2 * x:.3f},{2 * y:.3f},1.5" for x, y, _ in shapes.spots(count)]
    path.write_text(json.dumps({"gnomon": 1, "up": "z", "inputs": ["lit.ply"], "lights": lamps}))


def write_hair(path, strands):
    count, length, _ = strands.shape
    points_only, thickness = 2, 0.05 * count**-0.5
    fields = (count, count * length, points_only, length - 1, thickness, 0, 0.5, 0.4, 0.3)
    path.write_bytes(struct.pack("<4s4I5f88x", b"HAIR", *fields) + strands.tobytes())


def write_bpt(path, patches):
    path.write_text(f"{len(patches)}\n" + lines("3 3\n" + "%.6f %.6f %.6f\n" * 16, patches))


def write_las(path, points):
    """Version 1.2, point format 0: the cloud as a kilometre of lidar, in whole centimetres."""
    records = np.zeros(len(points), [("xyz", "<i4", 3), ("rest", "u1", 8)])
    records["xyz"] = np.round(points * 50_000)
    header = struct.pack("<4s20xBB68xHIIBHI20x", b"LASF", 1, 2, 227, 227, 0, 0, 20, len(points))
    bounds = np.stack([points.max(0), points.min(0)], 1).ravel() * 500
    path.write_bytes(
        header + struct.pack("<12d", *[0.01] * 3, 0, 0, 0, *bounds) + records.tobytes()
    )


def write_vox(path, density):
    def chunk(name, content, children=b""):
        return struct.pack("<4sII", name, len(content), len(children)) + content + children

    cells = np.argwhere(density > 0)
    cells = np.column_stack([cells, 1 + cells[:, 2] % 255]).astype("u1")
    size = chunk(b"SIZE", struct.pack("<3I", *density.shape))
    filled = chunk(b"XYZI", struct.pack("<I", len(cells)) + cells.tobytes())
    path.write_bytes(b"VOX " + struct.pack("<I", 150) + chunk(b"MAIN", b"", size + filled))


def write_nrrd(path, density):
    sizes = " ".join(map(str, density.shape))
    header = (
        f"NRRD0004\ntype: float\ndimension: 3\nsizes: {sizes}\nendian: little\nencoding: raw\n\n"
    )
    path.write_bytes(header.encode() + density.tobytes())


def write_vol(path, density):
    box = (0, 0, 0, *density.shape)
    path.write_bytes(
        struct.pack("<3sB5i6f", b"VOL", 3, 1, *density.shape, 1, *box) + density.tobytes()
    )


def write_png(path, heights):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rows = b"".join(b"\0" + row.tobytes() for row in (heights * 65535).astype(">u2"))
    header = b"IHDR" + struct.pack(">IIB4x", *heights.shape, 16)
    chunks = map(chunk, (header, b"IDAT" + zlib.compress(rows, 1), b"IEND"))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))


def write_asc(path, heights):
    side = len(heights)
    header = f"ncols {side}\nnrows {side}\nxllcorner 500000\nyllcorner 5400000\ncellsize 1\n"
    path.write_text(header + lines("%.2f " * side + "\n", heights))


def write_geotiff(path, heights):
    text = path.with_suffix(".tif.asc")
    write_asc(text, heights)
    options = ["-q", "-a_srs", "EPSG:32632", "-co", "TILED=YES", "-co", "COMPRESS=DEFLATE"]
    subprocess.run(["gdal_translate", *options, text, path], check=True)


def plots(count):
    """The outline and the height of each building of a town, in metres."""
    square = np.array([(0, 0), (12, 0), (12, 12), (0, 12)])
    side = shapes.side_of(count)
    return [(square + 20 * np.array(divmod(i, side)), 5 + i * 7 % 30) for i in range(count)]


def write_geojson(path, count):
    features = []
    for outline, height in plots(count):
        ring = (outline[[0, 1, 2, 3, 0]] / (73_000, 111_000) + (9, 49)).round(7).tolist()
        geometry = {"type": "Polygon", "coordinates": [ring]}
        features.append({"type": "Feature", "properties": {"height": height}, "geometry": geometry})
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def write_cityjson(path, count):
    box = np.array([(4, 5, 6, 7), (0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7)])[:, None]
    vertices, objects = [], {}
    for outline, height in plots(count):
        faces = {"type": "MultiSurface", "lod": "1", "boundaries": (box + len(vertices)).tolist()}
        objects[str(len(objects))] = {"type": "Building", "geometry": [faces]}
        vertices += [[x, y, z] for z in (0, height) for x, y in outline.tolist()]
    city = {"type": "CityJSON", "version": "2.0", "CityObjects": objects, "vertices": vertices}
    path.write_text(json.dumps(city | {"transform": {"scale": [1] * 3, "translate": [0] * 3}}))


def text_writer(pattern, header=""):
    return lambda path, rows: path.write_text(header + lines(pattern, rows))


def made(write, make):
    return lambda path, count: write(path, make(count))


# A name's writer, and its counts of items when tiny and when large.
INPUTS = {
    "statue.ply": (made(write_ply, shapes.statue), 100, 100_000),
    "colossus.ply": (made(write_ply, shapes.statue), 100, 1_000_000),
    "hills.ply": (made(write_ply, shapes.hills), 100, 100_000),
    "stadium.ply": (made(write_ply, shapes.stadium), 100, 100_000),
    "slivers.ply": (made(write_ply, shapes.slivers), 100, 1_000),
    "foliage.ply": (made(write_ply, shapes.foliage), 100, 100_000),
    "forest.glb": (write_forest, 10, 10_000),
    "parts.glb": (write_parts, 10, 10_000),
    "bushes.json": (write_scene_file, 10, 10_000),
    "lamps.json": (write_lamps, 1, 10),
    "text.ply": (made(write_text_ply, shapes.statue), 100, 100_000),
    "plain.obj": (made(write_obj, shapes.statue), 100, 100_000),
    "full.obj": (made(write_full_obj, shapes.statue), 100, 100_000),
    "mesh.stl": (made(write_stl, shapes.statue), 100, 100_000),
    "mesh.glb": (made(write_one_glb, shapes.statue), 100, 100_000),
    "tuft.hair": (made(write_hair, shapes.strands), 100, 100_000),
    "patches.bpt": (made(write_bpt, shapes.patches), 4, 1_000),
    "cloud.ply": (made(write_cloud_ply, shapes.cloud), 100, 100_000),
    "rounded.xyz": (made(text_writer("%.3f %.3f %.3f\n"), shapes.cloud), 100, 100_000),
    "lidar.las": (made(write_las, shapes.cloud), 100, 100_000),
    "blocks.vox": (made(write_vox, shapes.smoke), 100, 1_000_000),
    "smoke.npy": (made(np.save, shapes.smoke), 100, 1_000_000),
    "smoke.nrrd": (made(write_nrrd, shapes.smoke), 100, 1_000_000),
    "smoke.vol": (made(write_vol, shapes.smoke), 100, 1_000_000),
    "relief.npy": (made(np.save, shapes.relief), 100, 1_000_000),
    "relief.png": (made(write_png, shapes.heights), 100, 1_000_000),
    "relief.asc": (made(write_asc, shapes.relief), 100, 1_000_000),
    "relief.tif": (made(write_geotiff, shapes.relief), 100, 1_000_000),
    "town.geojson": (write_geojson, 4, 10_000),
    "city.json": (write_cityjson, 4, 10_000),
    "skin.csv": (made(text_writer("%.3f,%.3f,%.3f\n"), shapes.skin), 100, 100_000),
    "coarse.xyz": (made(text_writer("%.2f %.2f %.2f\n"), shapes.cloud), 100, 100_000),
    "samples.npy": (made(np.save, shapes.cloud), 100, 100_000),
    "summits.npy": (made(np.save, shapes.summits), 100, 1_000_000),
    "vertices.bin": (lambda path, count: shapes.statue(count)[0].tofile(path), 100, 100_000),
    "triangles.bin": (lambda path, count: shapes.statue(count)[1].tofile(path), 100, 100_000),
    "spots.bin": (lambda path, count: shapes.spots(count).tofile(path), 10, 100_000),
    "spots.npy": (made(np.save, shapes.spots), 10, 100_000),
    "spots.csv": (made(text_writer("%.6f,%.6f,%.6f\n", "x,y,z\n"), shapes.spots), 10, 100_000),
}
