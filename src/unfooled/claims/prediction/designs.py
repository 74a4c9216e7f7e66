"""What each design could detect in a table of this size, for `unfooled new` and `unfooled check`."""

import numpy as np

from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.prediction.forecast import expected_size
from unfooled.stats.detectable import holdout_power, shuffle_power, weakest
from unfooled.stats.holdout import default_fraction
from unfooled.stats.intervals import Size


def _share(size: Size, share: float) -> Size:
    return Size(max(1, round(size.units * share)), np.round(size.per_class * share))


def _sides(exploration: Exploration) -> tuple[Size, Size, Size]:
    """The explored units, the sealed ones and all, under the plan's holdout or else the default one."""
    explored = exploration.design.size
    if exploration.plan.registered:
        share = default_fraction(explored.balanced_units)
        return _share(explored, 1 - share), _share(explored, share), explored
    held = expected_size(exploration)
    return explored, held, Size(explored.units + held.units, explored.per_class + held.per_class)


def detectable(exploration: Exploration) -> tuple[float | None, float | None]:
    """The weakest AUC or R² that a holdout, and that the registered test, would accept with 80% power."""
    alpha, classes = exploration.plan.decision.alpha, bool(exploration.target.names)
    explored, held, everyone = _sides(exploration)
    return (
        weakest(lambda s: shuffle_power(s, explored, alpha) * holdout_power(s, held, alpha), classes=classes),
        weakest(lambda s: shuffle_power(s, everyone, alpha), classes=classes),
    )


def what_designs_detect(exploration: Exploration, *, unexplored: bool) -> list[str]:
    """Lines to print. `unexplored` says that no run has seen a real label, so that both designs are open."""
    plan = exploration.plan
    if exploration.design.clock:
        return ["With time, power depends on how long the errors persist. The first run reports it."]
    score = "an AUC" if exploration.target.names else "an R²"
    holdout, registered = (
        "no model, since there are too few units"
        if each is None
        else f"a model with {score} of {each:.2f} or more"
        for each in detectable(exploration)
    )
    lines = ["Against chance, four times in five:", f"  a holdout would accept {holdout};"]
    if not (plan.registered or (unexplored and not plan.holdout.declared)):
        return [lines[0], lines[1].replace(";", ".")]
    lines.append(f"  the registered test, `holdout: none`, would accept {registered}.")
    if not plan.registered:
        lines.append(
            "  That test shows only that there is signal, and can only be chosen before the first run."
        )
    return lines
