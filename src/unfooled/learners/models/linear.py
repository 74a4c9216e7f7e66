"""The usual linear model for the task: logistic for classes, ridge for regression, Cox's for survival."""

from unfooled.learners.cox import CoxRegression
from unfooled.learners.models.logistic import classifier
from unfooled.learners.models.ridge import regressor

__all__ = ["classifier", "regressor", "survival"]


def survival() -> CoxRegression:
    return CoxRegression()
