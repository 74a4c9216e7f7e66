"""unfooled beside `permutation_test_score`, on one thread each. Run `python -m benchmarks.speed [ROW]...`."""

import platform
import time
import warnings
from collections.abc import Callable
from importlib.metadata import version
from typing import NamedTuple
from unittest import mock

import click
import numpy as np
from lightgbm import LGBMClassifier
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold, permutation_test_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

from benchmarks.publish import markdown, publish, with_published
from unfooled import shuffle_test
from unfooled.candidates.contract import Predictor

SHAPES = [(569, 30), (150, 5000), (5000, 50)]
TINY = [(60, 12), (40, 50), (80, 12)]
SHUFFLES, FOLDS = 999, 5
PEER_SECONDS = 1.0


class Row(NamedTuple):
    name: str
    model: BaseEstimator
    timed: tuple[int, int, int] = (SHUFFLES,) * 3
    """How many shuffles unfooled really runs, on each shape."""


def _behind(model: BaseEstimator) -> BaseEstimator:
    return make_pipeline(SimpleImputer(), StandardScaler(), model)


def _tuned(model: BaseEstimator, setting: str) -> BaseEstimator:
    return GridSearchCV(_behind(model), {f"{type(model).__name__.lower()}__{setting}": [0.1, 1, 10]}, cv=3)


ROWS = {
    "forest": Row("Forest", _behind(RandomForestClassifier(random_state=0)), (39, 19, 4)),
    "boosting": Row("Boosting", _behind(HistGradientBoostingClassifier(random_state=0)), (19, 4, 4)),
    "xgboost": Row("XGBoost", _behind(XGBClassifier(n_jobs=1)), (19, 4, 4)),
    "lightgbm": Row("LightGBM", _behind(LGBMClassifier(n_jobs=1, verbose=-1)), (19, 4, 4)),
    "svc": Row("SVC", _behind(SVC()), (SHUFFLES, SHUFFLES, 99)),
    "logistic": Row("Logistic", _behind(LogisticRegression())),
    "tuned-ridge": Row("Tuned ridge", _tuned(RidgeClassifier(), "alpha"), (SHUFFLES, 99, 499)),
    "tuned-logistic": Row("Tuned logistic", _tuned(LogisticRegression(), "C"), (499, 99, 199)),
    "ridge": Row("Ridge", _behind(RidgeClassifier())),
    "knn": Row("kNN", _behind(KNeighborsClassifier())),
}


def table(shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    if shape == (569, 30):
        return load_breast_cancer(return_X_y=True)
    return make_classification(*shape, n_informative=10, random_state=0)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peer_seconds(model: BaseEstimator, X: np.ndarray, y: np.ndarray, budget: float) -> float:
    """scikit-learn's time is the same for every fit to shuffled labels, so a few are timed and scaled up."""
    y = np.random.default_rng(0).permutation(y)
    folds = list(StratifiedKFold(FOLDS).split(X, y))

    def a_fit(count: int, used: list) -> float:
        took = seconds(lambda: permutation_test_score(model, X, y, cv=used, n_permutations=count))
        return took / (len(used) * (count + 1))

    each = a_fit(1, folds[:1])
    if (count := int(budget / (each * FOLDS))) > 0:
        each = a_fit(count, folds)
    return each * FOLDS * (SHUFFLES + 1)


def own_seconds(model: BaseEstimator, X: np.ndarray, y: np.ndarray, shuffles: int) -> tuple[float, str]:
    """A whole `shuffle_test`, with only its loop over the shuffles scaled up, and the path that it took."""
    if shuffles < 99:  # real labels grow smaller trees, which would flatter so short a run
        y = np.random.default_rng(0).permutation(y)
    null, looping = Predictor.null, []

    def timed_null(*arguments: object, **options: object) -> object:
        start = time.perf_counter()
        found = null(*arguments, **options)
        looping.append(time.perf_counter() - start)
        return found

    with mock.patch.object(Predictor, "null", timed_null):
        start = time.perf_counter()
        path = shuffle_test(clone(model), X, y, shuffles=shuffles, folds=FOLDS, progress=False).path
        whole = time.perf_counter() - start
    return whole + sum(looping) * (SHUFFLES - shuffles) / (shuffles + 1), path


def _times(value: float) -> str:
    return f"{value:.0f}" if value >= 20 else f"{value:.1f}"


@click.command()
@click.argument("chosen", nargs=-1, type=click.Choice(list(ROWS)))
@click.option("--tiny", is_flag=True, help="Only try the program, on tiny tables. The docs are left alone.")
def main(chosen: tuple[str, ...], tiny: bool) -> None:
    warnings.simplefilter("ignore")
    header = ["Learner", *(f"{rows:,} x {columns:,}" for rows, columns in SHAPES), "Geometric mean"]
    versions = ", ".join(f"{name} {version(name)}" for name in ("scikit-learn", "NumPy", "Numba"))
    for row in (ROWS[key] for key in chosen or ROWS):
        ratios = []
        with threadpool_limits(1):
            if not tiny:
                own_seconds(row.model, *table(TINY[0]), 2)  # imports, and compiles if need be
            for shape, shuffles in zip(TINY if tiny else SHAPES, row.timed, strict=True):
                ours, path = own_seconds(row.model, *table(shape), 2 if tiny else shuffles)
                peer = peer_seconds(row.model, *table(shape), 0 if tiny else PEER_SECONDS)
                click.echo(f"  {shape}: {ours:.1f} s against {peer:.0f} s, by the {path}")
                ratios.append(peer / ours)
        line = [row.name, *map(_times, ratios), f"**{_times(np.exp(np.log(ratios).mean()))}**"]
        click.echo(" | ".join(line))
        if not tiny:
            lines = with_published("speed.md", "shuffles", [line], [each.name for each in ROWS.values()])
            text = f"{markdown(header, lines)}\n\nPython {platform.python_version()}, {versions}."
            publish("speed.md", "shuffles", text)


if __name__ == "__main__":
    main()
