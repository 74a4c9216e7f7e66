"""Where the features come from."""

from typing import Any

import numpy as np
import pandas as pd

from unfooled.errors import UserError
from unfooled.features.contract import Features
from unfooled.features.table import TableFeatures


def features_of(X: Any) -> Features:
    """The features of a DataFrame, or of anything that can be made an array."""
    if isinstance(X, pd.DataFrame):
        features: Features = TableFeatures(X)
    else:
        features = Features(X.toarray() if hasattr(X, "toarray") else np.asarray(X))
    if len(features.shape) != 2 or 0 in features.shape:
        raise UserError(f"`X` has shape {features.shape}. Give one row a case and one column a feature.")
    return features
