"""Drawing true values: uniformly between two limits, or from one of SciPy's distributions."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from unfooled.errors import UserError, suggestion
from unfooled.plan.recovery import DISTRIBUTION


def _distribution(name: str, entry: Mapping[str, Any]) -> Any:
    from scipy import stats

    known = {
        key: each
        for key, each in vars(stats).items()
        if isinstance(each, stats.rv_continuous | stats.rv_discrete)
    }
    family = entry[DISTRIBUTION]
    if family not in known:
        raise UserError(
            f"The range of `{name}` names `{family}`, which SciPy lacks. {suggestion(family, known)}"
        )
    try:
        return known[family](**{key: value for key, value in entry.items() if key != DISTRIBUTION})
    except TypeError:
        scale = ", scale" if isinstance(known[family], stats.rv_continuous) else ""
        takes = ", ".join(filter(None, [known[family].shapes, f"loc{scale}"]))
        raise UserError(
            f"The range of `{name}` has the wrong arguments for `{family}`. It takes {takes}."
        ) from None


def _drawn(name: str, entry: Any, rng: np.random.Generator) -> float:
    if isinstance(entry, tuple):
        return float(rng.uniform(*entry))
    source = _distribution(name, entry) if isinstance(entry, dict) else entry
    try:
        value = float(source.rvs(random_state=rng) if hasattr(source, "rvs") else source.icdf(rng.random()))
    except (TypeError, ValueError):
        value = np.nan
    if not np.isfinite(value):
        raise UserError(f"The distribution of `{name}` gives no single finite number. Mend its arguments.")
    return value


def true_values(ranges: Mapping[str, Any], rng: np.random.Generator) -> dict[str, float]:
    return {name: _drawn(name, entry, rng) for name, entry in ranges.items()}
