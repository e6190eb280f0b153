"""What the wide benchmark runs. A row is a scene, a kind of work, and one command line.

In a command line, `@NAME` is that input at the size being run, and `@@NAME` the large one.
`{pixels}` is the size of pictures, and `{half}` half as wide and high, for the slowest work.
"""

from typing import NamedTuple

SIZES = ("tiny", "large", "tenfold")
LARGE = ("large",)


class Row(NamedTuple):
    scene: str
    work: str
    line: str
    sizes: tuple = SIZES  # unless others are asked for


TECHNIQUES = ["ray", "map", "volume", "scanline", "planar", "deep"]
SUN = "--light sun:toward=0.5,0.3,0.8"
VIEW = "--up z --camera eye=1.4,-2.2,1.5:target=0,0,0.3"
# glTF's axes.
Y_SUN = "--light sun:toward=0.5,0.8,-0.3"
Y_VIEW = "--camera eye=0.8,0.7,1.2:target=0,0,0"

MESHES = {
    "statue": f"@statue.ply {VIEW} {SUN}",
    "colossus": f"@colossus.ply {VIEW} {SUN}",
    "stadium": f"@stadium.ply {VIEW} {SUN}",
    "slivers": f"@slivers.ply {VIEW} {SUN}",
    "forest": f"@forest.glb {Y_VIEW} {Y_SUN}",
    "parts": f"@parts.glb {Y_VIEW} {Y_SUN}",
    "lamps": f"@lamps.json {VIEW}",
    "dusk": f"@hills.ply {VIEW} --light sun:toward=1,0.3,0.01",
    "foliage": f"@foliage.ply {VIEW} --light point:at=0,0,0.6",
}
BODIES = {
    "hair": f"@tuft.hair {VIEW} {SUN}",
    "patches": f"@patches.bpt {VIEW} {SUN}",
    "cloud": f"@cloud.ply {VIEW} {SUN}",
    "rounded": f"@rounded.xyz {VIEW} {SUN}",
    "voxels": f"@blocks.vox {SUN}",
    "relief": f"@relief.npy {SUN}",
    "smoke": f"@smoke.npy --up z {SUN}",
}
LIGHTS = {
    "soft-sun": f"{SUN}:angle=0.53",
    "wide-sun": f"{SUN}:angle=10",
    "point": "--light point:at=1,0.5,2",
    "sphere": "--light point:at=1,0.5,2:radius=0.1",
    "spot": "--light spot:at=1,0.5,2:target=0,0,0:cone=60",
    "rect": "--light rect:at=1,0.5,2:u=1,0,0:v=0,1,0",
    "disc": "--light disc:at=1,0.5,2:normal=0,0,-1:radius=0.3",
    "sky": "--light sky",
}
PICTURE = "--size {pixels} -o out.png"
HALF_PICTURE = "--size {half} -o out.png"
POINTS = "--points @@spots.npy -o out.npy"
STATUE = MESHES["statue"]
DAY = "--at 49,9 --when 2027-03-21 --tz UTC"
JOBS = {
    "defaults": f"render @statue.ply {PICTURE}",
    "occlusion": f"render @statue.ply {VIEW} --light sky:distance=0.3 {PICTURE}",
    "bounces": f"render {STATUE} --bounces 3 {PICTURE}",
    "fog": f"render {STATUE} --fog 0.2 {PICTURE}",
    "shadow-npy": f"render {STATUE} --pass shadow --size {{pixels}} -o out.npy",
    "exr": f"render {STATUE} --size {{pixels}} -o out.exr",
    "svg": f"render {STATUE} --size {{pixels}} -o out.svg",
    "compare": f"compare {STATUE} --size {{half}} -o out.html",
    "advise": f"advise {STATUE} --size {{half}} --budget 16ms",
    "bake-ao": "bake @statue.ply --up z -o out.glb",
    "bake-shadow": f"bake @statue.ply --up z {SUN}:angle=0.53 -o out.png",
    "bake-vertices": "bake @statue.ply --up z --into vertices -o out.glb",
    "sun-model": f"sun @statue.ply:scale=50 --up z {DAY} -o out.png",
    "sun-raster": "sun @relief.tif --when 2027-03-21 --tz UTC -o out.tif",
    "own-statue": f"query @statue.ply {SUN} --points @skin.csv -o out.npy",
    "own-cloud": f"query @cloud.ply {SUN} --points @samples.npy -o out.npy",
    "own-rounded": f"query @rounded.xyz {SUN} --points @rounded.xyz -o out.npy",
    "own-relief": f"query @relief.npy {SUN} --points @summits.npy -o out.npy",
    "points-npy": f"query @@statue.ply {SUN} --points @spots.npy -o out.npy",
    "points-csv": f"query @@statue.ply {SUN} --points @spots.csv -o out.csv",
}
FORMATS = """statue.ply text.ply plain.obj full.obj album.obj mesh.glb mesh.gltf draco.glb
    meshopt.glb forest.glb parts.glb bushes.json kit.json mesh.stl text.stl mesh.off mesh.fbx
    mesh.dae mesh.3ds mesh.3mf mesh.dxf mesh.amf columns.ifc tuft.hair patches.bpt cloud.ply
    rounded.xyz coarse.xyz lidar.las blocks.vox smoke.npy smoke.nrrd gzip.nrrd smoke.vol smoke.vdb
    relief.npy relief.png relief.asc relief.tif town.geojson town.gpkg city.json"""


def accepting(scene):
    """The techniques that can draw a scene, and those that can also take loose points."""
    if scene == "dusk":  # has no plane
        return [t for t in TECHNIQUES if t != "planar"], ["ray", "map", "deep"]
    if scene in MESHES:
        return TECHNIQUES, ["ray", "map", "planar", "deep"]
    return (["ray", "deep"],) * 2 if scene == "smoke" else (["ray", "map", "deep"],) * 2


def list_rows():
    yield Row("none", "start", "gnomon --version")
    arrays = "@vertices.bin @triangles.bin @spots.bin"
    yield Row(
        "statue", "command-query", f"gnomon query @statue.ply {SUN} --points @spots.npy -o out.npy"
    )
    yield Row("statue", "c-query", f"wide-client {arrays}")
    yield Row("statue", "python-query", f"client.py {arrays}")
    yield Row("statue", "python-render", "client.py @statue.ply out.png")
    for name in FORMATS.split():
        yield Row(name, "load", f"gnomon info @{name}")
    for scene, staging in (MESHES | BODIES).items():
        drawing, querying = accepting(scene)
        lines = {("render", t): f"render {staging} -t {t} {PICTURE}" for t in drawing}
        lines |= {("query", t): f"query {staging} -t {t} {POINTS}" for t in querying}
        for (work, technique), line in lines.items():
            sizes = SIZES if technique == "ray" or scene == "statue" else LARGE
            yield Row(scene, f"{work}-{technique}", f"gnomon {line}", sizes)
    for light, flag in LIGHTS.items():
        for technique in TECHNIQUES:
            if technique == "deep" and light in ("rect", "disc"):
                continue
            line = f"gnomon render @statue.ply {VIEW} {flag} -t {technique} {HALF_PICTURE}"
            yield Row("statue", f"{light}-{technique}", line, LARGE)
    for job, line in JOBS.items():
        yield Row("statue", job, f"gnomon {line}")
