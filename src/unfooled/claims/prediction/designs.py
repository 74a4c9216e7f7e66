"""What each design could detect in a table of this size, for `unfooled new` and `unfooled check`."""

import numpy as np

from unfooled.candidates.constant import constant_outputs
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.prediction.forecast import expected_size
from unfooled.records.base import Check, Finder
from unfooled.stats.detectable import holdout_power, shuffle_power, weakest
from unfooled.stats.holdout import default_fraction
from unfooled.stats.intervals import Size

reach = Finder("within_reach", "confirmation")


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
    alpha, classes = exploration.plan.decision.alpha, bool(exploration.target.counted)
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
    score = exploration.target.usual_score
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


def out_of_reach(exploration: Exploration) -> list[Check]:
    """A failure if even a perfect model could not be accepted on a holdout of this size. Needs no fit."""
    metric, problem, decision = exploration.metric, exploration.bare_problem, exploration.plan.decision
    with_holdout, registered = detectable(exploration)
    if not exploration.design.clock and (registered if exploration.plan.registered else with_holdout) is None:
        blind = registered and not exploration.plan.registered
        remedy = "Collect more units" + (", or before the first run set `holdout: none`." if blind else ".")
        return [
            reach(
                "fail",
                "There are so few units that even a perfect model would often not be accepted.",
                remedy,
            )
        ]
    if exploration.plan.registered or metric.best is None:
        return []
    held, y = expected_size(exploration), exploration.design.y[None]
    everyone = np.arange(y.shape[1])
    constant = problem.sample(y, constant_outputs(problem, y, everyone, everyone), exploration.design.stratum)
    room = metric.best - metric(constant)[0]
    # Phantom rows take about this share of a perfect model's gain off its lower limit.
    lost = 2.5 / max(1, min([held.units, *held.per_class]))
    if room * max(0.05, 1 - lost) > decision.minimum_gain:
        return []
    summary = (
        f"On this holdout even a perfect model could not show the minimum gain of {decision.minimum_gain:g}."
    )
    return [reach("fail", summary, "Collect more units, or lower `decision.minimum_gain`.")]
