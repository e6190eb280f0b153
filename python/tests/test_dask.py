"""Lazy results equal those of one process, bit for bit."""

import os
import signal
import time

import dask
import dask.array as da
import distributed
import numpy as np
import pandas as pd
import pytest
from conftest import DAY
from numpy.testing import assert_array_equal

import gnomon

SOFT_SUN = gnomon.Sun(toward=(-1, 0.3, 1), angle=20)


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


def refuse(*_, **__):
    raise AssertionError("something was computed")


def test_a_chunked_raster_is_lazy(client, dsm):
    turned = dsm[::-1].T
    with dask.config.set(scheduler=refuse):
        lazy = gnomon.sun_hours(turned.chunk(x=40, y=25), DAY)
    assert lazy.chunks == ((40, 40, 10), (25, 25, 10))
    assert client.compute(lazy).result().identical(gnomon.sun_hours(turned, DAY))


def chunks_read(tile):
    graph, _ = dask.optimization.cull(dict(tile.__dask_graph__()), tile.__dask_keys__())
    return sum(isinstance(key, tuple) and key[0].startswith("heights") for key in graph)


@pytest.mark.parametrize("relief", [None, 29])
def test_a_task_reads_only_its_halo(dsm, monkeypatch, relief):
    from gnomon import _cluster

    monkeypatch.setattr(_cluster, "_SMALL_CELLS", 0)
    trees = dsm.copy(data=np.where(np.indices(dsm.shape).sum(0) % 37 == 0, 9.0, 0))
    ask = {"min_elevation": 25, "measure": "hours,longest"}
    expected = gnomon.sun_study(dsm, DAY, canopy=trees, **ask)
    chunked = dsm.copy(data=da.from_array(dsm.values, (20, 15), name="heights"))
    lazy = gnomon.sun_study(chunked, DAY, canopy=trees.chunk(x=50), relief=relief, **ask)
    for found, name in zip(dask.compute(*lazy.values()), lazy, strict=True):
        assert_array_equal(found, expected[name])
    assert 1 < chunks_read(lazy["hours"].data.blocks[0, 0]) < 12


def test_halos_in_other_units_and_too_little_relief(dsm):
    far_north = dsm.assign_coords(y=dsm.y + 2e6).rio.write_crs(3857)  # which stretches heights
    for site in (far_north, dsm.assign_attrs(units="ft")):
        ask = {"min_elevation": 20, "step": "30m"}
        lazy = gnomon.sun_hours(site.chunk(x=45, y=10), DAY, relief=20, **ask)
        assert_array_equal(lazy, gnomon.sun_hours(site, DAY, **ask))
    with pytest.raises(ValueError, match="too small"):
        gnomon.sun_hours(dsm.chunk(x=45), DAY, relief=5).compute()


def test_files_points_and_periods_are_split(client, dsm, dsm_file):
    index = pd.date_range(DAY, periods=50, freq="7h", tz="Europe/Oslo")
    spots = np.random.default_rng(3).uniform((500000, 6651380), (500180, 6651500), (300, 2))
    for job, site, when, ask, split, tasks in (
        (gnomon.sun_hours, dsm_file, "2027-03", {"step": "1h"}, {"chunks": 50}, 4),
        (gnomon.sun_hours, dsm, "2027", {"step": "2h", "per": "month"}, {"time_chunks": 4}, 3),
        (gnomon.sun_hours, dsm, DAY, {"points": spots, "height": 1}, {"chunks": 128}, 3),
        (gnomon.sun_visibility, dsm, index, {}, {"time_chunks": 20, "chunks": 60}, 6),
        (gnomon.sun_visibility, dsm, index, {"points": spots}, {"time_chunks": 25}, 2),
    ):
        lazy = job(site, when, **ask, **split)
        assert (lazy.data if hasattr(lazy, "dims") else lazy).npartitions == tasks
        assert_array_equal(client.compute(lazy).result(), job(site, when, **ask))


@pytest.mark.parametrize("technique", ["ray", "map:size=256"])
@pytest.mark.parametrize("shape", [(3000, 3), (50, 60, 3), (5, 10, 60, 3)])
def test_point_sets_are_split(client, yard, floor, technique, shape):
    points = floor.reshape(shape)
    ask = {"light": SOFT_SUN, "technique": technique, "normals": np.broadcast_to((0, 0, 1), shape)}
    lazy = yard.visibility(da.from_array(points, shape[0] // 3 + 1), **ask)
    assert lazy.npartitions == 3
    assert_array_equal(client.compute(lazy).result(), yard.visibility(points, **ask))


def test_a_worker_is_killed_midway(client, dsm, yard_file, floor):
    """One chunk waits at a gate, so that the worker dies with work both done and begun."""

    gate = yard_file.with_name("gate")

    def gated(chunk, block_id):
        while block_id[0] >= 2 and not gate.exists():
            time.sleep(0.01)
        return chunk

    scene = gnomon.Scene.load(yard_file)
    points = da.from_array(floor, (1000, 3)).map_blocks(gated, meta=floor[:0])
    lazy = scene.visibility(points, SOFT_SUN)
    hours = gnomon.sun_hours(dsm.chunk(x=30, y=30), DAY)
    lazy, hours = client.persist([lazy, hours])
    done = next(distributed.as_completed(distributed.futures_of(hours), loop=client.loop))
    victim = client.who_has([done])[done.key][0]
    assert not all(future.done() for future in distributed.futures_of(lazy))
    os.kill(client.run(os.getpid)[victim], signal.SIGKILL)
    gate.touch()
    assert_array_equal(client.compute(lazy).result(), scene.visibility(floor, SOFT_SUN))
    assert_array_equal(client.compute(hours).result(), gnomon.sun_hours(dsm, DAY))
