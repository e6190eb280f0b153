"""Writers of the formats that hold hair, patches, points, voxels, smoke, rasters and towns."""

import gzip
import json
import struct
import subprocess

import numpy as np
import shapes
from meshes import lines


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


def write_nrrd(path, density, encoding="raw"):
    sizes = " ".join(map(str, density.shape))
    header = f"NRRD0004\ntype: float\ndimension: 3\nsizes: {sizes}\nendian: little\n"
    samples = gzip.compress(density.tobytes(), 1) if encoding == "gzip" else density.tobytes()
    path.write_bytes(f"{header}encoding: {encoding}\n\n".encode() + samples)


def write_gzip_nrrd(path, density):
    write_nrrd(path, density, "gzip")


def write_vdb(path, density):
    import pyopenvdb  # only this row needs it

    grid = pyopenvdb.FloatGrid()
    grid.copyFromArray(density)
    pyopenvdb.write(str(path), grid)


def write_vol(path, density):
    box = (0, 0, 0, *density.shape)
    path.write_bytes(
        struct.pack("<3sB5i6f", b"VOL", 3, 1, *density.shape, 1, *box) + density.tobytes()
    )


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


def write_geopackage(path, count):
    text = path.with_suffix(".gpkg.geojson")
    write_geojson(text, count)
    subprocess.run(["ogr2ogr", path, text], check=True)


def write_cityjson(path, count):
    box = np.array([(4, 5, 6, 7), (0, 1, 5, 4), (1, 2, 6, 5), (2, 3, 7, 6), (3, 0, 4, 7)])[:, None]
    vertices, objects = [], {}
    for outline, height in plots(count):
        faces = {"type": "MultiSurface", "lod": "1", "boundaries": (box + len(vertices)).tolist()}
        objects[str(len(objects))] = {"type": "Building", "geometry": [faces]}
        vertices += [[x, y, z] for z in (0, height) for x, y in outline.tolist()]
    city = {"type": "CityJSON", "version": "2.0", "CityObjects": objects, "vertices": vertices}
    path.write_text(json.dumps(city | {"transform": {"scale": [1] * 3, "translate": [0] * 3}}))
