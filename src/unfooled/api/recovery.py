"""Parameter recovery from Python."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ValidationError

from unfooled.api.progress import Counter
from unfooled.claims.recovery.draws import draw, judge_recovery
from unfooled.errors import UserError
from unfooled.plan.candidates import RecoveryRule
from unfooled.records.recovery import Recovery


def recovery_test(
    simulate: Callable,
    fit: Callable,
    ranges: Mapping[str, tuple[float, float]],
    *,
    draws: int = 100,
    settings: Mapping[str, Any] | None = None,
    tolerance: float = 0.1,
    minimum_correlation: float | None = None,
    interval_level: float = 0.95,
    seed: int = 0,
    progress: bool = True,
) -> Recovery:
    """Check that `fit` gives back the parameters that `simulate` was run with.

    `simulate(params, rng, **settings)` returns data; `fit(data)` returns `{name: estimate}` or
    `{name: (estimate, low, high)}`. True values are uniform on `ranges`. The status is "pass" when every
    slope is shown to lie within 1 +/- `tolerance` and every bias within `tolerance` SDs of the truth, "fail"
    when one is shown not to, and "inconclusive" otherwise.

    >>> simulate = lambda params, rng: rng.normal(params["mean"], 1, size=400)
    >>> recovery_test(simulate, lambda data: {"mean": data.mean()}, {"mean": (-1, 1)}).status
    'pass'
    """
    try:
        rule = RecoveryRule(
            ranges=dict(ranges),
            draws=draws,
            tolerance=tolerance,
            minimum_correlation=minimum_correlation,
            interval_level=interval_level,
            seed=seed,
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"`{next(iter(first['loc']), 'ranges')}`: {first['msg']}.") from None
    counter = Counter(draws, "draws", shown=progress)
    batches = []
    for number in range(draws):
        batches.append(draw(simulate, fit, rule, settings or {}, (number, number)))
        counter(1)
    return judge_recovery("recovery", rule, batches)
