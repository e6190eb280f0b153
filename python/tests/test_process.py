"""Threads, signals, forks and progress."""

import concurrent.futures
import multiprocessing
import signal
import threading

import numpy as np
import pytest
import rasterio
from conftest import DAY, run_python
from numpy.testing import assert_array_equal

import gnomon

SOFT_SUN = gnomon.Sun(toward=(-1, 0.3, 1), angle=40)


class Enough(Exception):
    pass


def run_for_ever(yard, progress):
    """It would take minutes."""
    yard.render(SOFT_SUN, "ray:samples=4096", size=(4000, 4000), bounces=8, progress=progress)


def test_other_threads_run_and_a_callback_can_cancel(yard):
    ticks, seen, stop = [0], [], threading.Event()

    def tick():
        while not stop.wait(0.001):
            ticks[0] += 1

    def progress(phase, done):
        assert phase and 0 <= done <= 1
        seen.append(ticks[0])
        if len(seen) > 1 and seen[-1] - seen[-2] > 10:
            raise Enough

    threading.Thread(target=tick).start()
    try:
        with pytest.raises(Enough):
            run_for_ever(yard, progress)
    finally:
        stop.set()
    assert yard.visibility((5, 5, 0), SOFT_SUN) == 1


@pytest.mark.parametrize("job", ["render", "visibility", "sun"])
def test_ctrl_c(yard, dsm, job):
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    points = np.random.default_rng(1).uniform((0, 0, 0), (2, 1, 0.5), (2_000_000, 3))
    city = gnomon.Raster(np.tile(dsm, (20, 20)), dsm.rio.transform(), dsm.rio.crs)
    jobs = {
        "render": lambda: run_for_ever(yard, False),
        "visibility": lambda: yard.visibility(points, gnomon.Sky(), "ray:samples=4096"),
        "sun": lambda: gnomon.sun_study(city, "2027", measure="longest"),
    }
    with pytest.raises(KeyboardInterrupt) as caught:
        timer.start()
        jobs[job]()
    signal.signal(signal.SIGINT, before)
    assert "_native." in str(caught.traceback[-1].statement)


def test_a_bar_is_drawn_only_if_asked_or_on_a_terminal(dsm, capsys):
    gnomon.sun_hours(dsm, DAY)
    assert capsys.readouterr().err == ""
    gnomon.sun_hours(dsm, DAY, progress=True)
    assert "100%" in capsys.readouterr().err


def test_loaders_fork_safely_among_busy_threads(yard, floor, dsm_file, yard_mesh, tmp_path):
    """GDAL and assimp run in forked children, while other threads hold locks of all kinds."""
    yard_mesh.export(tmp_path / "yard.stl")
    matrix, stop = np.ones((300, 300)), threading.Event()

    def keep_busy():
        while not stop.is_set():
            matrix @ matrix
            with rasterio.open(dsm_file) as file:
                file.read()

    def work(_):
        loaded = gnomon.Scene.load(tmp_path / "yard.stl").visibility(floor, SOFT_SUN)
        return loaded, yard.visibility(floor, SOFT_SUN), gnomon.sun_hours(dsm_file, DAY, step="1h")

    expected = work(0)
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        busy = pool.submit(keep_busy)
        try:
            results = list(pool.map(work, range(12)))
        finally:
            stop.set()
    busy.result()
    for result in results:
        for found, wanted in zip(result, expected, strict=True):
            assert_array_equal(found, wanted)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_inherits_scenes(yard, floor):
    expected = yard.visibility(floor, SOFT_SUN)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_array_equal(yard.visibility(floor, SOFT_SUN), expected)
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_only_numpy_is_imported():
    code = "import gnomon, sys; print({'dask', 'pandas', 'xarray', 'trimesh'} & {*sys.modules})"
    assert run_python(code).stdout == "set()\n"
