"""What a new plan says, for each kind of claim but a prediction, which the template has."""

from collections.abc import Mapping, Sequence

from unfooled.checks.scans.findings import scalar

HEAD = """\
# The plan. `unfooled check` previews it. README.md, in this folder, has every key.
# Lines that start with # are examples: remove the # from those that you need.

# claim: What you expect to be true, in one sentence.
"""
RANK_OFF = "  rank: false"
RANK_ON = "  rank: true "
EFFECTS = f"""\
effects:
  of: features    # each feature against the target, given the confounds; or "scripts/mine.py:f"
  carry: 10       # the most that go to confirmation on a holdout
  minimum: 0      # the least effect that would matter
{RANK_OFF}     # true for skewed features, or many zeros"""

PARAMETERS = f"""\
{HEAD}
recovery:
  mine:
    simulate: "scripts/models.py:simulate_line"
    fit: "scripts/models.py:fit_line"
    ranges:
      intercept: [-1, 1]
      slope: {{distribution: norm, loc: 0, scale: 1}}    # any of SciPy's
    settings: {{rows: 200}}
    draws: 100"""
MODELS = f"""\
{HEAD}
recovery:
  mine:
    criterion: bic    # the entry of each fit's result whose lowest value wins
    settings: {{rows: 200}}
    draws: 100
    models:
      flat:
        simulate: "scripts/models.py:simulate_flat"
        fit: "scripts/models.py:fit_flat"
        ranges: {{intercept: [-1, 1]}}
      line:
        simulate: "scripts/models.py:simulate_line"
        fit: "scripts/models.py:fit_line"
        ranges:
          intercept: [-1, 1]
          slope: {{distribution: gamma, a: 9, scale: 0.1}}    # any of SciPy's"""
RECOVERIES = {"parameters": PARAMETERS, "models": MODELS}
SCRIPT = '''\
"""Two toy models, to be replaced by yours. A simulator returns any data, and a fit returns a dict."""

import numpy as np


def simulate_line(params, rng, rows):
    x = rng.standard_normal(rows)
    return x, params["intercept"] + params["slope"] * x + rng.standard_normal(rows)


def simulate_flat(params, rng, rows):
    return simulate_line(params | {"slope": 0}, rng, rows)


def bic(errors, parameters):
    return len(errors) * np.log(np.mean(errors**2)) + parameters * np.log(len(errors))


def fit_line(data):
    x, y = data
    slope, intercept = np.polyfit(x, y, 1)
    return {"intercept": intercept, "slope": slope, "bic": bic(y - intercept - slope * x, 2)}


def fit_flat(data):
    _, y = data
    return {"intercept": y.mean(), "bic": bic(y - y.mean(), 1)}
'''


def _line(key: str, value: str | None, example: str, why: str) -> str:
    return f"  {key}: {scalar(value)}" if value else f"  # {f'{key}: {example}':<24}# {why}"


def decision(metric: str | None) -> list[str]:
    return [
        "",
        "# Settle these before you look at a result.",
        "decision:",
        _line("metric", metric, "accuracy", "a scorer of scikit-learn's, or your own"),
        _line("minimum_gain", None, "0.02", "the least gain over the baseline that would matter"),
    ]


def saved(predictions: Sequence[str], baseline: str | None, metric: str | None) -> str:
    """A candidate is named after its column."""
    lines = [
        "# Nothing is fitted. For a model with several seeds, list a column for each: [COLUMN, COLUMN].",
        f"baseline: {{predictions: {scalar(baseline)}}}" if baseline else "# baseline: {predictions: COLUMN}",
        "candidates:",
        *(f"  {scalar(name)}: {{predictions: {scalar(name)}}}" for name in dict.fromkeys(predictions)),
    ]
    return "\n".join([*lines, *decision(metric)])


def runs(path: str, given: Mapping[str, str | None]) -> str:
    lines = [
        "runs:",
        f"  path: {scalar(path)}",
        *(f"  {key}: {scalar(str(given[key]))}" for key in ("candidate", "baseline")),
        _line("replicate", given["replicate"], "COLUMN", "the seed, which pairs the runs"),
        _line("direction", given["direction"], "higher", "or lower, if the metric's name does not say"),
        _line("controls", None, "[COLUMN]", "must not differ between the runs compared"),
        "  # confirmation: {column: COLUMN, values: [confirm]}    # fresh runs, which only `confirm` scores",
    ]
    return "\n".join([HEAD, *lines, *decision(given["metric"])])
