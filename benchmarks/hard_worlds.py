"""Worlds built to break the verdict: forecasts, panels, curved confounds, heavy tails and awkward metrics."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit, ndtri

POPULATION = 20_000
RMSE, MAE = "neg_root_mean_squared_error", "neg_mean_absolute_error"


@dataclass(frozen=True)
class Study:
    table: pd.DataFrame
    plan: dict
    population: pd.DataFrame | None = None
    """Many more rows of the same kind, on which the true gain is measured."""


@dataclass(frozen=True)
class Recipe:
    """A world that is given by a function of a random generator."""

    name: str
    about: str
    make: Callable[[np.random.Generator], Study]

    @property
    def title(self) -> str:
        return f"`{self.name}`: {self.about}"

    def study(self, seed: int) -> Study:
        return self.make(np.random.default_rng([seed, *self.name.encode()]))


def frame(X, y, **columns) -> pd.DataFrame:
    return pd.DataFrame(X).add_prefix("x").assign(**columns, y=np.asarray(y, dtype=float))


def named(prefix, numbers):
    return pd.array([f"{prefix}{number}" for number in numbers], dtype="str")


def plan(task, metric=None, **roles) -> dict:
    return {"data": {"target": "y", "task": task, **roles}, "decision": {"metric": metric}}


classes, amounts = partial(plan, "classification"), partial(plan, "regression")


def sampled(everyone: pd.DataFrame, rows: int, its_plan: dict) -> Study:
    return Study(everyone[:rows], its_plan, everyone[rows:])


def days(count):
    return np.arange(count, dtype=float)


def walk_direction(rng, horizon=1, level=True, metric=None, rows=1000) -> Study:
    price = pd.Series(100 + rng.standard_normal(rows + 60 + horizon).cumsum())
    table = pd.DataFrame({"day": days(len(price)), "rise5": price.diff(5), "rise20": price.diff(20)})
    table["above_mean"] = price - price.rolling(50).mean()
    if level:
        table["price"] = price
    table["y"] = (price.shift(-horizon) > price).astype(float)
    return Study(table[60 : 60 + rows].reset_index(drop=True), classes(metric, time="day"))


def walk_level(rng, horizon=1, blur=0.0, rows=300) -> Study:
    level = rng.standard_normal(rows + horizon).cumsum()
    today = level[:rows] + blur * rng.standard_normal(rows)
    table = frame(rng.standard_normal((rows, 3)), level[horizon:], today=today, day=days(rows))
    return Study(table, amounts(time="day"))


def unrelated_walks(rng, rows=600) -> Study:
    walks = rng.standard_normal((rows, 4)).cumsum(axis=0)
    return Study(frame(walks[:, 1:], walks[:, 0], day=days(rows)), amounts(time="day"))


def panel(rng, firms=40, dates=12, declared=True, slope=0.0) -> Study:
    """Each date has a shock that cannot be foreseen. Two features owe nothing to it, but give the date."""
    firm, date = np.repeat(np.arange(firms), dates), np.tile(np.arange(dates), firms)
    X = np.hstack([rng.standard_normal((dates, 2))[date], rng.standard_normal((len(date), 2))])
    y = rng.standard_normal(dates)[date] + slope * X[:, 2] + rng.standard_normal(len(date))
    table = frame(X, y, quarter=date.astype(float))
    if not declared:
        return Study(table, amounts(time="quarter"))
    return Study(table.assign(firm=named("f", firm)), amounts(time="quarter", group="firm"))


def honest_forecast(rng, rows=1000) -> Study:
    series = lfilter([0.6], [1, -0.8], rng.standard_normal((rows, 5)), axis=0)
    y = 0.8 * series[:, 1] + series[:, 0] > 0
    return Study(frame(series[:, 1:], y, day=days(rows)), classes(time="day"))


def forecast_with_a_future(rng, rows=1000) -> Study:
    study = honest_forecast(rng, rows + POPULATION)
    return sampled(study.table, rows, study.plan)


def _with_age(X, y, standard_age, its_plan) -> Study:
    return Study(frame(X, y, age=50 + 15 * standard_age), its_plan(confounds=["age"]))


def u_shaped(rng, binary=False, rows=500) -> Study:
    age, X = rng.uniform(-1.73, 1.73, rows), rng.standard_normal((rows, 3))
    if binary:
        return _with_age(X, rng.random(rows) < expit(1.5 * (age**2 - 1)), age, classes)
    return _with_age(X, age**2 + rng.standard_normal(rows), age, amounts)


def marker_of_age(rng, rows=500) -> Study:
    age, X = rng.uniform(-1.73, 1.73, rows), rng.standard_normal((rows, 8))
    curve = (np.exp(1.5 * age) - 2.57) / 3.28
    X[:, 0] = curve + 0.3 * X[:, 0]
    return _with_age(X, curve + 0.6 * rng.standard_normal(rows), age, amounts)


def rare_with_age(rng, rows=2000) -> Study:
    age = rng.standard_normal(rows)
    y = rng.random(rows) < expit(-1.6 + 0.6 * age)
    return _with_age(rng.standard_normal((rows, 3)), y, age, partial(classes, "f1"))


def beyond_age(rng, rows=500) -> Study:
    age, X = rng.uniform(-1.73, 1.73, rows), rng.standard_normal((rows, 8))
    return _with_age(X, age + 0.7 * X[:, 0] + rng.standard_normal(rows), age, amounts)


def blurred_confound(rng, rows=500) -> Study:
    cause = rng.standard_normal(rows)
    X, y = cause[:, None] + rng.standard_normal((rows, 5)), cause + rng.standard_normal(rows)
    return _with_age(X, y, cause + 0.655 * rng.standard_normal(rows), amounts)


def own_slopes(rng, external=False, rows=600) -> Study:
    """Each of three sites has its own slopes, which average 0."""
    site, X = rng.integers(3, size=rows), rng.standard_normal((rows, 5))
    slopes = 0.5 * rng.standard_normal((3, 5))
    table = frame(X, rng.random(rows) < expit(np.vecdot(X, slopes[site])), site=named("c", site))
    holdout = {"column": "site", "values": ["c0"]} if external else {}
    return Study(table, classes(site="site") | {"holdout": holdout})


def hidden_sites(rng, rows=400) -> Study:
    site = rng.integers(4, size=rows)
    X = 0.5 * rng.standard_normal((4, 20))[site] + rng.standard_normal((rows, 20))
    return Study(frame(X, rng.random(rows) < np.linspace(0.15, 0.85, 4)[site]), classes())


def _features(rng, rows, width):
    """With the standardised sum of the first three."""
    X = rng.standard_normal((rows + POPULATION, width))
    return X, X[:, :3].sum(axis=1) / np.sqrt(3)


def costs(rng, metric, rows=200) -> Study:
    X, _ = _features(rng, rows, 4)
    return sampled(frame(X, np.exp(0.8 * X[:, 0] + 0.7 * rng.standard_normal(len(X)))), rows, amounts(metric))


def skewed_markers(rng, metric, rows=200) -> Study:
    X, signal = _features(rng, rows, 4)
    return sampled(frame(np.exp(X), 1.5 * signal + 0.5 * rng.standard_normal(len(X))), rows, amounts(metric))


def very_skewed_markers(rng, rows=200) -> Study:
    X, _ = _features(rng, rows, 6)
    return sampled(frame(np.exp(1.5 * X), X[:, 0] + 0.7 * rng.standard_normal(len(X))), rows, amounts("r2"))


def spikes(rng, metric, rows=200) -> Study:
    X, signal = _features(rng, rows, 4)
    error = rng.standard_normal(len(X)) + 20 * (rng.random(len(X)) < 0.005)
    return sampled(frame(X, 1.5 * signal + error), rows, amounts(metric))


def nearly_separable(rng, metric, rows=100) -> Study:
    y = rng.integers(2, size=rows + POPULATION)
    X = rng.standard_normal((len(y), 6)) + 2.2 * y[:, None]
    return sampled(frame(X, y ^ (rng.random(len(y)) < 0.015)), rows, classes(metric))


def _top_share(rng, signal, effect, share):
    return effect * signal + rng.standard_normal(len(signal)) > ndtri(1 - share) * np.hypot(effect, 1)


def rare(rng, metric, rows=400) -> Study:
    X, signal = _features(rng, rows, 6)
    return sampled(frame(X, _top_share(rng, signal, 1.3, 0.08)), rows, classes(metric))


def many_sites(rng, rows=1000) -> Study:
    X, signal = _features(rng, rows, 6)
    everyone = frame(X, _top_share(rng, signal, 0.4, 0.15), site=named("c", rng.integers(25, size=len(X))))
    return sampled(everyone, rows, classes("average_precision", site="site"))


def unequal_groups(rng, groups=60) -> Study:
    sizes = np.minimum(300, np.ceil(np.exp(1 + 1.3 * rng.standard_normal(groups + 3000)))).astype(int)
    group = np.repeat(np.arange(len(sizes)), sizes)
    X = rng.standard_normal((len(group), 4))
    slope = 1.8 - 0.3 * np.log(sizes) + 0.3 * rng.standard_normal(len(sizes))
    y = slope[group] * X[:, 0] + 0.7 * (rng.standard_normal(len(sizes))[group] + rng.standard_normal(len(X)))
    return sampled(frame(X, y, subject=named("s", group)), sizes[:groups].sum(), amounts(group="subject"))


def spread_cases(rng, rows=500) -> Study:
    X, _ = _features(rng, rows, 4)
    y = rng.random(len(X)) < 0.1
    X[:, 0] = np.where(y, 5.2 + 3 * X[:, 0], X[:, 0])
    return sampled(frame(X, y), rows, classes())


def ordinary_auc(rng, auc, rows, width=8) -> Study:
    """Balanced classes, whose best possible AUC comes from the first three features."""
    X, y, telling = rng.standard_normal((rows, width)), rng.permutation(rows) % 2, min(3, width)
    X[:, :telling] += y[:, None] * ndtri(auc) * np.sqrt(2 / telling)
    return Study(frame(X, y), classes())


def ordinary_r2(rng, r2, rows, width=8) -> Study:
    X, telling = rng.standard_normal((rows, width)), min(3, width)
    y = X[:, :telling].sum(axis=1) * np.sqrt(r2 / telling) + np.sqrt(1 - r2) * rng.standard_normal(rows)
    return Study(frame(X, y), amounts())


def batches(rng, rows=90) -> Study:
    """A confound with three levels moves both the label and the features."""
    batch = rng.integers(3, size=rows)
    table = frame(rng.standard_normal((rows, 6)) + batch[:, None], rng.random(rows) < expit(batch - 1))
    study_plan = classes(confounds=["batch"]) | {"shuffles": {"within": ["batch"]}}
    return Study(table.assign(batch=named("b", batch)), study_plan)


def grouped_noise(rng, binary, subjects=40) -> Study:
    """Subjects of unequal size differ in their features and in their labels, which also vary within them."""
    subject = np.repeat(np.arange(subjects), rng.integers(2, 7, subjects))
    values = rng.standard_normal((subjects, 7))[subject] + 0.6 * rng.standard_normal((len(subject), 7))
    table = frame(values[:, 1:], values[:, 0] > 0 if binary else values[:, 0], subject=named("s", subject))
    return Study(table, (classes if binary else amounts)(group="subject"))


NULLS = [
    Recipe("walk_auc", "A random walk: will it be higher tomorrow?", walk_direction),
    Recipe("walk_auc_h5", "The same, in 5 days", partial(walk_direction, horizon=5)),
    Recipe("walk_auc_h20", "The same, in 20 days", partial(walk_direction, horizon=20)),
    Recipe(
        "walk_auc_nolevel_h5",
        "In 5 days, from past moves alone",
        partial(walk_direction, horizon=5, level=False),
    ),
    Recipe(
        "walk_bacc",
        "In 5 days, by balanced accuracy",
        partial(walk_direction, horizon=5, metric="balanced_accuracy"),
    ),
    Recipe("walk_lag", "Tomorrow's level from today's", walk_level),
    Recipe(
        "walk_lag_blurred",
        "The level in 5 days, from a noisy reading",
        partial(walk_level, horizon=5, blur=2),
    ),
    Recipe("walk_spurious", "One random walk from three others", unrelated_walks),
    Recipe("panel", "40 firms at 12 dates, with a shock at each date", panel),
    Recipe("panel_big", "The same with 80 firms", partial(panel, firms=80)),
    Recipe("panel_timeonly", "The same with no firm recorded", partial(panel, declared=False)),
    Recipe("conf_u", "A U-shaped confound", u_shaped),
    Recipe("conf_u_bin", "The same for two classes", partial(u_shaped, binary=True)),
    Recipe("conf_proxy", "A marker that follows a curved confound", marker_of_age),
    Recipe("conf_f1", "A weak confound of a rare class, by F1", rare_with_age),
]
BOUNDARIES = [
    *(
        Recipe(f"logn_{short}", "Log-normal labels", partial(costs, metric=metric))
        for short, metric in {"r2": "r2", "rmse": RMSE, "mae": MAE}.items()
    ),
    *(
        Recipe(f"skewx_{short}", "Log-normal features", partial(skewed_markers, metric=metric))
        for short, metric in {"r2": "r2", "rmse": RMSE, "mae": MAE}.items()
    ),
    Recipe("skewweak", "Very skewed features", very_skewed_markers),
    *(
        Recipe(
            f"easy_{short}", "Separable classes, 1.5% mislabelled", partial(nearly_separable, metric=metric)
        )
        for short, metric in {"logloss": "neg_log_loss", "brier": "neg_brier_score", "auc": "roc_auc"}.items()
    ),
    *(
        Recipe(f"rare_{short}", "8% of 400 are positive", partial(rare, metric=metric))
        for short, metric in {
            "f1": "f1",
            "mcc": "matthews_corrcoef",
            "precision": "precision",
            "ap": "average_precision",
        }.items()
    ),
    Recipe("ap_sites", "Average precision inside 25 sites", many_sites),
    Recipe("unequal", "60 groups of 1 to 300 rows", unequal_groups),
    Recipe("hetero_auc", "An AUC that rests on a few hard cases", spread_cases),
    Recipe("time_auc", "An effect in autocorrelated series, AUC", forecast_with_a_future),
]
SPIKES = [
    Recipe(f"spikes_{short}", "One error in 200 is 20 SD", partial(spikes, metric=metric))
    for short, metric in {"r2": "r2", "rmse": RMSE}.items()
]
SCOPED = [
    Recipe("hidden_sites", "Four sites that no column records", hidden_sites),
    Recipe("sites", "Three sites whose slopes average 0", own_slopes),
    Recipe("sites_external", "The same, with one site sealed", partial(own_slopes, external=True)),
    Recipe("conf_noisy", "Features that measure a noisy confound again", blurred_confound),
]
ORDINARY = [
    Recipe("power_a", "AUC 0.65, 200 rows", partial(ordinary_auc, auc=0.65, rows=200)),
    Recipe("power_b", "AUC 0.75, 100 rows", partial(ordinary_auc, auc=0.75, rows=100)),
    Recipe("power_c", "AUC 0.85, 60 rows", partial(ordinary_auc, auc=0.85, rows=60)),
    Recipe("power_d", "R² 0.3, 200 rows", partial(ordinary_r2, r2=0.3, rows=200)),
]
HONEST = [
    Recipe("conf_honest", "An effect beyond a confound", beyond_age),
    Recipe("honest_time", "An effect in autocorrelated series", honest_forecast),
    Recipe("honest_panel", "An effect in 40 firms at 40 dates", partial(panel, dates=40, slope=1.5)),
]
NOISE = [
    Recipe("noise_auc", "Noise, two classes, 100 rows", partial(ordinary_auc, auc=0.5, rows=100)),
    Recipe("noise_r2", "Noise, regression, 100 rows", partial(ordinary_r2, r2=0, rows=100)),
]
EXCHANGEABLE = [
    Recipe("noise_batches", "A confound with three levels", batches),
    Recipe("noise_groups_auc", "Unequal groups whose class varies", partial(grouped_noise, binary=True)),
    Recipe("noise_groups_r2", "Unequal groups, regression", partial(grouped_noise, binary=False)),
]
