"""Dates and times as people and LMSs write them. One that could be read two ways is refused."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in range(3, len(name) + 1)
}
_IDLE_WORDS = re.compile(r"st|nd|rd|th|of|the|(mon|tue|wed|thu|fri|sat|sun)[a-z]*")
_CLOCK = re.compile(
    r"(?:(?<=\d)T|\s|^)(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,]\d+)?)?|(?=\s*[ap]\.?m\b))\s*(?:([ap])\.?m\b\.?)?",
    re.IGNORECASE,
)
_NAMED_ZONE = re.compile(r"[\s\[(]*((?<![A-Za-z])[A-Za-z][\w+/-]*)[\])]?\s*$")
_ADVICE = "write it like 2026-03-04 23:59"


def parse_time(text: str) -> datetime:
    """A date alone means the end of that day. The result has a zone only if the text names one."""
    named = _NAMED_ZONE.search(text)
    place = _named_zone(named[1]) if named else None
    rest = text[: named.start()] if named and place else text
    clock = _CLOCK.search(rest)
    date, offset = (rest[: clock.start()], rest[clock.end() :]) if clock else (rest, "")
    hour, minute, second = (int(part or 0) for part in clock.groups()[:3]) if clock else (23, 59, 59)
    if clock and clock[4]:
        if hour > 12 and clock[4].lower() == "a":
            raise ValueError(f'"{text}" is not a real date and time; {_ADVICE}')
        hour = hour % 12 + 12 * (clock[4].lower() == "p")
    year, month, day = _date(re.sub(r"\s+at$", "", date.strip(" ,")), text)
    stated = _zone(offset.strip(" ,[]()"))
    try:
        if not 1990 <= year <= 2200:
            raise ValueError
        moment = datetime(year, month, day, hour, minute, second, tzinfo=stated or place)
    except ValueError:
        raise ValueError(f'"{text}" is not a real date and time; {_ADVICE}') from None
    return moment.astimezone(place) if stated and place else moment


def _date(text: str, whole: str) -> tuple[int, int, int]:
    if found := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", text):
        return int(found[1]), int(found[2]), int(found[3])
    if found := re.fullmatch(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})", text):
        first, second, year = int(found[1]), int(found[3]), int(found[4])
        if found[2] == "." or first > 12 or first == second:
            return year, second, first
        if second > 12:
            return year, first, second
        raise ValueError(f'"{whole}" could be day/month or month/day; {_ADVICE}')
    if zone := re.search(r"[A-Za-z]+/\S+", text):
        raise ValueError(f'"{zone[0]}" is not a time zone; write one like +01:00 or Europe/London')
    # Any other word may change the meaning, as "noon" would; and "mardi" is not March.
    words = [word for word in re.findall(r"[^\W\d_]+", text.lower()) if not _IDLE_WORDS.fullmatch(word)]
    numbers = sorted(re.findall(r"\d+", text), key=len)
    if len(words) == 1 and words[0] in _MONTHS and len(numbers) == 2 and len(numbers[1]) == 4:
        return int(numbers[1]), _MONTHS[words[0]], int(numbers[0])
    raise ValueError(f'"{whole}" is not a date; {_ADVICE}')


def _zone(text: str) -> tzinfo | None:
    if text.upper() in ("", "Z", "UTC", "GMT"):
        return timezone.utc if text else None
    if (found := re.fullmatch(r"(?:UTC|GMT)?([-+])(\d\d?):?([0-5]\d)?", text)) and int(found[2]) < 24:
        return timezone(int(f"{found[1]}1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0)))
    raise ValueError(f'"{text}" is not a time zone; write one like +01:00 or Europe/London')


def _named_zone(text: str) -> tzinfo | None:
    if text.upper() in ("AM", "PM", "M", "Z"):  # The list of zones is slow to make.
        return None
    name = _zone_names().get(text.lower())
    return ZoneInfo(name) if name else None


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}
