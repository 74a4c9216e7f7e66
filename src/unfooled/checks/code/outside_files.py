"""Does the code fetch data for itself, past the split?"""

from collections.abc import Iterator

from unfooled.checks.code import Screening
from unfooled.errors import listing
from unfooled.plan.values import flow_list
from unfooled.records.base import Check, Finder

finding = Finder("outside_files", "correctness")

_SAVED = (
    "Features, settings or a model that were saved from a run on the whole table would have seen the holdout."
)


def _declare(files: list[str]) -> str:
    return (
        "Use only the rows that are passed in. If a file owes nothing to this table's labels, add "
        f"`code: {flow_list(files)}` to the candidate."
    )


def check(seen: Screening) -> Iterator[Check]:
    if seen.reads is None:
        return
    verb = "reads" if seen.reads.watched else "names"
    if seen.reads.tables:
        yield finding(
            "fail",
            f"Its code {verb} {listing(seen.reads.tables)}, where the sealed rows and their labels are. "
            "Whatever it chooses or fits from there has seen the holdout.",
            "Use only the rows that are passed in. In Python, move the lines that load the table under "
            '`if __name__ == "__main__":`, and add `frame: true` if you need the columns\' names.',
        )
    elif seen.reads.others:
        summary = f"Its code {verb} {listing(seen.reads.others)}, which the plan does not list. {_SAVED}"
        yield finding("fail", summary, _declare(seen.reads.others))
    elif seen.reads.unseen:
        summary = (
            f"Its code needs a file that the plan does not list. {_SAVED} Without it: {seen.reads.unseen}"
        )
        yield finding("fail", summary, _declare(["FILE"]))
    else:
        yield finding("pass", f"Its code {verb} no data of its own.")
