"""Watches the calls that read, split, fit, predict and score."""

from __future__ import annotations

import inspect
import os
import re
from functools import partial
from typing import Any

import numpy as np

from .recorder import Recorder
from .shrink import MOST_FOLDS, TURNS, shrink
from .stubs import STUB, Stub
from .tables import is_table

READERS = {"read_csv", "read_table", "read_excel", "read_parquet", "read_json", "loadtxt", "genfromtxt"}
CROSS_VALIDATION = {"cross_val_score", "cross_validate", "cross_val_predict"}
PREDICTIONS = {"predict", "predict_proba", "decision_function"}
PICKS = {"max", "min", "amax", "amin", "argmax", "argmin", "idxmax", "idxmin"}


def _array(value: Any) -> Any:
    return np.array(value, dtype=object) if isinstance(value, list) else value


def _taken(model: Any, X: Any) -> Any:
    """The columns that a model takes, if it starts with a ColumnTransformer that drops the others."""
    first = getattr(model, "estimator", model)
    while getattr(first, "steps", None):
        first = first.steps[0][1]
    if not hasattr(first, "transformers") or not hasattr(X, "columns"):
        return X
    listed, taken = set(), set()
    for _, transformer, columns in first.transformers:
        columns = columns(X) if callable(columns) else columns
        if isinstance(columns, slice):
            return X
        columns = np.atleast_1d(columns)
        names = set(X.columns[columns] if columns.dtype.kind in "bi" else columns)
        listed |= names
        if transformer != "drop":
            taken |= names
    if first.remainder != "drop":
        taken |= set(X.columns) - listed
    return X.loc[:, X.columns.isin(taken)]


def _stopped_on(model: Any, options: dict[str, Any]) -> Any:
    """The features on which a booster stopped early, if it did."""
    watched = options.get("eval_set")
    if not watched or not (getattr(model, "best_iteration_", None) or hasattr(model, "best_score")):
        return None
    last = watched[-1] if isinstance(watched, list) else watched
    return last[0] if isinstance(last, tuple) else None


def _floats(value: Any, depth: int = 3) -> list[float]:
    if isinstance(value, (float, np.floating)):
        return [float(value)]
    items = list(value.values()) if isinstance(value, dict) else value
    listed = isinstance(items, (list, tuple, type({}.values()))) or np.ndim(getattr(items, "shape", 0)) == 1
    if not depth or not listed or getattr(items, "ndim", 1) != 1:
        return []
    return [number for item in items for number in _floats(item, depth - 1)]


