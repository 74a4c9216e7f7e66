"""Was everything but the intervention held fixed?"""

from collections.abc import Iterator

import pandas as pd

from unfooled.checks.runs import Imported
from unfooled.errors import listing
from unfooled.records.base import Check, Finder
from unfooled.targets.spelling import spelling

finding = Finder("control_drift", "comparability")


def check(seen: Imported) -> Iterator[Check]:
    baseline = seen.runs_of(seen.plan.baseline)
    runs = pd.concat([seen.finished, baseline[~baseline.failed]]).reset_index()
    for column in seen.plan.controls:
        values = seen.table.columns[column].iloc[runs["index"]].astype(object).fillna("empty")
        values = values.map(lambda text: text if text.isalnum() else spelling(text)).reset_index(drop=True)
        mixed = [part.unique() for _, part in values.groupby([runs.level, runs.sealed]) if part.nunique() > 1]
        if mixed:
            yield finding(
                "fail",
                f"The control `{column}` differs among the runs that are compared"
                f" ({listing(mixed[0], most=4)}), so a gain could come from that.",
                f"Run the candidate and the baseline again with one `{column}`, or name it as `runs.within`.",
            )
        else:
            yield finding("pass", f"The control `{column}` is the same in every run that is compared.")
