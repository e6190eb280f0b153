"""Writers of the formats that hold meshes, and of scenes that are made of many."""

import ctypes
import ctypes.util
import json
import struct
import subprocess
import zipfile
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


def write_off(path, mesh):
    text = f"OFF\n{len(mesh[0])} {len(mesh[1])} 0\n" + lines("%.6f %.6f %.6f\n", mesh[0])
    path.write_text(text + lines("3 %d %d %d\n", mesh[1]))


def write_dxf(path, mesh):
    corners = "".join(f"1{i}\n%.6f\n2{i}\n%.6f\n3{i}\n%.6f\n" for i in range(4))
    faces = lines("0\n3DFACE\n8\n0\n" + corners, mesh[0][mesh[1][:, [0, 1, 2, 2]]])
    path.write_text(f"0\nSECTION\n2\nENTITIES\n{faces}0\nENDSEC\n0\nEOF\n")


def write_amf(path, mesh):
    vertex = "<vertex><coordinates><x>%.6f</x><y>%.6f</y><z>%.6f</z></coordinates></vertex>\n"
    triangle = "<triangle><v1>%d</v1><v2>%d</v2><v3>%d</v3></triangle>\n"
    path.write_text(
        f'<?xml version="1.0"?><amf><object id="0"><mesh><vertices>{lines(vertex, mesh[0])}'
        f"</vertices><volume>{lines(triangle, mesh[1])}</volume></mesh></object></amf>"
    )


def write_3mf(path, mesh):
    vertices = lines('<vertex x="%.6f" y="%.6f" z="%.6f"/>\n', mesh[0])
    triangles = lines('<triangle v1="%d" v2="%d" v3="%d"/>\n', mesh[1])
    kind = "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"
    link = f'<Relationship Target="/3D/3dmodel.model" Id="0" Type="{kind}"/>'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("_rels/.rels", f"<Relationships>{link}</Relationships>")
        package.writestr(
            "3D/3dmodel.model",
            f'<model><resources><object id="1"><mesh><vertices>{vertices}</vertices>'
            f"<triangles>{triangles}</triangles></mesh></object></resources>"
            '<build><item objectid="1"/></build></model>',
        )


def write_ifc(path, count):
    """A site with `count` square columns."""
    columns = [
        f"#{n}=IFCCARTESIANPOINT(({50 * x:.3f},{50 * y:.3f},0.));\n"
        f"#{n + 1}=IFCAXIS2PLACEMENT3D(#{n},$,$);\n#{n + 2}=IFCLOCALPLACEMENT($,#{n + 1});\n"
        f"#{n + 3}=IFCEXTRUDEDAREASOLID(#12,#2,#13,{3 + n % 7}.);\n"
        f"#{n + 4}=IFCSHAPEREPRESENTATION(#3,'Body','SweptSolid',(#{n + 3}));\n"
        f"#{n + 5}=IFCPRODUCTDEFINITIONSHAPE($,$,(#{n + 4}));\n"
        f"#{n + 6}=IFCCOLUMN('{n}',#9,$,$,$,#{n + 2},#{n + 5},$);\n"
        for n, (x, y, _) in zip(range(20, 20 + 7 * count, 7), shapes.spots(count), strict=True)
    ]
    names = ",".join(f"#{26 + 7 * i}" for i in range(count))
    path.write_text(
        "ISO-10303-21;\nHEADER;\nFILE_SCHEMA(('IFC2X3'));\nENDSEC;\nDATA;\n"
        "#1=IFCCARTESIANPOINT((0.,0.,0.));\n#2=IFCAXIS2PLACEMENT3D(#1,$,$);\n"
        "#3=IFCGEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-5,#2,$);\n"
        "#4=IFCSIUNIT(*,.LENGTHUNIT.,$,.METRE.);\n#5=IFCUNITASSIGNMENT((#4));\n"
        "#6=IFCPROJECT('p',#9,$,$,$,$,$,(#3),#5);\n"
        "#7=IFCSITE('s',#9,$,$,$,$,$,$,.ELEMENT.,$,$,$,$,$);\n"
        "#8=IFCRELAGGREGATES('a',#9,$,$,#6,(#7));\n#9=IFCOWNERHISTORY($,$,$,.ADDED.,$,$,$,0);\n"
        "#10=IFCCARTESIANPOINT((0.,0.));\n#11=IFCAXIS2PLACEMENT2D(#10,$);\n"
        "#12=IFCRECTANGLEPROFILEDEF(.AREA.,$,#11,0.3,0.3);\n#13=IFCDIRECTION((0.,0.,1.));\n"
        f"#14=IFCRELCONTAINEDINSPATIALSTRUCTURE('c',#9,$,$,({names}),#7);\n"
        f"{''.join(columns)}ENDSEC;\nEND-ISO-10303-21;\n"
    )


def library(name):
    return ctypes.CDLL(ctypes.util.find_library(name) or name)


