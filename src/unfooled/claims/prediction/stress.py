"""Warnings about a nominee: does it need look-alike rows to learn from, and would one feature do?"""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from unfooled.candidates.constant import Constant
from unfooled.candidates.contract import Candidate, Problem, Setup
from unfooled.candidates.planned import planned_candidate
from unfooled.claims.prediction.exploration import Exploration
from unfooled.design.folds import Folding, make_folds
from unfooled.errors import AnalysisError, UserError
from unfooled.features.table import TableFeatures
from unfooled.plan.candidates import CandidatePlan
from unfooled.records.base import Check, Finder
from unfooled.stats.outputs import Floats, Ints, joined
from unfooled.stats.segments import codes

neighbours = Finder("stress_neighbours", "stability")
clusters = Finder("stress_clusters", "stability")
single = Finder("single_feature", "practical_significance")

MOST_ROWS = 2_000
NEIGHBOURHOOD = 10
"""Rows, about as many as one subject often gives."""
FEW_CLUSTERS = 4
"""About as many as a study often has sites."""
KEPT_WITHOUT_NEIGHBOURS, KEPT_WITHOUT_CLUSTER = 0.6, 0.25
"""Of the gain. An honest model hardly misses a few similar rows, but may miss a whole region."""


class _Test(NamedTuple):
    finding: Finder
    clusters: int
    least_kept: float
    withheld: str
    sources: str
    key: str


def _standardised(values: Floats) -> Floats:
    with warnings.catch_warnings(action="ignore"):
        spread = np.nanstd(values, axis=0)
        return np.nan_to_num((values - np.nanmean(values, axis=0)) / np.where(spread > 0, spread, 1))


def _clusters(points: Floats, count: int) -> Ints:
    from sklearn.cluster import KMeans

    with warnings.catch_warnings(action="ignore"):
        return codes(KMeans(count, n_init=1, random_state=0).fit_predict(points))


def _pooled_score(candidate: Candidate, problem: Problem, unit: Ints, seed: int, *, fast: bool) -> float:
    """Over folds of these units. Such folds differ in their labels, so rows compare across them."""
    folds = make_folds(replace(problem.design, unit=unit), 5, seed).folds
    folding, labels = Folding(problem.design, folds), problem.design.y[None]
    outputs = candidate.bind(Setup(problem, folding, seed, fast=fast)).predict(labels)
    sample = problem.sample(labels[:, folding.tested], outputs, problem.design.stratum[folding.tested])
    return float(problem.metric(sample)[0])


def stress_tests(exploration: Exploration, name: str, *, fast: bool) -> list[Check]:
    """Only where the plan declares no groups and no time, so that there may be some that nobody recorded."""
    plan, problem = exploration.plan, exploration.problem(name)
    if plan.table.group or problem.design.clock or len(problem.design.y) < FEW_CLUSTERS * NEIGHBOURHOOD:
        return []
    seed, candidate = plan.replicates.seeds[0], exploration.candidate(name)
    rows = np.sort(np.random.default_rng(seed).permutation(len(problem.design.y))[:MOST_ROWS])
    problem = replace(problem, features=problem.features.take(rows), design=problem.design.rows(rows))
    points = _standardised(problem.features.dense())
    tests = [
        _Test(
            neighbours,
            len(rows) // NEIGHBOURHOOD,
            KEPT_WITHOUT_NEIGHBOURS,
            "each row's nearest neighbours",
            "subjects",
            "group",
        ),
        _Test(
            clusters,
            FEW_CLUSTERS,
            KEPT_WITHOUT_CLUSTER,
            "a whole cluster of rows",
            "sites or batches",
            "site",
        ),
    ]
    found: list[Check] = []
    for finding, count, least, withheld, sources, key in tests:
        try:
            if not found:
                floor = _pooled_score(Constant(), problem, problem.design.unit, seed, fast=False)
                usual = _pooled_score(candidate, problem, problem.design.unit, seed, fast=fast)
            stressed = _pooled_score(candidate, problem, _clusters(points, count), seed, fast=fast)
        except (UserError, AnalysisError):
            continue
        if not (usual > floor and np.isfinite(stressed)):
            continue
        kept = max(0.0, (stressed - floor) / (usual - floor))
        summary = (
            f"With {withheld} withheld from training, it keeps {min(1, kept):.0%} of its gain over a"
            " constant."
        )
        if kept >= least:
            found.append(finding("pass", summary, subject=name))
        else:
            summary += (
                f" It may be recognising {sources} that no column records, or a real pattern that is local."
            )
            remedy = f"If the rows come from {sources}, record which, and declare that column as the `{key}`."
            found.append(finding("warn", summary, remedy, subject=name))
    return found


def _most_telling(values: Floats, lines: Floats) -> int:
    return int(np.sum((_standardised(lines.T).T @ _standardised(values)) ** 2, axis=0).argmax())


def single_feature(exploration: Exploration, name: str, score: float) -> list[Check]:
    """`score` is the nominee's on the first replicate, higher for better. Each fold picks its feature."""
    problem, folding = exploration.problem(name), exploration.folding()
    y = problem.design.y
    lines = problem.target.lines(y).astype(float)
    numbers = problem.features.telling(lines).frame().select_dtypes("number")
    if problem.features.shape[1] < 2 or numbers.empty:
        return []
    values = numbers.to_numpy(dtype=float, na_value=np.nan)
    linear = planned_candidate(CandidatePlan(model="linear"), problem.target, problem.metric)
    chosen, parts = [], []
    for number, (train, _) in enumerate(folding.folds):
        chosen.append(_most_telling(values[train], lines[:, train]))
        alone = replace(problem, features=TableFeatures(numbers.iloc[:, chosen[-1:]]))
        parts.append(linear.bind(Setup(alone, folding, 0, only=number, fast=True)).predict(y[None]))
    own = float(problem.metric(problem.out_of_fold(y[None], joined(parts, axis=1), folding))[0])
    if not np.isfinite(own):
        return []
    column, sign = numbers.columns[int(np.bincount(chosen).argmax())], problem.metric.sign
    summary = (
        f"The best single feature, most often `{column}`, scores {sign * own:.3g} by itself, against"
        f" {sign * score:.3g} for `{name}`."
    )
    if own < score:
        return [single("pass", summary, subject=name)]
    remedy = "If that feature was known to matter, make it the baseline: list it in `data.confounds`."
    return [single("warn", f"{summary} So the others add nothing.", remedy, subject=name)]
