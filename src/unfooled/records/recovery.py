"""The outcome of a parameter recovery or a model recovery."""

from typing import Literal

from unfooled.records.base import Record

RecoveryStatus = Literal["pass", "fail", "inconclusive"]


class RecoveredParameter(Record):
    name: str
    status: RecoveryStatus
    reason: str
    slope: float | None
    bias: float | None
    """Mean error over the SD of the true values."""
    rmse: float | None
    correlation: float | None
    coverage: float | None
    """Share of intervals that hold the truth; None when the fit gives no intervals."""
    truth: list[float]
    estimates: list[float]
    correlations: dict[str, float | None] = {}
    """With each other parameter's estimates. The true values are independent, so these show trade-offs."""


class RecoveredModel(Record):
    """One row of the confusion matrix: the data sets that were simulated from this model."""

    name: str
    status: RecoveryStatus
    wins: dict[str, float]
    """The share that each fitted model won. Ties are split."""
    lower: float
    upper: float
    """A 90% interval on its own share."""
    undecided: int
    """Data sets with no winner, since a fit failed."""
    parameters: list[RecoveredParameter]
    """Its own fit's, where that returns them. They do not decide."""


def _aligned(rows: list[list[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]


def _parameter_row(parameter: RecoveredParameter) -> list[str]:
    numbers = (parameter.slope, parameter.bias, parameter.rmse, parameter.correlation)
    others = {name: r for name, r in parameter.correlations.items() if r is not None}
    closest = max(others, key=lambda name: abs(others[name]), default=None)
    return [
        parameter.name,
        *("-" if value is None else f"{value:.3g}" for value in numbers),
        f"{closest} {others[closest]:+.2f}" if closest else "-",
        parameter.status,
    ]


class Recovery(Record):
    name: str
    status: RecoveryStatus
    reason: str
    draws: int
    failed_fits: int
    parameters: list[RecoveredParameter]
    models: list[RecoveredModel] = []
    """Of a model recovery: the confusion matrix."""
    traceback: str | None = None

    @property
    def table(self) -> list[str]:
        """As lines of text: the confusion matrix, or else a line for each parameter."""
        if self.models:
            rows = [[m.name, *(f"{share:.0%}" for share in m.wins.values()), m.status] for m in self.models]
            return _aligned([["true \\ winner", *self.models[0].wins, ""], *rows])
        header = ["parameter", "slope", "bias", "RMSE", "r", "most like", ""]
        return _aligned([header, *map(_parameter_row, self.parameters)]) if self.parameters else []

    def __str__(self) -> str:
        return "\n".join([*map(str.rstrip, self.table), f"{self.status}: {self.reason}"])
