"""Which effects go to confirmation."""

import numpy as np

from unfooled.claims.effects.evidence import Screened
from unfooled.plan.effects import Effects
from unfooled.records.base import Check, Finder, finite
from unfooled.records.effects import Effect
from unfooled.stats.effects import adjusted_p_values
from unfooled.stats.outputs import Floats

signal = Finder("signal", "honest_selection")
size = Finder("gain", "practical_significance")
WORTH_CARRYING = 0.5
"""An adjusted p-value. Beyond it, chance alone usually gives something stronger."""


def explored_effects(screened: Screened, maxima: Floats, plan: Effects) -> list[Effect]:
    """The strongest first. One is always carried, in case the holdout is opened anyway."""
    estimates = np.array(screened.estimates, dtype=float)
    strengths = np.where(np.isfinite(estimates), np.abs(np.array(screened.statistics, dtype=float)), np.nan)
    p_values = adjusted_p_values(strengths, maxima)
    order = np.argsort(-strengths.round(6), kind="stable")
    worthy = (p_values <= WORTH_CARRYING) & (np.abs(estimates) > plan.minimum)
    carried = set(order[worthy[order]][: plan.carry]) or set(order[:1])
    effects = []
    for at in order:
        effect = Effect(name=screened.names[at], outcome="untested")
        if np.isfinite(strengths[at]):
            found = {
                "estimate": finite(estimates[at]),
                "p_adjusted": finite(p_values[at]),
                "outcome": "discarded",
            }
            if at in carried:
                found |= {"outcome": "nominate", "direction": -1 if estimates[at] < 0 else 1}
            effect = effect.model_copy(update=found)
        effects.append(effect)
    return sorted(effects, key=lambda effect: effect.outcome != "nominate")


def worth_a_look(best: Effect, tried: int, minimum: float, alpha: float) -> Check:
    """`best` is the strongest of those that are carried."""
    assert best.estimate is not None and best.p_adjusted is not None
    seen = f"`{best.name}` is {best.estimate:.3g} (p = {best.p_adjusted:.2g}, adjusted over {tried:,})"
    if best.p_adjusted > alpha:
        above = f" above {minimum:g}" if minimum else ""
        summary = f"No effect{above} stands out from the best of shuffled labels: {seen}."
        return signal("fail", summary, "Collect more units. More effects only raise the bar.")
    if abs(best.estimate) <= minimum:
        summary = f"No effect that stands out exceeds the minimum of {minimum:g}: {seen}."
        return size("fail", summary, "Report that nothing reached the minimum in exploration.")
    return signal("pass", f"In exploration {seen}.")
