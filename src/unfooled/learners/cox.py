"""Cox's proportional hazards model, with an L2 penalty and Efron's treatment of ties."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from unfooled.learners.solvers.penalised import Centred, Errors, penalised_fit
from unfooled.stats.outputs import Floats, Ints
from unfooled.stats.survival import RiskSets, signed, times


def cox_coefficients(columns: Centred, labels: Floats, alpha: float, tolerance: float) -> Floats:
    """(B, 1, p) for (B, n) labels; NaN where the likelihood has no maximum within reach."""
    share = np.maximum(1, (labels > 0).sum(axis=1)) / labels.shape[1]

    def errors_of(problems: Ints) -> Errors:
        sets = RiskSets(labels[problems])
        return lambda log_risks: -sets.residuals(log_risks[:, 0])[:, None]

    return penalised_fit(columns, errors_of, share, alpha, tolerance)[0]


def chance_of_event(log_hazard: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return -np.expm1(-np.exp(log_hazard))


class CoxRegression(BaseEstimator):
    """Maximises the log partial likelihood less `alpha` / 2 times the sum of the squared coefficients.

    `y` is a structured array: whether the event was seen, and then the time.

    >>> y = np.array([(True, 1), (True, 2), (False, 3), (True, 4)], dtype=[("event", bool), ("time", float)])
    >>> model = CoxRegression().fit([[3], [2], [0], [1]], y)
    >>> model.coef_.round(2).tolist(), model.predict_risk([[3], [0]], 2).round(2).tolist()
    ([0.97], [0.91, 0.12])
    """

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def fit(self, X: Any, y: NDArray) -> Self:
        if not (isinstance(self.alpha, int | float) and self.alpha >= 0):
            raise ValueError(f"`alpha` must be a number, 0 or more, not {self.alpha!r}.")
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64)
        event, time = (y[name] for name in y.dtype.names or ())
        labels = signed(time, event)[None]
        if sparse.issparse(X):
            [[self.coef_]] = cox_coefficients(Centred.of(X), labels, self.alpha, 1e-7)
        else:
            left, lengths, axes = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
            lengths *= lengths > 1e-12 * lengths[0]
            principal = Centred(left * lengths, np.zeros(len(lengths)), lengths**2)
            [[self.coef_]] = cox_coefficients(principal, labels, self.alpha, 1e-7) @ axes
        if not np.isfinite(self.coef_).all():
            raise ValueError("The Cox model did not converge. Give `alpha` a larger value.")
        self.intercept_ = -float(np.mean(X @ self.coef_))
        sets = RiskSets(labels)
        self.times_ = times(sets.y[sets.event])
        self.log_baseline_ = sets.log_baseline((X @ self.coef_ + self.intercept_)[None])[sets.event]
        return self

    def predict(self, X: Any) -> Floats:
        """The log hazard ratio against the mean training row."""
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        # A matrix product can round identical rows apart, which would break their tie in a ranking.
        return (X @ self.coef_ if sparse.issparse(X) else (X * self.coef_).sum(axis=1)) + self.intercept_

    def predict_risk(self, X: Any, time: float | Floats) -> Floats:
        """The probability of the event by this time, or by each row's own."""
        baseline = np.append(-np.inf, self.log_baseline_)[np.searchsorted(self.times_, time, side="right")]
        return chance_of_event(baseline + self.predict(X))
