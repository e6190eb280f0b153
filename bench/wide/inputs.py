"""The benchmark's input files. `INPUTS` has a writer for each name: write(path, count)."""

import bodies
import meshes
import numpy as np
import shapes


def text_writer(pattern, header=""):
    return lambda path, rows: path.write_text(header + meshes.lines(pattern, rows))


def made(write, make):
    return lambda path, count: write(path, make(count))


# A name's writer, and its counts of items when tiny and when large.
INPUTS = {
    "statue.ply": (made(meshes.write_ply, shapes.statue), 100, 100_000),
    "colossus.ply": (made(meshes.write_ply, shapes.statue), 100, 1_000_000),
    "hills.ply": (made(meshes.write_ply, shapes.hills), 100, 100_000),
    "stadium.ply": (made(meshes.write_ply, shapes.stadium), 100, 100_000),
    "slivers.ply": (made(meshes.write_ply, shapes.slivers), 100, 1_000),
    "foliage.ply": (made(meshes.write_ply, shapes.foliage), 100, 100_000),
    "forest.glb": (meshes.write_forest, 10, 10_000),
    "parts.glb": (meshes.write_parts, 10, 10_000),
    "bushes.json": (meshes.write_scene_file, 10, 10_000),
    "lamps.json": (meshes.write_lamps, 1, 10),
    "text.ply": (made(meshes.write_text_ply, shapes.statue), 100, 100_000),
    "plain.obj": (made(meshes.write_obj, shapes.statue), 100, 100_000),
    "full.obj": (made(meshes.write_full_obj, shapes.statue), 100, 100_000),
    "mesh.stl": (made(meshes.write_stl, shapes.statue), 100, 100_000),
    "mesh.glb": (made(meshes.write_one_glb, shapes.statue), 100, 100_000),
    "draco.glb": (made(meshes.write_draco_glb, shapes.statue), 100, 100_000),
    "meshopt.glb": (made(meshes.write_meshopt_glb, shapes.statue), 100, 100_000),
    "mesh.gltf": (made(meshes.exporter("gltf2"), shapes.statue), 100, 10_000),
    "text.stl": (made(meshes.exporter("stl"), shapes.statue), 100, 10_000),
    "mesh.fbx": (made(meshes.exporter("fbxa"), shapes.statue), 100, 10_000),
    "mesh.dae": (made(meshes.exporter("collada"), shapes.statue), 100, 10_000),
    "mesh.3ds": (made(meshes.exporter("3ds"), shapes.statue), 100, 10_000),
    "mesh.3mf": (made(meshes.write_3mf, shapes.statue), 100, 10_000),
    "mesh.off": (made(meshes.write_off, shapes.statue), 100, 10_000),
    "mesh.dxf": (made(meshes.write_dxf, shapes.statue), 100, 10_000),
    "mesh.amf": (made(meshes.write_amf, shapes.statue), 100, 1_000),
    "columns.ifc": (meshes.write_ifc, 4, 1_000),
    "album.obj": (meshes.write_album, 4, 1_000),
    "kit.json": (meshes.write_kit, 4, 1_000),
    "tuft.hair": (made(bodies.write_hair, shapes.strands), 100, 100_000),
    "patches.bpt": (made(bodies.write_bpt, shapes.patches), 4, 1_000),
    "cloud.ply": (made(meshes.write_cloud_ply, shapes.cloud), 100, 100_000),
    "rounded.xyz": (made(text_writer("%.3f %.3f %.3f\n"), shapes.cloud), 100, 100_000),
    "lidar.las": (made(bodies.write_las, shapes.cloud), 100, 100_000),
    "blocks.vox": (made(bodies.write_vox, shapes.smoke), 100, 1_000_000),
    "smoke.npy": (made(np.save, shapes.smoke), 100, 1_000_000),
    "smoke.nrrd": (made(bodies.write_nrrd, shapes.smoke), 100, 1_000_000),
    "gzip.nrrd": (made(bodies.write_gzip_nrrd, shapes.smoke), 100, 1_000_000),
    "smoke.vdb": (made(bodies.write_vdb, shapes.smoke), 100, 1_000_000),
    "smoke.vol": (made(bodies.write_vol, shapes.smoke), 100, 1_000_000),
    "relief.npy": (made(np.save, shapes.relief), 100, 1_000_000),
    "relief.png": (made(meshes.write_grey_png, shapes.heights), 100, 1_000_000),
    "relief.asc": (made(bodies.write_asc, shapes.relief), 100, 1_000_000),
    "relief.tif": (made(bodies.write_geotiff, shapes.relief), 100, 1_000_000),
    "town.geojson": (bodies.write_geojson, 4, 10_000),
    "town.gpkg": (bodies.write_geopackage, 4, 1_000),
    "city.json": (bodies.write_cityjson, 4, 10_000),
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
