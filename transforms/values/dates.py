"""The names of months, and a date's normal form."""

from datetime import date

MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
MONTHS = {
    name: number
    for number, name in enumerate(
        ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"), 1
    )
}
"""By their first three letters."""
_LEAP_YEAR = 2000


def iso_date(year: int | None, month: int, day: int | None) -> str | None:
    """ISO 8601 without the parts that are not given, or None if the calendar has no such day."""
    try:
        date(_LEAP_YEAR if year is None else year, month, 1 if day is None else day)
    except ValueError:
        return None
    return ("-" if year is None else f"{year:04}") + f"-{month:02}" + (f"-{day:02}" if day else "")
