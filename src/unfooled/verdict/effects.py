"""From the one look's effects to an outcome for each, and for the family."""

from typing import Literal

from unfooled.records.effects import Effect, EffectResult, EffectsTest

Outcome = Literal["accept", "reject", "abstain"]
NAMED = 3


def _outcome(
    direction: int, lower: float | None, upper: float | None, p: float | None, minimum: float, alpha: float
) -> Outcome:
    if lower is None or upper is None or p is None:
        return "abstain"
    signs = [direction] if direction else [-1, 1]
    if p <= alpha and any(min(sign * lower, sign * upper) > minimum for sign in signs):
        return "accept"
    return "reject" if all(max(sign * lower, sign * upper) < minimum for sign in signs) else "abstain"


def judged_effects(test: EffectsTest, minimum: float, alpha: float) -> dict[str, EffectResult]:
    """An effect is accepted if it beats the shuffles and its interval clears the minimum, on its own side."""
    columns = (test.names, test.directions, test.estimates, test.lower, test.upper, test.p_values)
    return {
        name: EffectResult(
            estimate=estimate,
            lower=lower,
            upper=upper,
            p_adjusted=p,
            outcome=_outcome(direction, lower, upper, p, minimum, alpha),
        )
        for name, direction, estimate, lower, upper, p in zip(*columns, strict=True)
    }


def _strength(outcome: str, p: float | None, estimate: float | None) -> tuple[bool, float, float]:
    return outcome != "accept", 2.0 if p is None else p, -abs(estimate or 0)


def on_the_effects(test: EffectsTest, minimum: float, alpha: float) -> tuple[Outcome, list[str]]:
    found = judged_effects(test, minimum, alpha)
    ranked = sorted(found.items(), key=lambda at: _strength(at[1].outcome, at[1].p_adjusted, at[1].estimate))
    accepted = sum(each.outcome == "accept" for each in found.values())
    seen = [
        f"`{name}` is {each.estimate:.3g} ({each.lower:.3g} to {each.upper:.3g}, adjusted p ="
        f" {each.p_adjusted:.2g})."
        for name, each in ranked[: min(NAMED, accepted or 1)]
        if each.lower is not None and each.p_adjusted is not None
    ]
    tested = f"Of {len(found):,} tested,"
    if accepted:
        beat = f"beat{'s' if accepted == 1 else ''}"
        return "accept", [
            f"{tested} {accepted:,} {beat} the shuffles with an interval beyond {minimum:g}.",
            *seen,
        ]
    if all(each.outcome == "reject" for each in found.values()):
        return "reject", [f"{tested} every interval falls short of the minimum of {minimum:g}.", *seen]
    missed = f"{tested} none both beats the shuffles and has an interval beyond {minimum:g}."
    return "abstain", [missed, *(f"The strongest: {each}" for each in seen)]


def with_results(explored: list[Effect], found: dict[str, EffectResult], *, blind: bool) -> list[Effect]:
    """Those that were tested come first, the accepted before the others."""
    effects = []
    for effect in explored:
        if result := found.get(effect.name):
            own = {"estimate": result.estimate, "p_adjusted": result.p_adjusted} if blind else {}
            effect = effect.model_copy(update={"outcome": result.outcome, "confirmation": result, **own})
        effects.append(effect)
    if not blind:
        return sorted(effects, key=lambda each: (each.outcome != "accept", each.confirmation is None))
    return sorted(effects, key=lambda each: _strength(each.outcome, each.p_adjusted, each.estimate))