class Watcher(Recorder):
    """What rewritten code calls. Each hook gets the function, the place of the call and its arguments."""

    def __init__(self, job: dict[str, Any], log: Any) -> None:
        super().__init__(job, log)
        self.fits: dict[int, tuple] = {}
        self.scores: dict[float, float] = {}
        """Each score, under the forms that a script may give it by rounding, or as a percentage."""
        self.left: Any = None
        self.deferred: Any = None

    def call(self, function: Any, place: tuple) -> Any:
        if isinstance(function, Stub) or self.inside_library:
            return function
        name = str(getattr(function, "__name__", ""))
        module = str(getattr(function, "__module__", "")).split(".")
        owner = getattr(function, "__self__", None)
        if module[0] in ("sklearn", "xgboost", "lightgbm", "pandas") and (
            name.startswith("plot") or {"_plot", "plotting"} & set(module)
        ):
            return STUB
        hook = self._hook(name, module, owner)
        return partial(hook, function, place) if hook else function

    def _hook(self, name: str, module: list[str], owner: Any) -> Any:
        if name in READERS and module[0] in ("pandas", "numpy"):
            return self._read
        if module[:2] == ["sklearn", "model_selection"] and name == "train_test_split":
            return self._split
        if module[:2] == ["sklearn", "model_selection"] and name in CROSS_VALIDATION:
            return self._cross_validate
        if (
            module[:2] == ["sklearn", "metrics"]
            and owner is None
            and name != "auc"
            and "pairwise" not in module
        ):
            return self._metric
        if name in PICKS and self.fits:
            return self._pick
        if owner is None:
            return None
        if name in PREDICTIONS:
            return self._predict
        methods = {"fit": self._fit, "fit_transform": self._fit, "transform": self._transform}
        return {**methods, "score": self._score, "fit_resample": self._resample}.get(name)

    def _unwatched(self, function: Any, *args: Any, **options: Any) -> Any:
        """Call a library that may call the user's code back, on rows of its own choosing."""
        self.inside_library = True
        try:
            return function(*args, **options)
        finally:
            self.inside_library = False

    def _read(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        source, *rest = args or [options.pop(next(iter(inspect.signature(function).parameters)))]
        path = os.fspath(source) if isinstance(source, (str, os.PathLike)) else ""
        data = self.job["data"]
        if data and re.split(r"[\\/]", path)[-1] == os.path.basename(data):
            source = path = data
        elif "://" in path:
            raise OSError(
                "it reads from the network. Save the table under that name, and give it as `--data`"
            )
        elif path and not os.path.exists(path):
            elsewhere = [
                os.path.join(folder, path) for folder in (self.job["folder"], self.job["started_in"])
            ]
            source = path = next(filter(os.path.exists, elsewhere), path)
        table = self.bind(function(source, *rest, **options))
        digest = self.digest(table)
        self.emit("read", place, path=path, table=digest)
        if digest and self.open:
            self.open[-1]["reads"].append(digest)
        return table

    def _split(self, function: Any, place: tuple, /, *arrays: Any, **options: Any) -> Any:
        self.passed(*arrays)
        self.note(library=True, reads=self.digests(arrays))
        strata = options.get("stratify")
        if strata is not None and np.ndim(strata) == 1:
            codes = np.unique(np.asarray(strata), return_inverse=True)[1].tolist()
            key = self.emit("strata", place, codes=codes)
            if len(self.job["strata"].get(key, ())) == len(codes):
                options["stratify"] = self.job["strata"][key]
        parts = function(*arrays, **options)
        if self.deferred and len(parts) == 4:
            parts[0], parts[2] = self.deferred(parts[0], parts[2])
        return parts

    def _resample(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        """To mend a sampler, hold it back until the split, and give it the training rows."""
        if place == self.job["defer"] and len(args) == 2:
            self.deferred = function
            return args
        self.note(sampler=True)
        return function(*args, **options)

    def _folds(self, place: tuple, model: Any, X: Any, y: Any, cv: Any, groups: Any) -> None:
        from sklearn.base import is_classifier
        from sklearn.model_selection import check_cv

        test = []
        if cv is None or isinstance(cv, (int, list)) or hasattr(cv, "split"):
            _, test = next(iter(check_cv(cv, y, classifier=is_classifier(model)).split(X, y, groups)))
        X = _taken(model, X)
        self.passed(X, y)
        self.emit("folds", place, X=self.digest(X), y=self.digest(_array(y)), test=list(map(int, test)))

    def _cross_validate(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        given = inspect.signature(function).bind(*args, **options).arguments
        if not self.job["full"]:
            shrink(given["estimator"])
            if isinstance(options.get("cv"), int):
                given["cv"] = options["cv"] = min(options["cv"], MOST_FOLDS)
        result = self._unwatched(function, *args, **options)
        groups = given.get("groups", (given.get("params") or {}).get("groups"))
        self._folds(place, given["estimator"], given["X"], given.get("y"), given.get("cv"), groups)
        return result

    def _fit(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        model = function.__self__
        X = _array(args[0] if args else options.get("X", getattr(model, "exog", None)))
        y = _array(args[1] if len(args) > 1 else options.get("y", getattr(model, "endog", None)))
        if not self.job["full"]:
            shrink(model)
        X = _taken(model, X)
        self.passed(X, y, feeds_result=function.__name__ != "fit")
        result = self._unwatched(function, *args, **options)
        search = hasattr(model, "cv_results_") and hasattr(model, "estimator")
        if search and hasattr(model, "best_params_"):
            self._folds(place, model.estimator, X, y, model.cv, options.get("groups"))
        selects = hasattr(model, "get_support") and not hasattr(model, "variances_")
        traits = {
            "selects": selects,
            "scales": hasattr(model, "scale_"),
            "stopped_on": self.digest(_stopped_on(model, options)),
        }
        key = self.emit("fit", place, X=self.digest(X), y=self.digest(y), **traits)
        fitted = [model, getattr(model, "best_estimator_", model)]
        if function.__name__ == "fit":
            fitted.append(result)
        elif self.open:
            self.open[-1]["used"].append(key)
        for each in fitted:
            self.fits[id(each)] = (key, each)  # keeping the object keeps its id from being used again
        return result

    def _fit_of(self, model: Any) -> tuple | None:
        return self.fits.get(id(model), (None,))[0]

    def _transform(self, function: Any, _: tuple, /, *args: Any, **options: Any) -> Any:
        fit = self._fit_of(function.__self__)
        if fit and self.open:
            self.open[-1]["used"].append(fit)
        return function(*args, **options)

    def _predict(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        X = _taken(function.__self__, _array(args[0] if args else options.get("X")))
        self.passed(X)
        result = self._unwatched(function, *args, **options)
        table, out = self.digest(X), self.digest(_array(result))
        if table and out:
            self.emit("predict", place, X=table, out=out, fit=self._fit_of(function.__self__))
            if self.open:
                self.open[-1]["reads"].append(out)
        return result

    def _scored(self, place: tuple, name: str, pair: list, value: Any) -> None:
        number = float(value) if isinstance(value, (float, np.floating)) else None
        if number is not None:
            for form in (number, 100 * number):
                self.scores.update({round(form, digits): number for digits in (2, 3, 4)})
                self.scores[form] = number
        tables = [self.digest(_array(each)) for each in pair]
        if len(tables) == 2 and all(tables):
            self.emit("score", place, name=name, pair=tables, value=number)

    def _score(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        value = self._unwatched(function, *args, **options)
        given = [*args, *(options[name] for name in ("X", "y") if name in options)]
        if len(given) > 1 and hasattr(function.__self__, "predict"):
            predicted = self._predict(function.__self__.predict, place, given[0])
            self._scored(place, "score", [given[1], predicted], value)
        return value

    def _metric(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        value = function(*args, **options)
        pair = [*args, *(options[name] for name in options if name.startswith("y_"))]
        self._scored(place, function.__name__, pair[:2], value)
        return value

    def _picked(self, place: tuple, values: Any) -> None:
        among = sorted({self.scores[v] for v in _floats(values) if v in self.scores and v not in (0, 0.5, 1)})
        if len(among) > 1:
            self.emit("pick", place, among=among)

    def _pick(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        self._picked(place, [*args, getattr(function, "__self__", None)])
        return function(*args, **options)

    def compared(self, value: Any, place: tuple, left: bool) -> Any:
        """See one side of a comparison. One between two scores is a pick."""
        if left:
            self.left = value
        elif isinstance(value, float):
            self._picked(place, [self.left, value])
        return value

    def operand(self, value: Any) -> Any:
        """See the `y[test]` of `predicted == y[test]`, which no variable holds."""
        if self.fits and is_table(value) and len(value.shape) == 1:
            self.passed(value)
        return value

    def sweep(self, values: Any) -> Any:
        """Shorten a long range of refits."""
        return values[:TURNS] if isinstance(values, range) and not self.job["full"] else values
