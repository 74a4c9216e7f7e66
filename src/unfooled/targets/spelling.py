"""Labels as text."""

import re
from typing import Any


def as_text(value: Any) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def spelling(value: Any) -> str:
    """One form for a value as typed in a plan and as read from a table."""
    if isinstance(value, str | int) and re.fullmatch(r"-?\d{16,}", digits := str(value).strip()):
        return digits  # As a float it would equal its neighbours.
    try:
        return as_text(float(value))
    except (TypeError, ValueError):
        return str(value).strip().casefold()
