"""What a paper calls each of scikit-learn's scorers, and the values that it can take. Imports no NumPy."""

from math import inf
from typing import NamedTuple


class Plain(NamedTuple):
    name: str
    bounds: tuple[float, float] | None = (0, 1)
    """None where they are not known."""
    sign: int = 1
    """-1 where the scorer is the negative of what a paper reports."""
    ranks: bool = False
    """Whether it compares rows with each other, and so only inside a site or a period."""

    def within(self, cells: str | None) -> str:
        """
        >>> plain("roc_auc").within("sites"), plain("accuracy").within("sites")
        ('AUC within sites', 'accuracy')
        """
        return f"{self.name} within {cells}" if cells and self.ranks else self.name


def _loss(name: str, highest: float = inf) -> Plain:
    return Plain(name, (0, highest), -1)


_RATES = {"precision": "positive predictive value", "recall": "sensitivity", "f1": "F1", "jaccard": "Jaccard"}
_PLAIN = {
    "roc_auc": Plain("AUC", ranks=True),
    "roc_auc_ovr": Plain("mean one-against-rest AUC", ranks=True),
    "roc_auc_ovr_weighted": Plain("weighted one-against-rest AUC", ranks=True),
    "roc_auc_ovo": Plain("mean pairwise AUC", ranks=True),
    "roc_auc_ovo_weighted": Plain("weighted pairwise AUC", ranks=True),
    "average_precision": Plain("average precision", ranks=True),
    "c_index": Plain("C-index", ranks=True),
    "auc_at_horizon": Plain("AUC at the horizon", ranks=True),
    "neg_brier_at_horizon": _loss("Brier score at the horizon", 1),
    "accuracy": Plain("accuracy"),
    "balanced_accuracy": Plain("balanced accuracy"),
    "matthews_corrcoef": Plain("Matthews correlation", (-1, 1)),
    **{rate: Plain(name) for rate, name in _RATES.items()},
    **{
        f"{rate}_{average}": Plain(f"{average} {name}")
        for rate, name in _RATES.items()
        for average in ("micro", "macro", "weighted")
    },
    "neg_log_loss": _loss("log loss"),
    "neg_brier_score": _loss("Brier score", 1),
    "r2": Plain("R²", (-inf, 1)),
    "explained_variance": Plain("explained variance", (-inf, 1)),
    "neg_mean_squared_error": _loss("mean squared error"),
    "neg_root_mean_squared_error": _loss("root mean squared error"),
    "neg_mean_absolute_error": _loss("mean absolute error"),
    "neg_median_absolute_error": Plain("median absolute error", None, -1),
    "neg_max_error": Plain("largest error", None, -1),
    "neg_mean_absolute_percentage_error": _loss("mean absolute relative error"),
    "neg_mean_squared_log_error": _loss("mean squared log error"),
    "neg_root_mean_squared_log_error": _loss("root mean squared log error"),
    "neg_mean_gamma_deviance": _loss("mean gamma deviance"),
    "neg_mean_poisson_deviance": _loss("mean Poisson deviance"),
}


def plain(scorer: str) -> Plain:
    """A scorer that has no plain name keeps its own."""
    return _PLAIN.get(scorer, Plain(scorer, None))
