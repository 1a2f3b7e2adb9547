"""Dates as files hold them, and their months."""

import calendar
import re
from collections.abc import Collection

DATE = re.compile(r"(\d{1,4})([-/. ])(\d{1,2}|[a-z]{3})\2(\d{1,4})(?=$|[T ,]+\d\d?:)", re.ASCII | re.I)
MONTH = re.compile(r"\d{4}-(0[1-9]|1[0-2])", re.ASCII)
NAMES = {name.lower(): str(number) for number, name in enumerate(calendar.month_abbr)}
MOSTLY = 0.9


def day_in(text: str) -> str | None:
    """The date without its time, if the text is one."""
    return found[0] if (found := DATE.match(text)) else None


def months_of(values: Collection[str]) -> dict[str, str]:
    """Each date's month, as "2024-03". Empty unless nearly all are dates, and it is clear which way round."""
    dates = {value: found.groups() for value in values if (found := DATE.fullmatch(value))}
    readings = []
    for day_first in (True, False):
        months = {value: month for value, parts in dates.items() if (month := month_of(parts, day_first))}
        readings.append(months | {value: value for value in values if MONTH.fullmatch(value)})
    fewer, best = sorted(readings, key=len)
    is_clear = len(best) > len(fewer) or best == fewer
    return best if is_clear and len(best) >= MOSTLY * len(values) else {}


def month_of(parts: tuple[str, ...], day_first: bool) -> str | None:
    first, mark, second, third = parts
    if len(first) == 4:
        year, month, day = first, second, third
    elif day_first or mark == "." or second.isalpha():
        day, month, year = first, second, third
    else:
        month, day, year = first, second, third
    if len(year) == 2 and mark != ".":  # With dots, that may be a version number.
        year = f"20{year}"
    written = f"{year}-{NAMES.get(month.lower(), month):0>2}"
    return written if MONTH.fullmatch(written) and 1 <= int(day) <= 31 else None
