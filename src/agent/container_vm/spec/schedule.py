"""When a scheduled service runs: five cron fields, read on the clocks of a time zone."""

from __future__ import annotations

import functools
import math
import re
from datetime import date, timedelta
from typing import NamedTuple, Tuple

from .fields import Fields, invalid

DAY = 86400
# 29 February falls on a given weekday at least once in forty years.
LONGEST_GAP_DAYS = 41 * 366
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
# Of each field: its lowest and highest value, and the names of its values from the lowest on.
FIELDS = [(0, 59, ()), (0, 23, ()), (1, 31, ()), (1, 12, MONTHS), (0, 7, WEEKDAYS)]
ITEM = re.compile(r"(?:\*|(\w+)(?:-(\w+))?)(?:/([0-9]+))?")

# The times from and until which its clocks keep each offset from UTC, in order, and that offset.
Zone = Tuple[Tuple[float, float, int], ...]
UTC: Zone = ((-math.inf, math.inf, 0),)


class Schedule(NamedTuple):
    text: str
    zone_name: str
    # For each run. Infinite if there is none.
    timeout_seconds: float
    minutes: frozenset[int]
    hours: frozenset[int]
    days: frozenset[int]
    months: frozenset[int]
    # Sunday is 0.
    weekdays: frozenset[int]
    # As in cron: a day has to match only one of its two fields, unless one of them begins with "*".
    takes_either_day: bool

    @property
    def key(self) -> str:
        return f"{self.text} {self.zone_name}"


def read(fields: Fields) -> Schedule | None:
    if "schedule" not in fields.raw:
        return None
    text, zone_name = fields.text("schedule"), fields.text("timeZone", "UTC", r"[\w+-]+(/[\w+-]+)*")
    timeout, words = fields.number("timeoutSeconds", math.inf, 0.001), text.lower().split()
    try:
        minutes, hours, days, months, weekdays = (_values(word, *FIELDS[at]) for at, word in enumerate(words))
    except (ValueError, IndexError):
        raise invalid(f"{fields.path}.schedule", "must be five cron fields") from None
    weekdays, takes_either_day = frozenset(day % 7 for day in weekdays), "*" not in (words[2][0], words[4][0])
    schedule = Schedule(text, zone_name, timeout, minutes, hours, days, months, weekdays, takes_either_day)
    if next_run(schedule, UTC, 0) == math.inf:
        raise invalid(f"{fields.path}.schedule", "must name a day that exists")
    return schedule


def _values(word: str, lowest: int, highest: int, names: tuple[str, ...]) -> frozenset[int]:
    def number(text: str) -> int:
        return lowest + names.index(text) if text in names else int(text)

    values: set[int] = set()
    for item in map(ITEM.fullmatch, word.split(",")):
        if not item:
            raise ValueError
        first, last = (number(item[1]), number(item[2] or item[1])) if item[1] else (lowest, highest)
        last = 7 if first and item[2] == "sun" else last
        if not lowest <= first <= last <= highest:
            raise ValueError
        values.update(range(first, last + 1, int(item[3] or 1)))
    return frozenset(values)


@functools.lru_cache(256)
def next_run(schedule: Schedule, zone: Zone, after: float) -> float:
    """A time that the clocks skip comes as they change, and one that they repeat comes only the first time.

    But a schedule for every hour keeps its pace through both.
    """
    latest_shown = -math.inf
    for start, end, offset in zone:
        if len(schedule.hours) == 24:
            latest_shown = start - 1 + offset
        if start <= after:
            latest_shown = max(latest_shown, min(after, end - 1) + offset)
        due = _next_on_the_clock(schedule, latest_shown) - offset
        if due < end:
            return max(due, start)
    return math.inf


def _next_on_the_clock(schedule: Schedule, after: float) -> float:
    times = sorted(3600 * hour + 60 * minute for hour in schedule.hours for minute in schedule.minutes)
    today = int(after // DAY)
    days = (day for day in range(today, today + LONGEST_GAP_DAYS) if _is_its_day(schedule, day))
    return next((day * DAY + time for day in days for time in times if day * DAY + time > after), math.inf)


def _is_its_day(schedule: Schedule, number: int) -> bool:
    day = date(1970, 1, 1) + timedelta(number)
    matches = day.day in schedule.days, day.isoweekday() % 7 in schedule.weekdays
    return day.month in schedule.months and (any(matches) if schedule.takes_either_day else all(matches))
