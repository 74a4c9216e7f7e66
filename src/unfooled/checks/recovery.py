"""Does the estimator give back the parameters, or the model, that the data were simulated from?"""

from unfooled.records.base import Check, Finder
from unfooled.records.recovery import Recovery

finding = Finder("recovery", "correctness")


def recovered(recovery: Recovery) -> Check:
    if recovery.status == "pass":
        return finding("pass", recovery.reason, subject=recovery.name)
    if recovery.status == "inconclusive":
        summary = f"Recovery is neither shown nor refuted. {recovery.reason}"
        return finding("warn", summary, "Raise `draws`, or give each draw more data.", subject=recovery.name)
    if recovery.models:
        remedy = "Give each data set more trials, or change the design so that the models behave differently."
        return finding("fail", recovery.reason, remedy, subject=recovery.name)
    remedy = (
        "Check that the simulator and the fit mean the same by each parameter, and compare package versions."
    )
    return finding("fail", recovery.reason, remedy, subject=recovery.name)
