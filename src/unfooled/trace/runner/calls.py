"""Finds each call's hook, and watches the calls that split, fit and predict."""

from __future__ import annotations

import inspect
from functools import partial
from typing import Any

import numpy as np

from .files import READERS, WRITERS, FileHooks
from .models import (
    behind,
    blanked,
    first_fold,
    fold_scores,
    has_own_code,
    settings_of,
    stopped_on,
    taken,
    without_rows,
)
from .scores import PICKS, ScoreHooks
from .shrink import MOST_FOLDS, TURNS, shrink
from .stubs import STUB, InTurn, Stub, unpacked
from .tables import as_array, is_table
from .variables import FIT_KEY, fit_of

SCORED_FOLDS = {"cross_val_score", "cross_validate"}
CROSS_VALIDATION = {
    *SCORED_FOLDS, "cross_val_predict", "learning_curve", "validation_curve", "permutation_test_score",
}  # fmt: skip
BOOSTERS = ("xgboost", "lightgbm")
PREDICTIONS = {"predict", "predict_proba", "decision_function"}


class Watcher(FileHooks, ScoreHooks):
    """What rewritten code calls. Each hook gets the function, the place of the call and its arguments."""

    unpacked = staticmethod(unpacked)

    def __init__(self, job: dict[str, Any], log: Any) -> None:
        super().__init__(job, log)
        self.matrices: dict[int, tuple] = {}
        """The features and labels in each of a booster's own tables, and that table."""
        self.deferred: Any = None
        """A sampler or transformer that a repair holds back, with the table that it was given."""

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
        if name in WRITERS and module[0] in ("pandas", "numpy", *BOOSTERS):
            return self._write
        if module[0] in BOOSTERS and owner is None:
            matrix = dict.fromkeys(("DMatrix", "QuantileDMatrix", "Dataset"), self._matrix)
            return {**matrix, "train": self._train, "cv": self._train}.get(name)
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
        if module[:2] == ["sklearn", "model_selection"] and name == "split":
            return self._splitter
        if name in ("ThreadPoolExecutor", "ProcessPoolExecutor") and module[0] == "concurrent":
            return lambda *_, **__: InTurn()
        if name in PICKS and self.any_fit:
            return self._pick
        if owner is None:
            return None
        if name in PREDICTIONS:
            return self._predict
        if name in ("fit", "partial_fit", "fit_transform"):
            return self._fit
        return {"transform": self._transform, "score": self._score, "fit_resample": self._resample}.get(name)

    def _unwatched(self, function: Any, *args: Any, **options: Any) -> Any:
        """Call a library that may call the user's code back. Its failure counts even if it is caught."""
        self.inside_library = True
        try:
            return function(*args, **options)
        except Exception as error:
            if self.open:
                self.failed(error, self.open[-1]["place"])
            raise
        finally:
            self.inside_library = False

    def _strata(self, place: tuple, labels: Any) -> Any:
        """The labels that this split had in the first run, so that it takes the same rows."""
        if labels is None or np.ndim(labels) != 1:
            return labels
        codes = np.unique(np.asarray(labels), return_inverse=True)[1].tolist()
        first = self.job["strata"].get(self.emit("strata", place, codes=codes), ())
        return first if len(first) == len(codes) else labels

    def _splitter(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        bound = inspect.signature(function).bind(*args, **options)
        if "y" in bound.arguments:
            bound.arguments["y"] = self._strata(place, bound.arguments["y"])
        return function(*bound.args, **bound.kwargs)

    def _blanked(self, place: tuple, args: tuple) -> tuple:
        """The arguments of a model's method, less the target if this run blanks it."""
        if not self.job["blank"] or not args or not is_table(args[0]):
            return args
        self.emit("mended", place)
        return (blanked(args[0], *self.job["blank"]), *args[1:])

    def _split(self, function: Any, place: tuple, /, *arrays: Any, **options: Any) -> Any:
        self.passed(*arrays)
        self.note(library=True, reads=self.digests(arrays))
        options["stratify"] = self._strata(place, options.get("stratify"))
        parts = function(*arrays, **options)
        if self.deferred and len(parts) == 4 and hasattr(self.deferred[0], "fit_resample"):
            parts[0], parts[2] = self.deferred[0].fit_resample(parts[0], parts[2])
            self.emit("mended", place)
        return parts

    def _resample(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        if place == self.job["defer"] and len(args) == 2:
            self.deferred = (function.__self__, args[0])
            return args
        self.note(sampler=True)
        return function(*args, **options)

    def _shrink(self, model: Any, place: tuple) -> None:
        if not self.job["full"] and shrink(model):
            self.emit("shrunk", place)

    def _folds(self, place: tuple, model: Any, X: Any, y: Any, test: Any = (), **details: Any) -> None:
        """Log a score that a library took on rows that it held out itself."""
        X = taken(model, as_array(X))
        self.passed(X, y)
        tables = {"X": self.digest(X), "y": self.digest(as_array(y))}
        self.emit(
            "folds",
            place,
            test=list(map(int, test)),
            settings=settings_of(model),
            own_code=has_own_code(model),
            **tables,
            **details,
        )

    def _searched(self) -> list[tuple]:
        """The searches whose choice the open statement uses."""
        return self.open[-1]["searched"] if self.open else []

    def chosen_by(self, search: Any) -> Any:
        if (key := fit_of(search)) and not self.inside_library:
            self._searched().append(key)
        return search

    def _undefined(self, place: tuple, scores: Any) -> None:
        if np.isnan(scores).any():
            self.emit("error", place, kind="NaN", text="the fit or the score of a fold failed")

    def _cross_validate(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        bound = inspect.signature(function).bind(*args, **options)
        given = bound.arguments
        [given["X"]] = self._blanked(place, (given["X"],))
        model, X, y = given["estimator"], given["X"], given.get("y")
        self._shrink(model, place)
        if not self.job["full"] and isinstance(given.get("cv"), int) and given["cv"] > MOST_FOLDS:
            given["cv"] = MOST_FOLDS
            self.emit("shrunk", place)
        if self.deferred and self.deferred[1] is X:
            given["estimator"] = behind(self.deferred[0], model)
            self.emit("mended", place)
        result = self._unwatched(function, *bound.args, **bound.kwargs)
        value = None
        if function.__name__ in SCORED_FOLDS:
            self._undefined(place, fold_scores(result))
            value = float(np.mean(fold_scores(result)))
        groups = given.get("groups", (given.get("params") or {}).get("groups"))
        test = first_fold(model, X, y, given.get("cv"), groups)
        self._folds(place, model, X, y, test, name=function.__name__, value=value, searched=self._searched())
        return result

    def _fit(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        model, transforms = function.__self__, function.__name__ == "fit_transform"
        if type(model).__module__ == "sklearn.dummy":
            return function(*args, **options)
        args = self._blanked(place, args) if hasattr(model, "predict") else args
        if place == self.job["defer"] and transforms and args:
            self.deferred = (model, args[0])
            return args[0]
        rows = self.job["leave_out"].get(("fit", place, self.turns["fit", place] + 1))
        given = args
        if rows and args:
            args = tuple(without_rows(table, rows) for table in args[:2]) + args[2:]
            self.emit("mended", place)
        X = as_array(args[0] if args else options.get("X", getattr(model, "exog", None)))
        y = as_array(args[1] if len(args) > 1 else options.get("y", getattr(model, "endog", None)))
        self._shrink(model, place)
        self.passed(taken(model, X), y, feeds_result=transforms)
        result = self._unwatched(function, *args, **options)
        if rows and transforms:
            result = self._unwatched(model.transform, given[0])
        if hasattr(model, "best_params_") and hasattr(model, "cv_results_") and hasattr(model, "estimator"):
            self._undefined(place, getattr(model, "best_score_", 0))
            test = first_fold(model.estimator, X, y, model.cv, options.get("groups"))
            self._folds(place, model.estimator, X, y, test, tried=len(model.cv_results_["params"]))
        elif hasattr(model, "oob_score_"):
            self._folds(place, model, X, y)
        fitted = [model, getattr(model, "best_estimator_", model), model if transforms else result]
        key = self._fitted(place, fitted, taken(model, X), y, stopped_on(model, options))
        if transforms and self.open:
            self.open[-1]["used"].append(key)
        return result

    def _fitted(self, place: tuple, models: list, X: Any, y: Any, watched: Any) -> tuple:
        """Log a fit. `watched` are the features on which it stopped early."""
        traits = {
            "selects": hasattr(models[0], "get_support") and not hasattr(models[0], "variances_"),
            "own_code": has_own_code(models[0]),
            "scales": hasattr(models[0], "scale_"),
            "stopped_on": self.digest(watched),
        }
        key = self.emit("fit", place, X=self.digest(X), y=self.digest(y), searched=self._searched(), **traits)
        for model in models:
            if hasattr(model, "__dict__"):
                vars(model)[FIT_KEY] = key
        self.any_fit = True
        return key

    def _matrix(self, function: Any, _: tuple, /, *args: Any, **options: Any) -> Any:
        X, y = [*args, None, None][:2]
        X, y = as_array(options.get("data", X)), as_array(options.get("label", y))
        self.passed(X, y)
        matrix = function(*args, **options)
        self.matrices[id(matrix)] = (X, y, matrix)  # keeping it keeps its id from being used again
        return matrix

    def _train(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        """`train` or `cv` of XGBoost or LightGBM."""
        result = self._unwatched(function, *args, **options)
        matrix = args[1] if len(args) > 1 else options.get("dtrain", options.get("train_set"))
        X, y, _ = self.matrices.get(id(matrix), (None, None, None))
        if function.__name__ == "cv":
            self._folds(place, None, X, y)
            return result
        watched = [pair[0] for pair in options.get("evals") or []] or options.get("valid_sets") or [None]
        last = watched[-1] if isinstance(watched, (list, tuple)) else watched
        stopped = options.get("early_stopping_rounds") or (
            "valid_sets" in options and result.best_iteration > 0
        )
        self._fitted(place, [result], X, y, self.matrices.get(id(last), (None,))[0] if stopped else None)
        return result

    def _transform(self, function: Any, _: tuple, /, *args: Any, **options: Any) -> Any:
        fit = fit_of(function.__self__)
        if fit and self.open:
            self.passed(*args[:1])
            self.open[-1]["used"].append(fit)
        return function(*args, **options)

    def _predict(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        args = self._blanked(place, args)
        X = args[0] if args else options.get("X", options.get("data"))
        X = taken(function.__self__, as_array(self.matrices.get(id(X), (X,))[0]))
        self.passed(X)
        result = self._unwatched(function, *args, **options)
        table, out = self.digest(X), self.digest(as_array(result))
        if table and out:
            self.emit("predict", place, X=table, out=out, fit=fit_of(function.__self__))
            if self.open:
                self.open[-1]["reads"].append(out)
        elif not table:
            self.emit("predict_few", place, fit=fit_of(function.__self__))
        return result

    def _score(self, function: Any, place: tuple, /, *args: Any, **options: Any) -> Any:
        value = self._unwatched(function, *self._blanked(place, args), **options)
        given = [*args, *(options[name] for name in ("X", "y") if name in options)]
        if len(given) > 1 and hasattr(function.__self__, "predict"):
            predicted = self._predict(function.__self__.predict, place, given[0])
            self._scored(place, "score", [given[1], predicted], value)
        return value

    def sweep(self, values: Any) -> Any:
        """Shorten a long range of refits."""
        if self.job["full"] or not isinstance(values, range) or len(values) <= TURNS:
            return values
        self.emit("shrunk", ())
        return values[:TURNS]
