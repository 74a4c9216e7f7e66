"""The best that can be done without features: one prediction for each site."""

from numpy.typing import NDArray

from unfooled.candidates.contract import Candidate, Predictor, Problem, Setup
from unfooled.stats.outputs import Ints, Outputs, joined
from unfooled.stats.search import Found


def constant_outputs(
    problem: Problem, labels: NDArray, train: Ints, test: Ints, found: Found | None = None
) -> Outputs:
    site = problem.design.site
    found = {} if found is None else found
    by_site = problem.target.constant(
        problem.metric, labels[:, train], site[train], int(site.max()) + 1, found
    )
    return by_site.rows(site[test])


class _Bound(Predictor):
    path = "closed form"
    library_only = True

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.found: Found = {}

    def predict(self, labels: NDArray, *, scores: bool = True) -> Outputs:
        return joined(
            [constant_outputs(self.setup.problem, labels, *fold, self.found) for fold in self.setup.folds],
            axis=1,
        )


class Constant(Candidate):
    """The default baseline."""

    uses_features = False
    settings = {"model": "constant"}

    def bind(self, setup: Setup) -> Predictor:
        return _Bound(setup)
