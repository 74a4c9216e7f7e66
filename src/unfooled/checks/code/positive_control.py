"""Does the candidate find an effect that was planted for it?"""

from collections.abc import Iterator

from unfooled.checks.code import Screening
from unfooled.checks.probes.controls import FAIL, WARN, Planted
from unfooled.records.base import Check, Finder

finding = Finder("positive_control", "correctness")


def _broken(planted: Planted, *, wide: bool) -> bool:
    if planted.blatant is None:
        return planted.ratio < (-WARN if wide else FAIL)
    return min(planted.ratio, planted.blatant) < FAIL and planted.blatant < WARN


def _recovery(planted: Planted, *, wide: bool) -> Check:
    if planted.ratio >= WARN:
        return finding("pass", f"It recovers {min(1, planted.ratio):.0%} of a strong planted effect.")
    if not _broken(planted, wide=wide):
        return finding(
            "warn",
            f"It recovers only {max(0, planted.ratio):.0%} of a strong effect planted along the features' "
            "leading components, so its finding no signal would say little.",
            "Expect this of a model that uses few of many features. Otherwise weaken its regularisation.",
        )
    backwards = min(planted.ratio, planted.blatant or 0) < -WARN
    return finding(
        "fail",
        f"It {'reverses' if backwards else 'does not find'} a strong planted effect, "
        "so its outputs do not belong to the rows or the class that they are scored against.",
        "Give the score of the positive class, not of the other."
        if backwards
        else "Put each prediction at its own row (`out[test] = ...`), keep `X` and `y` in the same order, "
        "and check that the model is not so regularised that it predicts a constant.",
    )


def check(seen: Screening) -> Iterator[Check]:
    planted = seen.planted
    if planted is None:
        yield finding(
            "not_applicable", "There are no predictions from features to compare with a planted effect."
        )
    elif seen.library_only and seen.tiny and planted.ratio < WARN:
        yield finding("warn", "On so few rows this stock estimator does not find a strong planted effect.")
    elif planted.unmoved and not (seen.baseline and planted.reversed_rule):
        yield finding(
            "warn" if seen.baseline else "fail",
            "The outputs are the same whatever the training labels. The analysis gives a constant, applies a "
            "fixed rule, or takes its labels from somewhere else, such as the original file or a global.",
            "Train on the labels that are passed in. A fixed rule can serve as the baseline only.",
        )
    elif planted.unmoved:
        yield finding(
            "fail",
            "This fixed rule ranks the real labels backwards, so anything would beat it.",
            "Give the score of the positive class, not of the other.",
        )
    elif planted.idle_folds and seen.candidate.sees_test_labels:
        yield finding(
            "fail",
            f"In {planted.idle_folds} of its folds every row gets one output, whatever the labels.",
            "Check that `out[test] = ...` stands inside the loop, and that the loop covers every fold.",
        )
    else:
        yield _recovery(planted, wide=seen.wide)
        if planted.miscut and not seen.candidate.refits:
            yield finding(
                "fail" if seen.baseline else "warn",
                "The metric needs classes. Its scores are not probabilities, so they are cut at 0, and that "
                "puts nearly every row in one class even when the classes are equal.",
                "Return labels or probabilities.",
            )
