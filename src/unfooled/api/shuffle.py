"""The shuffle test from Python."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer_names

from unfooled import limits
from unfooled.api.analysis import implied_task, make_candidate
from unfooled.api.folds import make_folding
from unfooled.api.inputs import make_problem
from unfooled.api.progress import Counter
from unfooled.candidates.contract import Candidate, Predictor, Setup
from unfooled.candidates.model import Model
from unfooled.candidates.shuffles import Null, Progress
from unfooled.checks.screening import screen
from unfooled.checks.shuffle_leak import finding, shuffle_leak
from unfooled.design.folds import Folding
from unfooled.design.shuffles import Shuffler, shuffle_p_value
from unfooled.errors import UserError
from unfooled.learners.preprocessing import is_preprocessed
from unfooled.plan.decision import Direction
from unfooled.records.base import Check, finite
from unfooled.stats.metrics import METRICS
from unfooled.stats.outputs import Floats, Fold

Work = Callable[[tuple[int, int], Progress | None], Null]
WORTH_WORKERS = 3
"""Seconds of work below which starting other processes costs more than it saves."""
WARM_UP = 0.5
"""Seconds before the pace says anything: the first shuffles pay for all that is shared."""


@dataclass(frozen=True)
class ShuffleResult:
    """What `shuffle_test` found. Print it for a summary."""

    score: float | None
    """The real labels' score; None if the metric is undefined."""
    null_scores: Floats
    p_value: float | None
    """None when a score is undefined, or there are fewer than 20 distinct shuffles."""
    leak: bool | None
    """None when it cannot be told."""
    checks: list[Check]
    """Each finding, with its remedy."""
    path: str
    """The block solver that ran, or plain refits."""
    folds: list[Fold]

    @property
    def passed(self) -> bool:
        """A p-value, no leak, and no other failed check, such as a positive control that found nothing."""
        failed = any(check.status == "fail" for check in self.checks)
        return self.p_value is not None and self.leak is False and not failed

    def __str__(self) -> str:
        score, p = (
            ("undefined" if value is None else f"{value:.3g}") for value in (self.score, self.p_value)
        )
        lines = [
            (
                f"Score {score}; mean of {len(self.null_scores):,} shuffles {self.null_scores.mean():.3f}; p"
                f" = {p}."
            ),
            {True: "Leak: yes.", False: "Leak: none found.", None: "Leak: cannot tell."}[self.leak],
        ]
        for check in self.checks:
            if check.status in ("fail", "warn") or (check.status != "pass" and check.remedy):
                lines.append(f"[{check.status}] {check.id}: {check.summary} {check.remedy or ''}".rstrip())
        return "\n".join(lines)


def _spread(work: Work, remote: Work, shuffles: int, n_jobs: int, counter: Counter) -> Null:
    """Run shuffles 0 to `shuffles`: here, or in other processes if the first few show that it would pay."""
    if n_jobs == 1:
        return work((0, shuffles), counter)
    from joblib import Parallel, delayed, effective_n_jobs

    parts, first = [], 0
    while first <= shuffles and (
        first < 5 or counter.seconds_left < WORTH_WORKERS or counter.seconds < WARM_UP
    ):
        last = min(shuffles, 4 * first)
        parts.append(work((first, last), counter))
        first = last + 1
    edges = np.unique(np.linspace(first, shuffles + 1, 8 * effective_n_jobs(n_jobs) + 1).astype(int))
    jobs = [delayed(remote)((int(start), int(stop) - 1), None) for start, stop in pairwise(edges)]
    for part in Parallel(n_jobs, return_as="generator")(jobs) if jobs else []:
        parts.append(part)
        counter(len(part.scores))
    scores, leaks = np.concatenate([part.scores for part in parts]), np.hstack([part.leaks for part in parts])
    return Null(scores, leaks, parts[0].enough, parts[0].conclusive)


def _screened(candidate: Candidate, predictor: Predictor) -> tuple[list[Check], bool]:
    """The workflow's screening, and whether the shortcut held.

    A stock estimator has no code to probe, and probing it would cost more than its shuffles do.
    """
    if not predictor.library_only:
        found = screen(candidate, predictor)
        return found.checks, found.fast
    setup = predictor.setup
    first = 1 if predictor.exact else 0
    if mismatch := predictor.verify(Shuffler(setup.folding, setup.seed).labels(first, 1), folds=1):
        warnings.warn(mismatch, stacklevel=4)
    return [], mismatch is None


