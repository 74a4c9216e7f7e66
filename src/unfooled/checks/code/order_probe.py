"""Does a row's output depend on where the row stands?"""

from collections.abc import Iterator

from unfooled.checks.code import Screening
from unfooled.checks.probes import REAL
from unfooled.records.base import Check, Finder

finding = Finder("order_probe", "correctness")
ONE_SIDED_Z = 3.09
"""At 0.1%."""


def check(seen: Screening) -> Iterator[Check]:
    order = seen.probes.order
    if order is None:
        return
    if order.change <= REAL:
        yield finding("pass", "When a fold's test rows are reversed, their outputs go with them.")
        return
    telling = order.help > ONE_SIDED_Z
    yield finding(
        "fail" if telling else "warn",
        f"Reversing a fold's test rows moved their outputs by {order.change:.2g}, so a row's position counts"
        + (", and in this table the position gives the label away." if telling else "."),
        "Keep the row number out of the features, as with `reset_index(drop=True)`, and keep predictions in "
        "the order of the rows. Noise that is drawn row by row has this effect too, and is harmless.",
    )
