"""Times the Python package against the C call, trimesh with embreex, itself on Dask, and solweig.

A missed target is only marked, since it depends on the machine, but a wrong result is a failure.
"""

import argparse
import ctypes
import functools
import os
import pathlib
import sys
import time
import timeit

import numpy as np

import gnomon

DAY = "2027-03-21"
SCENES = {"sponza": ("sponza.glb", (0.3, 1, 0.22)), "munich": ("munich.ply", (0.6, -0.5, 0.6))}
CAMERAS = {"sponza": "eye=-10,2,0:target=5,3,0:fov=70", "munich": "eye=0,-450,250:target=0,0,0"}


def best(work, runs):
    """The least time, and the result."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def report(title, figures, is_met, is_right):
    print(
        f"{title:32} {figures}{'' if is_met else '  TARGET MISSED'}{'' if is_right else '  WRONG'}",
        flush=True,
    )
    return is_right


def sampled_scenes(data, count):
    """Each with random points on its surfaces."""
    import trimesh

    for name, (file, toward) in SCENES.items():
        path = data / "meshes" / file
        mesh = trimesh.load_mesh(path, process=False)
        points = trimesh.sample.sample_surface(mesh, count, seed=1)[0].astype(np.float32)
        yield name, path, mesh, points, gnomon.Sun(toward)


def against_c(data):
    direct = ctypes.CDLL(pathlib.Path(gnomon.__file__).parents[2] / "libpython-direct.so")
    direct.direct_create.restype, direct.direct_query.restype = ctypes.c_void_p, ctypes.c_double
    for name, path, _, points, sun in sampled_scenes(data, 1_000_000):
        scene = gnomon.Scene.load(path, threads=1)
        own = ctypes.c_void_p(direct.direct_create(os.fsencode(path), sun.spec.encode(), 1))
        expected = np.ones(len(points), np.float32)
        arguments = (own, points.ctypes, ctypes.c_size_t(len(points)), expected.ctypes)
        in_c, in_python = [], []
        for _ in range(9):
            in_c.append(direct.direct_query(*arguments))
            seconds, found = best(functools.partial(scene.visibility, points, sun), 1)
            in_python.append(seconds)
        direct.direct_destroy(own)
        ratio = min(in_python) / min(in_c)
        figures = (
            f"C {1e3 * min(in_c):.1f} ms, Python {1e3 * min(in_python):.1f} ms: {ratio - 1:+.1%}"
        )
        yield report(
            f"a million points, {name}", figures, ratio <= 1.05, np.array_equal(found, expected)
        )

        scene = gnomon.Scene.load(path)
        names = {"scene": scene, "singles": list(points[:2000, None]), "sun": sun}
        loop = "for point in singles: scene.visibility(point, sun)"
        micros = 1e6 * min(timeit.repeat(loop, globals=names, number=1, repeat=5)) / 2000
        singly = np.concatenate([scene.visibility(point, sun) for point in names["singles"]])
        is_right = np.array_equal(singly, expected[:2000])
        yield report(f"one point, {name}", f"{micros:.1f} us", micros < 20, is_right)


def against_trimesh(data):
    """Both have their trees built, and one thread. Trimesh's rays are set up off the clock."""
    from trimesh.ray.ray_pyembree import RayMeshIntersector

    for name, _, mesh, scattered, sun in sampled_scenes(data, 500_000):
        scene, peer = gnomon.Scene(mesh, threads=1), RayMeshIntersector(mesh)
        hits = scene.view(CAMERAS[name], (960, 540))["position"]
        seen = hits[np.isfinite(hits[..., 0])].astype(np.float32)
        low, high = mesh.bounds
        level = 1 if scene.up == "y" else 2
        axes = [np.linspace(low[i], high[i], 700) if i != level else [1.5] for i in range(3)]
        grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3).astype(np.float32)
        for kind, points in (("a view", seen), ("a level grid", grid), ("scattered", scattered)):
            rays = np.tile(sun.toward / np.linalg.norm(sun.toward), (len(points), 1))
            origins = points + 2e-6 * mesh.scale * rays
            theirs, blocked = best(functools.partial(peer.intersects_any, origins, rays), 3)
            ours, found = best(functools.partial(scene.visibility, points, sun), 5)
            agreement = np.mean(blocked == (found == 0))
            figures = f"{1e3 * theirs:.0f} ms, Gnomon {1e3 * ours:.1f} ms: {theirs / ours:.1f}x"
            figures += f"; {agreement:.2%} agree"
            yield report(f"trimesh, {name}, {kind}", figures, theirs >= 5 * ours, agreement > 0.99)


