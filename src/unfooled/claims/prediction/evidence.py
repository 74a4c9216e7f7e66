"""One candidate's evidence, gathered from its jobs and set beside the baseline's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unfooled.candidates.shuffles import Null
from unfooled.checks.shuffle_leak import shuffle_leak
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.replicates import centre, spread_of
from unfooled.design.shuffles import shuffle_p_value
from unfooled.paper.measures import ANY_NUMBER, measure_of
from unfooled.records.base import Check, Finder
from unfooled.records.candidates import Replicate, Shuffles, Spread
from unfooled.records.evidence import Evidence, Predicted, Replicated, Screen, Shuffled
from unfooled.stats.intervals import corrected_error, t_interval
from unfooled.stats.outputs import Floats
from unfooled.stats.packing import unpack_outputs
from unfooled.stats.sample import Sample

ran = Finder("code_runs", "correctness")
defined = Finder("metric_defined", "comparability")
_VARIES = {
    "both": "Replicates vary the folds and the model's seed",
    "split": "Replicates vary the folds, not the model's seed",
    "model": "Replicates vary the model's seed, not the folds",
}


@dataclass
class CandidateEvidence:
    """All that the jobs of one candidate found."""

    exploration: Exploration
    name: str
    screen: Screen
    replicated: list[Replicated]
    shuffled: list[Shuffled]

    @property
    def failure(self) -> Evidence | None:
        jobs: list[Evidence] = [self.screen, *self.replicated, *self.shuffled]
        return next((job for job in jobs if job.failure), None)

    @cached_property
    def runs(self) -> list[Predicted]:
        return [run for job in self.replicated for run in job.runs]

    @cached_property
    def scores(self) -> Floats:
        """Higher for better, so a loss is negated."""
        return self.screen.sign * np.array([run.score for run in self.runs], dtype=float)

    @cached_property
    def samples(self) -> list[Sample]:
        """Each replicate's out-of-fold sample; none for a `score` function."""
        problem = self.exploration.bare_problem
        return [
            problem.out_of_fold(
                problem.design.y[None], unpack_outputs(run.outputs), self.exploration.folding(run.seed)
            )
            for run in self.runs
            if run.outputs
        ]

    @cached_property
    def null(self) -> Null | None:
        done = [batch for batch in self.shuffled if batch.usable]
        if not done or self.failure:
            return None
        scores = np.array([score for batch in done for score in batch.scores], dtype=float)
        leaks = np.hstack([np.reshape(batch.leaks, (-1, len(batch.scores))) for batch in done])
        return Null(scores, leaks, done[0].enough, done[0].conclusive)

    @cached_property
    def checks(self) -> list[Check]:
        """The findings on whether its numbers can be trusted."""
        found = list(self.screen.checks)
        if self.failure:
            remedy = (
                "Mend the code, or remove the candidate. If the cause lay elsewhere, delete the candidate's "
                "folder under `results/candidates` to try it again."
            )
            found.append(ran("fail", str(self.failure.failure), remedy))
        elif not np.isfinite(self.scores).all():
            summary = f"`{self.exploration.metric.name}` is undefined on its out-of-fold predictions."
            found.append(
                defined(
                    "fail",
                    summary,
                    "Labels must vary inside folds, sites and time blocks. Or use another metric.",
                )
            )
        elif self.null:
            candidates = len(self.exploration.plan.compared)
            found.append(
                shuffle_leak(
                    self.null,
                    candidates=candidates,
                    library_only=self.screen.library_only,
                    sign=self.screen.sign,
                )
            )
        return [check.model_copy(update={"subject": self.name}) for check in found]

    def shuffles(self, bar: Floats | None) -> Shuffles | None:
        """`bar` is the score that it needs in each shuffle to be the best candidate."""
        if self.null is None or not self.null.enough or not np.isfinite(self.null.scores[0]):
            return None
        observed, null = self.null.scores[0], self.null.scores[1:]
        numbers = null[np.isfinite(null)] if np.isfinite(null).any() else self.null.scores[:1]
        padding = 1e-6 * max(1e-6, np.abs(numbers).max())
        counts, edges = np.histogram(numbers, 30, (numbers.min() - padding, numbers.max() + padding))
        return Shuffles(
            count=len(null),
            observed=observed,
            mean=numbers.mean(),
            sd=numbers.std(),
            p_value=shuffle_p_value(observed, null),
            p_adjusted=None if bar is None else shuffle_p_value(observed, bar),
            edges=edges.tolist(),
            counts=counts.tolist(),
            path=self.shuffled[0].path,
        )

    @cached_property
    def fold_scores(self) -> Floats:
        """(replicates, folds). R² is taken against the variance of all rows, so that folds add up."""
        metric = self.exploration.metric
        table = []
        for run, sample in zip(self.runs, self.samples, strict=True):
            folding = self.exploration.folding(run.seed)
            weights = (folding.fold[folding.tested] == np.arange(len(folding.folds))[:, None]).astype(float)
            if metric.name == "r2":
                squares = sample.weighted(weights).mean((sample.y - sample.outputs.predictions) ** 2)
                table.append(1 - squares / sample.y.var())
            else:
                table.append(metric(sample.weighted(weights)))
        return np.array(table)

    @property
    def repeats_itself(self) -> bool:
        return len({run.outputs for run in self.runs}) == 1

    def _within_range(
        self, interval: tuple[float, float], gain: float, baseline: "CandidateEvidence"
    ) -> tuple[float, float]:
        """No limit on a gain may stand for a score that the metric cannot take."""
        exploration = self.exploration
        measure = measure_of(exploration.metric, exploration.target)
        worst, best = sorted(measure.sign * bound for bound in measure.bounds or ANY_NUMBER)
        level = centre(baseline.scores, exploration.plan.decision)
        return max(interval[0], min(gain, worst - level)), min(interval[1], max(gain, best - level))

    def against(self, baseline: "CandidateEvidence") -> tuple[list[Replicate], Spread]:
        plan, design = self.exploration.plan, self.exploration.design
        replicates = [
            Replicate(seed=run.seed, score=score, gain=gain)
            for run, score, gain in zip(self.runs, self.scores, self.scores - baseline.scores, strict=True)
        ]
        if self.repeats_itself and baseline.repeats_itself:
            varies = (
                "There is a single replicate."
                if len(self.runs) == 1
                else "The folds are fixed and the analysis is deterministic, so every replicate is the same."
            )
            return replicates, spread_of(
                replicates, None, f"{varies} Variation over splits and seeds was not measured."
            )
        fixed = design.forward or plan.replicates.vary == "model"
        gains = self.fold_scores - baseline.fold_scores
        error = corrected_error(gains.mean(axis=0, keepdims=True) if fixed else gains)
        middle = centre(self.scores - baseline.scores, plan.decision)
        interval = t_interval(middle, *error, plan.decision.alpha) if error and error[0] > 0 else None
        interval = interval and self._within_range(interval, middle, baseline)
        varies = (
            f"{_VARIES['model' if fixed else plan.replicates.vary]}. All use the same rows, so they say"
            " little about new ones."
        )
        return replicates, spread_of(replicates, interval, varies)
