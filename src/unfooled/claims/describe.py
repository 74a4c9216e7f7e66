"""Describing a number or a name in words. Whatever a user wrote stays text."""

import re
from collections.abc import Callable, Sequence

from unfooled.records.paper import Measured

ABSENT = "\N{EN DASH}"
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def number(value: float | None, digits: int = 3) -> str:
    """
    >>> number(0.011649), number(-12345.6), number(-0.0)
    ('0.0116', '-12,346', '0')
    """
    if value is None:
        return ABSENT
    return f"{value:,.0f}" if 10**digits - 0.5 <= abs(value) < 1e9 else f"{value + 0.0:.{digits}g}"


def score(value: float | None) -> str:
    """Three digits, trailing zeros included, so that a column lines up. Never rounds to a perfect 1.

    >>> score(0.7), score(0.99962), score(1), score(123.4), score(0.00012345)
    ('0.700', '0.9996', '1.00', '123', '0.000123')
    """
    if not value or abs(value) >= 99.95:
        return number(value)
    digits = 3
    while digits < 9 and value < 1 and float(f"{value:.{digits}g}") == 1:
        digits += 1
    return f"{value:#.{digits}g}"


def estimate(found: Measured, digits: Callable[[float | None], str] = score) -> str:
    """
    >>> estimate(Measured(name="AUC", value=0.7, lower=0.6512, upper=0.74))
    '0.700 (0.651 to 0.740)'
    """
    if found.value is None or found.lower is None:
        return digits(found.value)
    return f"{digits(found.value)} ({digits(found.lower)} to {digits(found.upper)})"


def capital(text: str) -> str:
    """The rest stays as it is, unlike with `str.capitalize`."""
    return text[:1].upper() + text[1:]


def percent(share: float | None) -> str:
    """Never rounds to all or none.

    >>> percent(0.8), percent(0.025), percent(0.998), percent(1)
    ('80%', '2.5%', 'over 99%', '100%')
    """
    if share is None:
        return ABSENT
    if 0.99 < share < 1 or 0 < share < 0.001:
        return "over 99%" if share > 0.5 else "under 0.1%"
    return f"{100 * share:.2g}%" if share < 0.1 else f"{share:.0%}"


def level(alpha: float) -> str:
    return f"{100 * (1 - alpha):g}%"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    if count != 1:
        noun = plural or f"{noun}s"
    return f"{count:,} {noun}"


def series(items: Sequence[str], most: int = 6) -> str:
    """
    >>> series("abc"), series("abcd", most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def clipped(text: str, most: int) -> str:
    """At most so many characters, without those that XML forbids or that reorder their neighbours.

    The cut is in the middle: names often differ at their ends, and a traceback ends with its cause.
    """
    if len(text) > most:
        text = f"{text[: most // 2]}…{text[len(text) - (most - 1) // 2 :]}"
    return _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text)


def one_line(name: object, most: int) -> str:
    return clipped(" ".join(str(name).split()), most)


def code(name: object) -> str:
    """A Markdown code span that no name can break out of.

    >>> code("a`b")
    '`` a`b ``'
    """
    text = one_line(name, 200) or " "
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if len(fence) > 1 else f"`{text}`"


def names(items: Sequence[object], most: int = 6) -> str:
    return series([code(item) for item in items], most)
