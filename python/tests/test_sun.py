"""Sun studies of files, DataArrays and scenes, and the forms that times may take."""

import datetime as dt
import io
import zoneinfo

import numpy as np
import pandas as pd
import PIL.Image
import pytest
import rioxarray
import xarray
from conftest import DAY
from numpy.testing import assert_allclose, assert_array_equal

import gnomon

OSLO = zoneinfo.ZoneInfo("Europe/Oslo")


def test_the_suns_position():
    """The example in NREL's report on its solar position algorithm."""
    when = dt.datetime(2003, 10, 17, 12, 30, 30, tzinfo=dt.timezone(dt.timedelta(hours=-7)))
    ask = {"at": (39.742476, -105.1786, 1830.14), "pressure": 820, "temperature": 11}
    sun = gnomon.sun_position(when, **ask)
    assert_allclose((sun.azimuth, 90 - sun.elevation), (194.3402, 50.1116), atol=1e-3)
    assert sun.light().toward[1] < 0 < sun.light("y").toward[2]
    index = pd.DatetimeIndex([when + dt.timedelta(days=400), when, when]).tz_convert("Asia/Tokyo")
    assert_array_equal(gnomon.sun_position(index, **ask).azimuth[1:], [sun.azimuth] * 2)
    assert gnomon.sun_position(when + dt.timedelta(seconds=0.5), **ask).azimuth > sun.azimuth


def test_a_geopackage_may_hold_the_raster(dsm, dsm_file, tmp_path):
    dsm.rio.to_raster(tmp_path / "dsm.gpkg", driver="GPKG")
    assert_array_equal(gnomon.Scene(tmp_path / "dsm.gpkg").bounds, gnomon.Scene(dsm_file).bounds)
    hours = gnomon.sun_hours(tmp_path / "dsm.gpkg", DAY)
    assert_array_equal(hours, gnomon.sun_hours(dsm_file, DAY))


def test_files_and_arrays_equal_the_command(command, dsm, dsm_file, tmp_path):
    command("sun", dsm_file, "--when", DAY, "-o", tmp_path / "hours.tif")
    expected = rioxarray.open_rasterio(tmp_path / "hours.tif", masked=True)[0]
    assert expected.isnull().sum() == 30
    from_file = gnomon.sun_hours(dsm_file, DAY)
    assert_array_equal(from_file, expected)
    for hours in (from_file.to_xarray(), gnomon.sun_hours(dsm, DAY)):
        assert_array_equal(hours, expected)
        assert (hours.rio.crs, hours.rio.transform()) == (dsm.rio.crs, dsm.rio.transform())
    raster = gnomon.Raster(np.ma.masked_invalid(dsm.values), dsm.rio.transform(), dsm.rio.crs)
    assert_array_equal(gnomon.sun_hours(raster, dt.date(2027, 3, 21)), expected)
    assert_array_equal(gnomon.sun_hours(rioxarray.open_rasterio(dsm_file), DAY), expected)


def test_every_form_of_data_array(dsm):
    expected = gnomon.sun_hours(dsm, DAY)
    bare = xarray.DataArray(dsm.values, {"y": dsm.y.values, "x": dsm.x.values})
    parameters = {key: value for key, value in dsm.spatial_ref.attrs.items() if "wkt" not in key}
    del parameters["spatial_ref"]
    cf = bare.assign_coords(utm=((), 0, parameters)).assign_attrs(grid_mapping="utm")
    for form in (
        dsm[::-1],
        dsm[::-1, ::-1].T,
        dsm.astype(">f8").expand_dims(band=[1]),
        dsm.fillna(-9999).rio.write_nodata(-9999),
        (dsm * 4).assign_attrs(scale_factor=0.25),
        bare.assign_attrs(crs="EPSG:32633"),
        cf,
    ):
        hours = gnomon.sun_hours(form, DAY)
        assert hours.dims == form.squeeze().dims
        assert_array_equal(hours.y, form.y)
        assert_array_equal(hours.transpose("y", "x").sel(x=dsm.x, y=dsm.y), expected)
    part = gnomon.sun_hours(dsm, DAY, area=(500040, 6651400, 500100, 6651460))
    assert_array_equal(part, expected.sel(x=part.x, y=part.y))
    assert part.shape == (30, 30)


def test_a_tower_at_noon():
    """20 m high at 60 N, so about 34.5 m of shadow at the equinox."""
    heights = np.zeros((60, 9))
    heights[50:, 2:7] = 20
    step = 1 / 111_400
    coords = {"lat": 60 - step * np.arange(60), "lon": 10 + 2 * step * np.arange(9)}
    lit = gnomon.sun_visibility(xarray.DataArray(heights, coords), "2027-03-20T12:00", tz="solar")
    assert (lit[:, 4] == 0).sum() in (34, 35)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (
            lambda a: gnomon.sun_hours(a.drop_vars("spatial_ref"), DAY),
            ValueError,
            "where on the Earth",
        ),
        (lambda a: gnomon.sun_hours(a.values, DAY), ValueError, "Raster"),
        (lambda a: gnomon.sun_hours(a.expand_dims(band=2), DAY), ValueError, "select one"),
        (lambda a: gnomon.sun_hours(a[[0, 1, 5]], DAY), ValueError, "evenly"),
        (lambda a: gnomon.sun_hours(a, "2027-02-30"), ValueError, "2027-02-30"),
        (lambda a: gnomon.sun_hours(a, DAY, hieght=2), TypeError, "'height'"),
        (lambda a: gnomon.sun_hours(a, DAY, Height=2), TypeError, "'height'"),
        (lambda a: gnomon.sun_hours(a, DAY, points=np.zeros((3, 4))), ValueError, "shape"),
        (lambda a: gnomon.sun_visibility(a, dt.datetime(2027, 3, 21, 12)), ValueError, "zone"),
        (
            lambda a: gnomon.sun_visibility(a, pd.date_range(DAY, periods=3, freq="h")),
            ValueError,
            "zone",
        ),
        (lambda a: gnomon.sun_visibility(a, pd.DatetimeIndex([None], tz="UTC")), ValueError, "NaT"),
        (
            lambda a: gnomon.sun_visibility(a, [dt.datetime(2027, 3, 28, 2, 30)], tz=OSLO),
            ValueError,
            "clocks",
        ),
    ],
)
def test_bad_input_is_named(dsm, call, error, words):
    with pytest.raises(error, match=words):
        call(dsm)