def on_dask(data):
    """Workers have one thread each, and are warm."""
    import distributed
    import rioxarray

    dsm = rioxarray.open_rasterio(data / "terrain" / "bilbao-bdsm.tif", masked=True).load()
    lazy = gnomon.sun_hours(dsm.chunk(x=680, y=340), "2027-03", step="5m")
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        workers = list(client.nthreads())
        for worker in workers:
            client.compute(gnomon.sun_hours(dsm[0, :9, :9].chunk(), DAY), workers=worker).result()
        one, alone = best(lambda: client.compute(lazy, workers=workers[:1]).result(), 1)
        two, shared = best(lambda: client.compute(lazy).result(), 2)
    figures = f"one {one:.2f} s, two {two:.2f} s: {one / two:.2f}x"
    yield report("Dask workers, a month", figures, one >= 1.7 * two, alone.equals(shared))


def against_solweig(data):
    """Only solweig's shadows are timed, and all of sun_hours. Both use every core."""
    import rioxarray
    from rasterio.warp import transform
    from solweig.rustalgos import shadowing

    shadowing.disable_gpu()
    for name in ("gothenburg-dsm", "bilbao-bdsm"):
        dsm = rioxarray.open_rasterio(data / "terrain" / f"{name}.tif", masked=True)[0].load()
        heights = dsm.fillna(0).values.astype(np.float32)
        x, y = float(dsm.x.mean()), float(dsm.y.mean())
        longitudes, latitudes = transform(dsm.rio.crs, "EPSG:4326", [x], [y])
        sun = gnomon.sun_position(DAY, (latitudes[0], longitudes[0]))
        xs, ys = transform("EPSG:4326", dsm.rio.crs, longitudes, [latitudes[0] + 0.01])
        north = np.degrees(np.arctan2(xs[0] - x, ys[0] - y))
        theirs, expected, cell = 0, np.zeros(heights.shape), abs(dsm.rio.resolution()[0])
        for azimuth, elevation in np.transpose([sun.azimuth + north, sun.elevation])[
            sun.elevation > 0
        ]:
            start = time.perf_counter()
            cast = shadowing.calculate_shadows_wall_ht_25(
                azimuth,
                elevation,
                cell,
                float(np.ptp(heights)),
                heights,
                min_sun_elev_deg=0.0,
                max_shadow_distance_m=0.0,
            )
            theirs += time.perf_counter() - start
            expected += np.asarray(cast.bldg_sh) * 5 / 60
        ours, found = best(functools.partial(gnomon.sun_hours, dsm, DAY), 3)
        gap = np.nanmean(np.abs(found.values - expected))
        figures = f"{theirs:.2f} s, Gnomon {ours:.3f} s: {theirs / ours:.1f}x; {gap:.2f} h apart"
        yield report(f"solweig, {name}", figures, theirs >= 5 * ours, gap < 0.5)


WORKS = {"c": against_c, "trimesh": against_trimesh, "dask": on_dask, "solweig": against_solweig}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=pathlib.Path, required=True, help="holds meshes/ and terrain/"
    )
    parser.add_argument("--work", default=",".join(WORKS), help="names with commas between")
    given, _ = parser.parse_known_args()  # `make bench` gives all benchmarks the same flags
    chosen = [work for name, work in WORKS.items() if name in given.work.split(",")]
    results = [is_right for work in chosen for is_right in work(given.data)]
    sys.exit(0 if all(results) else 1)