def exporter(name):
    """A writer of the format that assimp calls `name`."""

    def write(path, mesh):
        source = path.with_name(path.name + ".ply")
        write_ply(source, mesh)
        assimp = library("assimp")
        assimp.aiImportFile.restype = ctypes.c_void_p
        scene = ctypes.c_void_p(assimp.aiImportFile(bytes(source), 0))
        assimp.aiExportScene(scene, name.encode(), bytes(path), 0)
        assimp.aiReleaseImport(scene)

    return write


def write_grey_png(path, values):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    rows = b"".join(b"\0" + row.tobytes() for row in (values * 65535).astype(">u2"))
    header = b"IHDR" + struct.pack(">IIB4x", *values.shape, 16)
    chunks = map(chunk, (header, b"IDAT" + zlib.compress(rows, 1), b"IEND"))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(chunks))


def write_album(path, count):
    """An OBJ file of `count` leaves, each with a small cut-out of its own."""
    folder = path.with_suffix("")
    folder.mkdir(exist_ok=True)
    for i in range(count):
        write_grey_png(folder / f"{i}.png", np.eye(16))
    materials = (f"newmtl {i}\nmap_d {folder.name}/{i}.png\n" for i in range(count))
    path.with_suffix(".mtl").write_text("".join(materials))
    text = f"mtllib {path.stem}.mtl\nvt 0 0\nvt 1 0\nvt 0 1\n"
    vertices, triangles = shapes.leaves(count)
    faces = lines("usemtl %d\nf %d/1 %d/2 %d/3\n", np.column_stack([range(count), triangles + 1]))
    path.write_text(text + lines("v %.6f %.6f %.6f\n", vertices) + faces)


def save_glb(path, document, blob):
    document = {"asset": {"version": "2.0"}, "buffers": [{"byteLength": len(blob)}]} | document
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    blob += bytes(-len(blob) % 4)
    head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(blob), len(text), b"JSON")
    path.write_bytes(head + text + struct.pack("<I4s", len(blob), b"BIN\0") + blob)


def save_packed_glb(path, mesh, views, blob, extensions):
    """One mesh, whose two accessors are in the views or in the primitive's extensions."""
    accessors = [
        {"componentType": 5126, "type": "VEC3", "count": len(mesh[0]), "bufferView": 0},
        {"componentType": 5125, "type": "SCALAR", "count": mesh[1].size, "bufferView": 1},
    ]
    primitive = {"attributes": {"POSITION": 0}, "indices": 1, "extensions": extensions}
    document = {"nodes": [{"mesh": 0}], "meshes": [{"primitives": [primitive]}]}
    save_glb(path, document | {"accessors": accessors, "bufferViews": views}, blob)


def write_draco_glb(path, mesh):
    source, packed = path.with_suffix(".ply"), path.with_suffix(".drc")
    write_ply(source, mesh)
    subprocess.run(["draco_encoder", "-i", source, "-o", packed], check=True, capture_output=True)
    blob = packed.read_bytes()
    draco = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}
    save_packed_glb(path, mesh, [{"buffer": 0, "byteLength": len(blob)}], blob, draco)


def write_meshopt_glb(path, mesh):
    meshopt, views, blob = library("meshoptimizer"), [], b""
    for array, encode, mode, stride in (
        (mesh[0], meshopt.meshopt_encodeVertexBuffer, "ATTRIBUTES", 12),
        (mesh[1], meshopt.meshopt_encodeIndexBuffer, "TRIANGLES", 4),
    ):
        room, count = ctypes.create_string_buffer(2 * array.nbytes + 4096), array.nbytes // stride
        capacity, *shape = map(ctypes.c_size_t, (len(room), count, stride))
        size = encode(room, capacity, array.tobytes(), *shape[: 2 if stride == 12 else 1])
        packing = {"buffer": 0, "byteOffset": len(blob), "byteLength": size}
        packing |= {"mode": mode, "count": count, "byteStride": stride}
        views.append({"extensions": {"EXT_meshopt_compression": packing}})
        blob += room[:size]
    save_packed_glb(path, mesh, views, blob, {})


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
        "scenes": [{"nodes": [len(nodes)]}],
        "nodes": [*nodes, root],
        "meshes": [
            {"primitives": [{"attributes": {"POSITION": 2 * i}, "indices": 2 * i + 1}]}
            for i in range(len(meshes))
        ],
        "accessors": accessors,
        "bufferViews": views,
    }
    save_glb(path, document, blob)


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


def write_kit(path, count):
    """A scene file of `count` files."""
    folder = path.with_suffix("")
    folder.mkdir(exist_ok=True)
    vertices, triangles = shapes.gourd(12)
    for i, at in enumerate(shapes.spots(count)):
        write_ply(folder / f"{i}.ply", (vertices * np.float32(count**-0.5) + at, triangles))
    inputs = [f"{folder.name}/{i}.ply" for i in range(count)]
    path.write_text(json.dumps({"gnomon": 1, "up": "z", "inputs": inputs}))


def write_lamps(path, count):
    write_ply(path.with_name("lit.ply"), shapes.statue(100_000))
    lamps = [f"point:at={2 * x:.3f},{2 * y:.3f},1.5" for x, y, _ in shapes.spots(count)]
    path.write_text(json.dumps({"gnomon": 1, "up": "z", "inputs": ["lit.ply"], "lights": lamps}))
