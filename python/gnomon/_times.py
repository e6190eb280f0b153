"""Python's dates and times, as the library's periods. Pandas is recognised, and never imported."""

import datetime as dt
import itertools
import re
import zoneinfo
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np

from . import _native
from ._arrays import Array
from ._errors import ArgumentError
from ._runtime import Record

When: TypeAlias = str | dt.date | np.datetime64 | Iterable[Any]
Zone: TypeAlias = str | dt.tzinfo
Duration: TypeAlias = str | dt.timedelta | np.timedelta64

_DAY = dt.timedelta(days=1)


@dataclass(frozen=True)
class Periods:
    """The times of a study. It has one period and no axis of time, unless it has `labels`.

    Then it has a period for each label; or one period that lists `instants`, with V at each.
    """

    options: tuple[Record, ...]
    labels: Any = None
    instants: Array | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return () if self.labels is None else (len(self.labels),)

    def split(self, length: int | None) -> list[Self]:
        """Along the axis of time."""
        if length is None or not self.shape:
            return [self]
        pieces = [slice(first, first + length) for first in range(0, len(self.labels), length)]
        if self.instants is None:
            return [
                replace(self, options=self.options[at], labels=self.labels[at]) for at in pieces
            ]
        return [
            replace(
                self,
                options=(self.options[0] | listed(np.unique(self.instants[at])),),
                labels=self.labels[at],
                instants=self.instants[at],
            )
            for at in pieces
        ]


def listed(instants: Array) -> Record:
    return {"times": np.ascontiguousarray(instants), "time_count": len(instants)}


def duration(given: Duration | None) -> str | None:
    if isinstance(given, np.timedelta64):
        given = given.astype("timedelta64[us]").item()
    if isinstance(given, dt.timedelta):
        return f"{given.total_seconds():f}s"
    if given is None or isinstance(given, str):
        return given
    raise TypeError(f'a duration is a timedelta or a text such as "10m", not {given!r}')


def zone_name(zone: Zone | None, at: dt.datetime | None = None) -> str | None:
    """Its name in the tz database, or else its offset."""
    if zone is None or isinstance(zone, str):
        return zone
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    offset = zone.utcoffset(at)
    if name or offset is None:
        return name
    return dt.time(tzinfo=dt.timezone(offset)).isoformat()[8:14]


def _zone_of(when: Any) -> str | None:
    return zone_name(when.tzinfo, when) if isinstance(when, dt.datetime) else None


def _is_pandas_period(when: object) -> bool:
    return hasattr(when, "start_time") and hasattr(when, "ordinal")


def _spell(when: Any) -> str:
    if isinstance(when, str):
        return when
    if when != when:
        raise ArgumentError("a time is missing (NaT)")
    if isinstance(when, np.datetime64):
        is_date = np.datetime_data(when.dtype)[0] in "YMD"
        return str(when if is_date else when.astype("datetime64[s]"))
    if isinstance(when, dt.date):
        return when.isoformat()
    if _is_pandas_period(when):
        if when.end_time - when.start_time < _DAY / 2:
            return f"{_spell(when.start_time)}..{_spell((when + 1).start_time)}"
        return f"{when.start_time.date()}..{when.end_time.date()}"
    raise TypeError(f'a time is a text such as "2027-03-21", a date or a datetime, not {when!r}')


def _is_range(when: object) -> bool:
    return isinstance(when, tuple) and len(when) == 2


def _one(when: Any, zone: str | None) -> Record:
    ends = when if _is_range(when) else (when,)
    return {"when": "..".join(map(_spell, ends)), "zone": zone or _zone_of(ends[0])}


def _items(when: Any) -> list[Any] | None:
    """None for a single time or range."""
    if isinstance(when, str) or _is_range(when) or not isinstance(when, Iterable):
        return None
    if hasattr(when, "to_index"):  # a DataArray
        when = when.to_index()
    if isinstance(when, np.ndarray) and when.dtype.kind == "M":
        is_dates = np.datetime_data(when.dtype)[0] in "YMD"
        when = when if is_dates else when.astype("datetime64[us]").tolist()
    items = list(when)
    if not items:
        raise ArgumentError("the list of times is empty")
    if any(item is None or item != item for item in items):
        raise ArgumentError("a time is missing (NaT)")
    return items


def _are_days(times: Sequence[dt.datetime]) -> bool:
    return all(time.time() == dt.time() for time in times) and all(
        later.date() - time.date() == _DAY for time, later in itertools.pairwise(times)
    )


def _tzinfo(zone: str | None) -> dt.tzinfo:
    if zone is None:
        raise ArgumentError('the times have no zone; add one, as in tz="Europe/Stockholm"')
    try:
        if re.fullmatch(r"[+-][\d:]+", zone):
            return dt.timezone(dt.time.fromisoformat("00:00" + zone).utcoffset() or dt.timedelta())
        return zoneinfo.ZoneInfo(zone)
    except (KeyError, OSError, ValueError):
        raise ArgumentError(
            f"{zone!r} is no zone or offset that a list of times can have"
        ) from None


def _seconds(time: dt.datetime, zone: str | None) -> float:
    if time.utcoffset() is not None:
        return time.timestamp()
    local = dt.datetime.combine(time.date(), time.time(), _tzinfo(zone))
    if local.timestamp() != local.replace(fold=1).timestamp():
        raise ArgumentError(f"the clocks change in {zone} at {time}; give times with their offsets")
    return local.timestamp()


def read(when: When, tz: Zone | None, wants_each: bool, shared: Record) -> Periods:
    """With `wants_each`, a list of times keeps them apart; otherwise they are a period's steps."""
    zone, items = zone_name(tz), _items(when)
    if items is None:
        return Periods((shared | _one(when, zone),))
    if not all(isinstance(item, dt.datetime) for item in items):
        return Periods(tuple(shared | _one(item, zone) for item in items), [*map(_label, items)])
    zone = zone or _zone_of(items[0])
    if not wants_each and _are_days(items):
        return Periods((shared | _one((items[0].date(), items[-1].date()), zone),))
    instants = np.array([_seconds(item, zone) for item in items])
    if not wants_each:
        return Periods((shared | listed(np.sort(instants)) | {"zone": zone},))
    options = shared | listed(np.unique(instants)) | {"zone": zone, "step": "1s"}
    return Periods((options,), when if hasattr(when, "tz") else items, instants)


def _label(when: Any) -> Any:
    """A date or a month is labelled by its start, and all else as it is written."""
    text = str(when) if _is_pandas_period(when) else _one(when, None)["when"]
    return np.datetime64(text, "s") if re.fullmatch(r"\d{4}(-\d\d){0,2}", text) else text


def per(periods: Periods, unit: str, days: Sequence[str]) -> Periods:
    """Cuts a period into its days or months. Each of `days` starts with its date."""
    options = periods.options[0]
    if periods.shape or not options.get("when") or ":" in options["when"]:
        raise ArgumentError(
            "per= needs one period of whole days, such as a year or a range of dates"
        )
    length = (10, 7)[_native.choose("per", unit, ("day", "month"))]
    groups = {key: [*group] for key, group in itertools.groupby(days, lambda day: day[:length])}
    return Periods(
        tuple(
            options | {"when": f"{group[0][:10]}..{group[-1][:10]}"} for group in groups.values()
        ),
        [*map(_label, groups)],
    )
