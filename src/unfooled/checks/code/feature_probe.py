"""Do a test row's outputs depend on the other test rows' features?"""

from collections.abc import Iterator

from unfooled.checks.code import Screening
from unfooled.records.base import Check, Finder

finding = Finder("feature_probe", "correctness")


def check(seen: Screening) -> Iterator[Check]:
    change = seen.probes.features
    if not seen.candidate.predicts:
        yield finding("not_applicable", "A `score` function gives no predictions to watch.")
    elif change is None:
        why = seen.probes.obstacle or "Its outputs change from run to run."
        yield finding("not_applicable", f"The probe could not run. {why}")
    elif not change:
        yield finding(
            "pass", "Moving half of a fold's test rows leaves the other half's outputs as they were."
        )
    else:
        yield finding(
            "warn",
            f"Moving half of a fold's test rows moved the other half's outputs by {change:.2g}. Some step "
            "learns from the test rows' features, which rows met one at a time in use would not allow.",
            "Fit scaling, imputing, PCA and the like on `X[train]` alone, as a `Pipeline` does.",
        )
