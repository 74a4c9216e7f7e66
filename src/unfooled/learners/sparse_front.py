"""What goes in front of built-in models and class paths when the features are sparse."""

from typing import Any

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

COMPONENTS = 30


def for_sparse(pipeline: Pipeline, X: Any, *, reduced: bool) -> Pipeline:
    """Columns are scaled but not centred. If `reduced`, the model gets their leading components."""
    steps: list[tuple[str, Any]] = [("scale", StandardScaler(with_mean=False))]
    if np.isnan(X.data).any():
        steps.insert(0, ("impute", SimpleImputer(keep_empty_features=True)))
    if reduced:
        steps.append(("reduce", TruncatedSVD(min(COMPONENTS, X.shape[1]), n_iter=2, random_state=0)))
    [(name, _), last] = pipeline.steps
    return Pipeline([(name, Pipeline(steps)), last])


def with_usual_penalty(pipeline: Pipeline, columns: int) -> Pipeline:
    """A penalty of the number of columns: beforehand, the linear predictor is expected to have an SD of 1."""
    model = pipeline["model"]
    model.set_params(**{"C": 1 / columns} if isinstance(model, LogisticRegression) else {"alpha": columns})
    return pipeline
