"""Dates and times of day in their usual spellings."""

import math
import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from unfooled.errors import UserError
from unfooled.plan.table import ReadOptions

_TIME = (
    r"(?:(?:[T:]|,? +)(\d\d?[:.]\d\d(?:[:.]\d\d(?:[.,]\d+)?)?) ?([AP]M)? ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?"
)
_NAME = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_MONTHS = {name: month for month, name in enumerate(re.findall("[a-z]{3}", _NAME), 1)}
_FLAGS = re.I | re.A
YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.](\d\d?|{_NAME})[-/.](\d\d?){_TIME}", _FLAGS)
YEAR_LAST = re.compile(
    rf"(\d\d?|{_NAME})(?:[-/.]|\.? )(\d\d?|{_NAME})(?:[-/.]|[.,]? )(\d{{4}}|\d\d){_TIME}", _FLAGS
)
UNSPACED = re.compile(rf"(\d\d|\d(?=\D+\d{{4}}))({_NAME})(\d{{4}}|\d\d){_TIME}", _FLAGS)
"""As Stata and SAS write dates: `01jan2020`."""
MONTH_ONLY = re.compile(rf"(\d{{4}})[-/](\d\d)|(\d\d?|{_NAME})[-/ ](\d{{4}})", _FLAGS)
CLOCK = re.compile(r"([01]?\d|2[0-3])[:.]([0-5]\d)[:.]([0-5]\d)|([01]\d|2[0-3]):([0-5]\d)", re.A)

Moments = NDArray[np.datetime64]


class AmbiguousDate(Exception):
    """Day first and month first both fit every value. Holds the place of one where they differ."""


def is_date(text: str) -> bool:
    return bool(YEAR_FIRST.fullmatch(text) or YEAR_LAST.fullmatch(text) or UNSPACED.fullmatch(text))


def _iso(text: str, day_first: bool) -> str | None:
    if match := YEAR_FIRST.fullmatch(text):
        year, month, day, clock, half, zone = match.groups()
    elif match := YEAR_LAST.fullmatch(text) or UNSPACED.fullmatch(text):
        month, day, year, clock, half, zone = match.groups()
        if day.isalpha() or (day_first and month.isdigit()):
            month, day = day, month
        if len(year) == 2:
            year = ("19" if year >= "69" else "20") + year
    elif match := MONTH_ONLY.fullmatch(text):
        year, month, day, clock, half, zone = match[1] or match[4], match[2] or match[3], "1", "", "", ""
    else:
        return None
    hour, minute, second = [*re.split("[:.]", clock or "0:00", maxsplit=2), "00"][:3]
    hours = int(hour) % 12 + 12 * (half.upper() == "PM") if half else int(hour)
    offset = zone if zone and zone[0] in "+-" else "Z"
    month = _MONTHS.get(month[:3].lower(), month)
    return f"{year}-{month:0>2}-{day:0>2}T{hours:02}:{minute}:{second.replace(',', '.')[:9]}{offset}"


def _moments(texts: Sequence[str], day_first: bool) -> Moments:
    spellings = pd.Series([_iso(text, day_first) for text in texts], dtype=object)
    parsed = pd.to_datetime(spellings, format="ISO8601", utc=True, errors="coerce")
    return parsed.dt.tz_localize(None).to_numpy(dtype="datetime64[us]")


def parse_dates(texts: Sequence[str], day_first: bool | None) -> tuple[Moments, bool | None]:
    """The moments in UTC, NaT where unreadable, and whether the day came first if that was a guess."""
    numbered = (
        match and match[1].isdigit() and match[2].isdigit() for match in map(YEAR_LAST.fullmatch, texts)
    )
    if day_first is not None or not any(numbered):
        return _moments(texts, bool(day_first)), None
    by_day, by_month = _moments(texts, True), _moments(texts, False)
    failures = np.isnat(by_day).sum(), np.isnat(by_month).sum()
    if failures == (0, 0) and (by_day != by_month).any():
        raise AmbiguousDate(int(np.argmax(by_day != by_month)))
    return (by_day, True) if failures[0] <= failures[1] else (by_month, False)


def clock_times(texts: Sequence[str]) -> list[str] | None:
    """Times of day as `HH:MM:SS`, if that is what all the texts are."""
    times = []
    for text in texts:
        if not (match := CLOCK.fullmatch(text)):
            return None
        hour, minute, second = [*filter(None, match.groups()), "00"][:3]
        times.append(f"{hour:0>2}:{minute}:{second}")
    return times


def parse_moment(text: str, like: pd.Series, options: ReadOptions) -> pd.Timestamp | float:
    """`holdout.after` as a value that compares with the column `like`."""
    text = text.strip()
    if like.dtype.kind != "M":
        try:
            number = float(text.replace(",", ".") if options.decimal == "," else text)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise UserError(f"`holdout.after` is `{text}`, but `{like.name}` holds numbers. Give a number.")
        return number
    try:
        moment = parse_dates([text], options.day_first)[0][0]
    except AmbiguousDate:
        raise UserError(
            f"`holdout.after` is `{text}`, where the day or the month may come first. "
            "Write it year first, as in `2024-01-31`, or set `data.read.day_first`."
        ) from None
    if not is_date(text) or np.isnat(moment):
        raise UserError(
            f"`holdout.after` is `{text}`, but `{like.name}` holds dates. Give a date such as `2024-01-31`."
        )
    return pd.Timestamp(moment)
