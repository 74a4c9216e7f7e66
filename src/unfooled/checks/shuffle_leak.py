"""Does the candidate do well on labels that were shuffled?"""

from unfooled.candidates.shuffles import Null
from unfooled.records.base import Check, Finder
from unfooled.stats.leak import LEVEL, above_zero

finding = Finder("shuffle_leak", "correctness")


def shuffle_leak(
    null: Null, *, candidates: int = 1, library_only: bool = False, pooled: bool = False, sign: int = 1
) -> Check:
    """`null` starts with the real labels. The level is shared among the audit's candidates.

    `pooled` says that labels moved between folds, so that a training set's labels hint at the rest.
    The null's scores times `sign` are the natural ones.
    """
    if not null.enough:
        return finding("not_applicable", "The labels have fewer than 20 distinct arrangements.")
    seen = f"With shuffled labels it scores {sign * null.scores[1:].mean():.3g} on average"
    if any(above_zero(series[1:], LEVEL / candidates) for series in null.leaks):
        if pooled:
            return finding(
                "fail",
                f"{seen}, better than chance. Unless the analysis sees its test labels, these small folds "
                "give them away: the class that is short in training is the one that was left out.",
                "Use stratified folds that each hold every class, such as `folds=5`.",
            )
        if library_only:
            return finding(
                "warn",
                f"{seen}, a little better than chance. A stock estimator that unfooled fits never sees a "
                "test label, so this is most likely the one false alarm in 500.",
                "Raise `shuffles.count`: a chance alarm fades.",
            )
        return finding(
            "fail",
            f"{seen}, better than an analysis can without seeing the labels that it is scored against.",
            "Move every step that uses labels inside the training fold: fitting, feature selection, "
            "oversampling, target encoding and tuning. Keep each group's rows in one fold.",
        )
    if not null.conclusive:
        return finding(
            "not_applicable",
            f"{seen}. That raises no alarm, but this metric has no tight chance level here, so a leak "
            "could hide.",
            "Return AUC or balanced accuracy, or bring the analysis as a `procedure`.",
        )
    return finding("pass", f"{seen}, as an honest analysis would.")