def _tested(candidate: Candidate, setup: Setup, shuffles: int, n_jobs: int, progress: bool) -> ShuffleResult:
    predictor, folding = candidate.bind(setup), setup.folding
    checks, fast = _screened(candidate, predictor)
    may_leak = folding.pooled or not predictor.library_only

    def work(span: tuple[int, int], progress: Progress | None) -> Null:
        return predictor.null(span, leak=may_leak, progress=progress)

    def remote(span: tuple[int, int], progress: Progress | None) -> Null:
        return candidate.bind(replace(setup, fast=fast)).null(span, leak=may_leak)

    null = _spread(work, remote, shuffles, n_jobs, Counter(shuffles + 1, "runs", shown=progress))
    natural = predictor.sign * null.scores
    score = natural[0] if predictor.exact else candidate.bind(replace(setup, fast=False)).real_run()[0]
    if may_leak:
        checks = [*checks, shuffle_leak(null, pooled=folding.pooled, sign=predictor.sign)]
    else:
        checks = [finding("pass", "A stock estimator that unfooled fits is never given a test label.")]
    p_value = shuffle_p_value(null.scores[0], null.scores[1:]) if null.enough else None
    if p_value is None:
        undefined = f"`{setup.problem.metric.name}` is undefined on some folds"
        why = undefined if null.enough else "there are under 20 distinct shuffles"
        warnings.warn(f"There is no p-value: {why}.", stacklevel=3)
    return ShuffleResult(
        finite(score), natural[1:], p_value, _leak(checks), checks, predictor.path, list(folding.folds)
    )


def _leak(checks: list[Check]) -> bool | None:
    statuses = {check.status for check in checks if check.id in ("shuffle_leak", "label_probe")}
    return True if "fail" in statuses else False if "pass" in statuses else None


def shuffle_test(
    analysis: Any,
    X: Any,
    y: Any,
    kind: str = "model",
    groups: Any = None,
    metric: str | None = None,
    shuffles: int = 199,
    folds: Any = 5,
    seed: int = 0,
    n_jobs: int = 1,
    *,
    site: Any = None,
    time: Any = None,
    within: Any = None,
    tune: dict[str, list] | None = None,
    task: str | None = None,
    positive: Any = None,
    direction: Direction | None = None,
    progress: bool = True,
) -> ShuffleResult:
    """Score an analysis on the real labels and on shuffled ones, and test it for leaks.

    The folds stay fixed and labels move only inside them, so that
    p = (1 + shuffles that score at least as well) / (1 + shuffles) is exact. Where the folds are too small
    for that, as with leave-one-out, labels move between them.

    `analysis` depends on `kind`:

    - "model": an estimator, a function from a seed to one, or a built-in name.
    - "procedure": `predict(X, y, folds, seed)`, returning one out-of-fold prediction a row.
    - "score": `f(X, y) -> float`, with `metric` saying what it returns.

    `metric` is a scikit-learn scorer's name; by default accuracy, or R² for a regression. `folds` is a
    number, a splitter or a list of (train, test). `groups`, `site`, `time` and `within` have one value a row,
    and mean what they do in a plan. `tune` is a grid of the model's settings, searched on inner folds that
    keep to that structure. `direction` says which is better for your own metric, `higher` or `lower`.

    >>> from sklearn.datasets import load_iris
    >>> result = shuffle_test("knn", *load_iris(return_X_y=True), shuffles=99)
    >>> result.p_value, result.leak
    (0.01, False)
    """
    if not 2 <= shuffles <= limits.SHUFFLES:
        raise UserError(f"`shuffles` is {shuffles}; it must be from 2 to {limits.SHUFFLES:,}.")
    if direction not in (None, "higher", "lower"):
        raise UserError(f"`direction` is `{direction}`; it must be `higher` or `lower`.")
    if direction == "lower" and metric in (None, *get_scorer_names()):
        raise UserError("Higher is better for every scikit-learn scorer. Give your loss's name as `metric`.")
    structure = {"groups": groups, "site": site, "time": time, "within": within}
    problem = make_problem(
        X,
        y,
        implied_task(analysis, metric, task),
        metric if kind != "score" or metric in METRICS else None,
        positive,
        structure,
        int(folds) if isinstance(folds, int | np.integer) else 5,
        scored=kind != "score",
        direction=direction,
    )
    candidate, problem = make_candidate(analysis, kind, problem, metric, direction)
    if tune:
        if not isinstance(candidate, Model):
            raise UserError("`tune` applies to a model only.")
        prefix = "model__" if is_preprocessed(candidate.build(seed)) else ""
        candidate = replace(candidate, grid={prefix + name: list(values) for name, values in tune.items()})
    folding = make_folding(problem, folds, seed) if candidate.predicts else Folding(problem.design, [])
    return _tested(candidate, Setup(problem, folding, seed, fast=True), shuffles, n_jobs, progress)
