"""Does the candidate beat the best of all candidates on shuffled labels?"""

from collections.abc import Iterator

from unfooled.checks.candidate import Results
from unfooled.records.base import Check, Finder

finding = Finder("signal", "honest_selection")


def check(seen: Results) -> Iterator[Check]:
    shuffles = seen.candidate.shuffles
    if not seen.shuffled:
        return
    if shuffles is None:
        yield finding("not_applicable", "The labels have fewer than 20 distinct arrangements.")
        return
    p = shuffles.p_adjusted if seen.candidate.gain is not None else shuffles.p_value
    if p is None:
        yield finding(
            "fail", "The metric is undefined on some shuffles, so there is no p-value.", "Use another metric."
        )
        return
    floor = f", the least that {shuffles.count} shuffles can give" if p * (shuffles.count + 1) < 1.5 else ""
    screen = " With time this is a screen, not an exact p-value." if seen.forward else ""
    if p <= seen.decision.alpha:
        yield finding(
            "pass", f"It beats shuffled labels (adjusted p = {p:.2g} for any signal{floor}).{screen}"
        )
    else:
        yield finding(
            "fail",
            "It does no better than the best candidate does on shuffled labels (adjusted p ="
            f" {p:.2g} for any signal).{screen}",
            "Collect more units or better features. More candidates only raise the bar.",
        )