def test_an_index_gives_each_instant(dsm):
    index = pd.date_range("2027-03-28 01:00", periods=40, freq="30min", tz=OSLO)
    lit = gnomon.sun_visibility(dsm, index[::-1])
    assert lit.dims == ("time", "y", "x")
    for time in (index[0], index[15], index[24].to_pydatetime()):
        assert_array_equal(lit.sel(time=time), gnomon.sun_visibility(dsm, time))
    assert_allclose(gnomon.sun_hours(dsm, index), lit.sum("time", skipna=False) / 2, atol=1e-5)
    naive = gnomon.sun_visibility(dsm, index.tz_localize(None).values, tz="Europe/Oslo")
    assert_array_equal(naive, lit[::-1])


def test_ranges_and_lists_of_days(dsm):
    ask = {"step": dt.timedelta(hours=1)}
    total = gnomon.sun_hours(dsm, "2027-03-31..2027-04-02", **ask)
    assert_array_equal(gnomon.sun_hours(dsm, (dt.date(2027, 3, 31), "2027-04-02"), **ask), total)
    assert_array_equal(gnomon.sun_hours(dsm, pd.date_range("2027-03-31", periods=3), **ask), total)
    months = gnomon.sun_hours(dsm, "2027-03-31..2027-04-02", per="month", **ask)
    assert list(months.time.dt.month) == [3, 4]
    listed = gnomon.sun_hours(dsm, [pd.Period("2027-03-31"), "2027-04-01..2027-04-02"], **ask)
    assert_array_equal(months, listed)


def test_points_proposals_and_outputs(dsm, dsm_file, yard_file, tmp_path):
    cells = gnomon.sun_hours(dsm, DAY, height=1.5)
    spots = np.array([(500061, 6651421), (500011, 6651391)])
    study = gnomon.sun_study(
        dsm,
        DAY,
        points=spots,
        height=1.5,
        proposed=f"{yard_file}:at=500008,6651380,0:scale=6:up=z",
        require="6h",
        output=tmp_path / "spots.csv",
    )
    expected = [cells.sel(x=x, y=y) for x, y in spots]
    assert_allclose(study["hours_before"], expected, atol=0.1)
    assert study["hours_loss"][1] > 2
    sunny = sum((end - start for start, end in study.intervals(1, after=True)), dt.timedelta())
    assert sunny / dt.timedelta(hours=1) == pytest.approx(study["hours_after"][1])
    assert study.statistics["hours_before"]["max"] == study["hours_before"].max()
    assert len((tmp_path / "spots.csv").read_text().splitlines()) == 3
    with pytest.raises(ValueError, match="is an input"):
        gnomon.sun_hours(dsm_file, DAY, output=dsm_file)


def test_a_canopy_array_equals_its_file(dsm, dsm_file, tmp_path):
    trees = dsm.copy(data=np.zeros(dsm.shape, np.float32))
    trees[20:25, 10:15] = 8
    trees.rio.to_raster(tmp_path / "trees.tif")
    expected = gnomon.sun_hours(dsm_file, DAY, canopy=f"{tmp_path}/trees.tif:transmittance=0.5")
    assert_array_equal(
        gnomon.sun_hours(dsm, DAY, canopy=gnomon.Raster(trees, transmittance=0.5)), expected
    )
    assert np.nansum(expected) < np.nansum(gnomon.sun_hours(dsm, DAY))


def test_scenes_are_sites(yard, yard_file):
    ask = {"at": (48, 11), "points": [(0.5, 1.2, 0), (0.5, 0.5, 1)], "normals": (0, 0, 1)}
    hours = gnomon.sun_hours(yard, DAY, **ask)
    assert hours[0] < 6 and hours[1] == pytest.approx(12.2, abs=0.15)
    assert_array_equal(gnomon.sun_hours(yard_file, DAY, up="z", **ask), hours)
    assert_array_equal(gnomon.sun_hours(gnomon.Scene.load(yard_file, up="z"), DAY, **ask), hours)
    voxel = gnomon.Voxels(np.ones((1, 1, 1)))
    assert_array_equal(gnomon.sun_hours(voxel, DAY, up="z", **ask), hours)


@pytest.mark.parametrize("in_notebook", [False, True])
def test_results_show_as_the_commands_map(command, dsm_file, tmp_path, monkeypatch, in_notebook):
    monkeypatch.setattr(gnomon._runtime, "is_in_notebook", lambda: in_notebook)
    command("sun", dsm_file, "--when", DAY, "-o", tmp_path / "map.png")
    shown = PIL.Image.open(io.BytesIO(gnomon.sun_hours(dsm_file, DAY)._repr_png_()))
    assert_array_equal(shown, PIL.Image.open(tmp_path / "map.png"))
