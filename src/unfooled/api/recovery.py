"""Parameter recovery and model recovery from Python."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ValidationError

from unfooled.api.progress import Counter
from unfooled.claims.recovery.draws import draw, judge_recovery
from unfooled.claims.recovery.models import Model, draw_models, judge_models
from unfooled.errors import UserError
from unfooled.plan.recovery import RecoveryRule
from unfooled.records.evidence import Drawn
from unfooled.records.recovery import Recovery


def _rule(**values: Any) -> RecoveryRule:
    try:
        return RecoveryRule(**values)
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"`{'.'.join(map(str, first['loc']))}`: {first['msg']}.") from None


def _one_by_one(work: Callable[[tuple[int, int]], Drawn], draws: int, progress: bool) -> list[Drawn]:
    counter, batches = Counter(draws, "draws", shown=progress), []
    for number in range(draws):
        batches.append(work((number, number)))
        counter(1)
    return batches


def recovery_test(
    simulate: Callable,
    fit: Callable,
    ranges: Mapping[str, Any],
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
    `{name: (estimate, low, high)}`. Each of `ranges` is `(low, high)`, for uniform true values, or a SciPy
    distribution. The status is "pass" when every slope is shown to lie within 1 +/- `tolerance` and every
    bias within `tolerance` SDs of the truth, "fail" when one is shown not to, and "inconclusive" otherwise.

    >>> simulate = lambda params, rng: rng.normal(params["mean"], 1, size=400)
    >>> recovery_test(simulate, lambda data: {"mean": data.mean()}, {"mean": (-1, 1)}).status
    'pass'
    """
    if not ranges:
        raise UserError("`ranges` is empty. Give each parameter's, such as `{'rate': (0, 1)}`.")
    rule = _rule(
        ranges=dict(ranges),
        draws=draws,
        tolerance=tolerance,
        minimum_correlation=minimum_correlation,
        interval_level=interval_level,
        seed=seed,
    )
    batches = _one_by_one(lambda span: draw(simulate, fit, rule, settings or {}, span), draws, progress)
    return judge_recovery("recovery", rule, batches)


def _model(name: str, entry: Any, settings: Mapping[str, Any]) -> Model:
    keys = set(entry) if isinstance(entry, Mapping) else set()
    if not {"simulate", "fit"} <= keys <= set(Model._fields):
        raise UserError(
            f"The model `{name}` must be a dict with `simulate` and `fit`, and optionally `ranges` and"
            " `settings`."
        )
    ranges = _rule(ranges=dict(entry.get("ranges", {}))).ranges
    return Model(entry["simulate"], entry["fit"], ranges, {**settings, **entry.get("settings", {})})


def model_recovery_test(
    models: Mapping[str, Mapping[str, Any]],
    *,
    draws: int = 100,
    settings: Mapping[str, Any] | None = None,
    criterion: str = "bic",
    direction: str = "lower",
    minimum_share: float = 0.8,
    seed: int = 0,
    progress: bool = True,
) -> Recovery:
    """Simulate from each model, fit them all, and count how often the true one wins.

    Each model is a dict with `simulate`, `fit` and `ranges`, as for `recovery_test`. Every fit returns the
    `criterion` among its estimates. The status is "pass" when each model is shown to win at least
    `minimum_share` of its own data sets, "fail" when one is shown not to, and "inconclusive" otherwise.

    >>> def centred_on(mean):
    ...     fit = lambda data: {"bic": ((data - mean) ** 2).sum()}
    ...     return {"simulate": lambda params, rng: rng.normal(mean, 1, size=50), "fit": fit}
    >>> model_recovery_test({"low": centred_on(0), "high": centred_on(1)}).status
    'pass'
    """
    if len(models) < 2:
        raise UserError("`models` needs at least two, to be told apart.")
    rule = _rule(
        draws=draws, criterion=criterion, direction=direction, minimum_share=minimum_share, seed=seed
    )
    loaded = {str(name): _model(name, entry, settings or {}) for name, entry in models.items()}
    batches = _one_by_one(lambda span: draw_models(loaded, rule, span), draws, progress)
    return judge_models("recovery", {name: each.ranges for name, each in loaded.items()}, rule, batches)
