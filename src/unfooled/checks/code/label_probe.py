"""Do a fold's outputs depend on that fold's own labels?"""

from collections.abc import Iterator

from unfooled.checks.code import Screening
from unfooled.checks.probes import REAL
from unfooled.records.base import Check, Finder

finding = Finder("label_probe", "correctness")
REMEDY = (
    "Look for a step that is given all of `y`: fitting, feature selection, oversampling, target encoding, "
    "class weights, tuning, a threshold or early stopping. Inside each fold, give it `y[train]` alone. Code "
    "that makes its own stratified folds trips this probe too: use the `folds` that are passed in, and "
    "start each from a new model."
)


def _moved(seen: Screening, change: float) -> Check:
    """Doubt is enough to block a baseline: placeholders for the sealed labels would handicap a leaky one."""
    moved = f"Replacing a fold's test labels moved that fold's outputs by {change:.2g}."
    if seen.probes.doubtful:
        return finding(
            "fail" if seen.baseline else "warn",
            f"{moved} Something is carried from one fold to the next: a model, which would be a leak, or "
            "only a random generator. Until that is settled, this procedure cannot be shown the holdout.",
            "Make a new model and a new generator inside each fold.",
        )
    summary = f"{moved} The predictions use the labels that they are scored against."
    return finding("fail" if change > REAL or seen.baseline else "warn", summary, REMEDY)


def check(seen: Screening) -> Iterator[Check]:
    probes = seen.probes
    if not seen.candidate.sees_test_labels:
        yield finding(
            "pass", "unfooled makes the split itself, so this analysis is never given a test label."
        )
    elif not seen.candidate.predicts:
        yield finding("not_applicable", "A `score` function gives no predictions to watch.")
    elif probes.labels:
        yield _moved(seen, probes.labels)
    elif probes.variable:
        yield finding(
            "fail",
            f"It takes test labels from the variable `{probes.variable}`, outside the function.",
            "Use only the labels that are passed in, and inside each fold only the training rows' ones.",
        )
    elif probes.labels is None or probes.rerun > REAL:
        why = "Its outputs change from run to run." if probes.rerun > REAL else probes.obstacle
        yield finding(
            "fail" if seen.baseline else "not_applicable",
            f"The probe could not clear it. {why} Until it can, this procedure cannot be shown the holdout.",
            "Seed every random step, and let the code run on any valid labels.",
        )
    else:
        yield finding("pass", "Replacing a fold's test labels leaves its outputs as they were.")
