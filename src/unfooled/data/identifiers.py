"""Columns that name rows. A model learns nothing from them but the order in which the file was made."""

import re

import numpy as np
import pandas as pd
from scipy import special

from unfooled.data.thresholds import CHANCE, EXACT, FEW, MOST
from unfooled.features.profile import TIME_NAME, words

OWNERS = "subject|patient|participant|person|customer|client|user|member|employee|account|sample|serial|row"
NAME = re.compile(
    rf"(^| )(id|uid|uuid|identifier)$|^id |^(pid|mrn)$|^({OWNERS}) ?(id|no|nr|num|number|code|names?)$"
)
"""Names that mean an identifier and nothing else, so that some values may even repeat."""
LIKELY_NAME = re.compile(rf"^(index|idx|key|name|{OWNERS})$")
CODE = re.compile(r"(?=.*\d)[\w.:/+#-]+")
"""One word with a digit in it. Sentences, sequences and chemical formulas are data for a user's own model."""


def _dealt(distinct: np.ndarray, repeats: int, columns: int) -> bool:
    """Whether sorted whole numbers avoid each other, as issued numbers do.

    A measurement is half as likely to equal another as to lie one step from it, on either side.
    """
    adjacent = int(np.count_nonzero(np.diff(distinct) == 1))
    return bool(special.bdtr(repeats, repeats + adjacent, 1 / 3) * columns < CHANCE)


def _names_rows(name: str, values: np.ndarray, columns: int) -> bool:
    distinct, counts = np.unique(values, return_counts=True)
    own = np.count_nonzero(counts == 1) / len(values)
    if own <= MOST:
        return False
    # A name with a digit, such as the gene `ID1`, is one of a series of measurements.
    spoken = "" if any(map(str.isdigit, name)) else words(name)
    if NAME.search(spoken):
        return True
    if TIME_NAME.search(spoken):
        return False
    unique = len(distinct) >= EXACT * len(values)
    if unique and LIKELY_NAME.search(spoken):
        return True
    if values.dtype.kind == "f":
        return _dealt(distinct, len(values) - len(distinct), columns)
    return unique and all(map(CODE.fullmatch, distinct))


def identifiers(features: pd.DataFrame) -> list[str]:
    """Columns of text or whole numbers in which rows have values of their own that measure nothing."""
    kinds = np.array([dtype.kind for dtype in features.dtypes])
    numbers = features.iloc[:, kinds == "f"].to_numpy()
    whole = ~(np.floor(numbers) < numbers).any(axis=0)
    columns = dict(zip(features.columns[kinds == "f"][whole], numbers.T[whole], strict=True))
    known = {name: values[~np.isnan(values)] for name, values in columns.items()}
    known |= {name: features[name].dropna().to_numpy(dtype=object) for name in features.columns[kinds == "O"]}
    return [
        name
        for name in features.columns
        if name in known
        and len(known[name]) > max(FEW, MOST * len(features))
        and _names_rows(name, known[name], len(known))
    ]
