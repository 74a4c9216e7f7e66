"""Whether the holdout is worth opening: power, and the units that would be needed."""

from unfooled.plan.decision import Decision
from unfooled.records.audit import Power
from unfooled.records.base import Check, Finder, Status
from unfooled.records.evidence import Forecast
from unfooled.stats.holdout import FEWEST_UNITS
from unfooled.stats.intervals import critical_t
from unfooled.stats.power import accept_chance, ppv, units_needed

finding = Finder("power", "practical_significance")
memory = Finder("time_memory", "confirmation")


def _needed(gain: float, forecast: Forecast, decision: Decision, alpha: float) -> int | None:
    units = units_needed(
        gain - decision.minimum_gain, forecast.planned_error or 0, max(1, forecast.units), alpha
    )
    return units and max(FEWEST_UNITS, units)


def power_of(forecast: Forecast, decision: Decision, alpha: float) -> Power:
    error, critical = forecast.planned_error, critical_t(alpha, forecast.df)
    chance = design = None
    if error:
        excess = forecast.shrunk_gain - decision.minimum_gain
        chance = accept_chance(excess, error, critical, forecast.exploration_error or 0)
        if decision.expected_gain is not None:
            design = accept_chance(decision.expected_gain - decision.minimum_gain, error, critical)
    power = chance if design is None else design
    return Power(
        forecast=chance,
        design=design,
        units=forecast.units,
        units_needed=_needed(
            forecast.shrunk_gain if decision.expected_gain is None else decision.expected_gain,
            forecast,
            decision,
            alpha,
        ),
        standard_error=error,
        alpha=alpha,
        prior_odds=decision.odds,
        ppv=None if power is None or decision.odds is None else ppv(power, alpha, decision.odds),
    )


def reach(forecast: Forecast) -> str:
    """How large the gain might be, which an abstaining audit can still say."""
    if forecast.upper is None:
        return "No upper limit can be put on the gain."
    return f"The gain is unlikely to exceed {forecast.upper:.3g} (approximate)."


def power_checks(power: Power, decision: Decision, blocks: int | None) -> list[Check]:
    """Power is advice, unless the plan sets a `minimum_power`."""
    more = "Collect more units. The seal is intact, so nothing is lost by waiting."
    if power.forecast is None:
        status: Status = "fail" if decision.minimum_power else "warn"
        checks = [finding(status, "The gain has no standard error, so the holdout may not decide.", more)]
    else:
        coarse = min(95, max(5, round(power.forecast * 20) * 5))
        about = "over" if power.forecast > 0.95 else "under" if power.forecast < 0.05 else "about"
        summary = f"The chance of an accept is {about} {coarse}%"
        if power.forecast < decision.minimum_power:
            checks = [finding("fail", f"{summary}; the plan asks for {decision.minimum_power:.0%}.", more)]
        elif power.forecast < 0.5:
            checks = [finding("warn", f"{summary}, so the one look will probably not decide.", more)]
        else:
            checks = [finding("pass", f"{summary}.")]
    if blocks is not None:
        summary = f"Given how long the errors persist, the holdout's window holds {blocks} independent blocks"
        checks.append(
            memory("pass", f"{summary}.")
            if blocks >= FEWEST_UNITS
            else memory("fail", f"{summary}, of {FEWEST_UNITS} needed.", more)
        )
    return checks
