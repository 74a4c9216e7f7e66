"""One model's imported runs against the baseline's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from unfooled.claims.replicates import centre
from unfooled.data.runs import RunTable
from unfooled.plan.decision import Decision
from unfooled.plan.runs import Runs
from unfooled.records.candidates import Replicate
from unfooled.records.entries import Estimate
from unfooled.stats.intervals import combined_error
from unfooled.stats.outputs import Floats


def counted(table: RunTable, plan: Runs, *, sealed: bool) -> pd.DataFrame:
    """The runs of one phase that count. A failed run that was later repeated gives way to the repeat."""
    runs = table.runs[table.runs.sealed == sealed]
    good, failed = runs[~runs.failed], runs[runs.failed]
    if plan.on_failure != "worst":
        return good
    worst = (good.score * table.sign).groupby(good.level).min() * table.sign
    both = pd.concat([good, failed.assign(score=failed.level.map(worst))]).dropna(subset="score")
    repeated = both.failed & both.duplicated(["candidate", "level", "replicate"]) & bool(plan.replicate)
    return both[~repeated].sort_index()


def _seed(text: str) -> int | str | None:
    return int(text) if text.isascii() and text.isdigit() and text == str(int(text)) else text or None


def level_centre(runs: pd.DataFrame, values: pd.Series, decision: Decision) -> float:
    """The centre inside each level, averaged over the levels."""
    return float(np.mean([centre(part.to_numpy(), decision) for _, part in values.groupby(runs.level)]))


def replicates(runs: pd.DataFrame) -> list[Replicate]:
    gains = runs.get("gain", pd.Series(np.nan, index=runs.index))
    return [
        Replicate(seed=_seed(seed), score=score, gain=None if np.isnan(gain) else gain, level=level or None)
        for seed, score, gain, level in zip(runs.replicate, runs.score, gains, runs.level, strict=True)
    ]


@dataclass
class Comparison:
    own: pd.DataFrame
    baseline: pd.DataFrame
    sign: int
    plan: Runs

    @cached_property
    def paired(self) -> bool:
        """By replicate, or by level where each level has one run of each."""
        single = not (self.own.level.duplicated().any() or self.baseline.level.duplicated().any())
        return self.plan.replicate is not None or (self.plan.within is not None and single)

    @cached_property
    def runs(self) -> pd.DataFrame:
        """The candidate's runs, each with its gain where it has a partner."""
        if not self.paired:
            return self.own
        keys = ["level", "replicate"]
        partner = self.own[keys].merge(self.baseline.drop_duplicates(keys), on=keys, how="left").score
        return self.own.assign(gain=((self.own.score - partner.to_numpy()) * self.sign))

    @cached_property
    def terms(self) -> list[tuple[Floats, float]]:
        """Independent samples with weights: the gain is the weighted sum of their centres."""
        if self.paired:
            pairs = self.runs.dropna(subset="gain")
            parts = [part.to_numpy() for _, part in pairs.gain.groupby(pairs.level)]
            if parts and max(map(len, parts)) == 1:
                parts = [np.concatenate(parts)]
            return [(part, 1 / len(parts)) for part in parts]
        levels = sorted(set(self.own.level) & set(self.baseline.level))
        return [
            (runs.score[runs.level == level].to_numpy(), side * self.sign / len(levels))
            for level in levels
            for runs, side in ((self.own, 1), (self.baseline, -1))
        ]

    def gain(self, decision: Decision) -> float:
        return sum(weight * centre(values, decision) for values, weight in self.terms)

    @cached_property
    def estimate(self) -> Estimate | None:
        """The mean gain with its standard error; None when the runs do not vary, or are too few."""
        error = (
            combined_error([values for values, _ in self.terms], [w for _, w in self.terms])
            if self.terms
            else None
        )
        return Estimate(gain=self.gain(Decision()), error=error[0], df=error[1]) if error else None

    def resampled(self, number: int, decision: Decision) -> tuple[float, float]:
        """The gain in and out of bootstrap bag `number`. Paired candidates get the same draw."""
        inside = outside = 0.0
        for place, (values, weight) in enumerate(self.terms):
            drawn = np.random.default_rng([number, place]).integers(len(values), size=len(values))
            rest = np.delete(values, drawn)
            inside += weight * centre(values[drawn], decision)
            outside += weight * centre(rest if len(rest) else values, decision)
        return inside, outside
