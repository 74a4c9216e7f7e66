"""What each job of a claim of effects does."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from unfooled.checks.versions import version_sets
from unfooled.claims.contract import E
from unfooled.claims.describe import counted
from unfooled.claims.effects.columns import Columns
from unfooled.claims.effects.evidence import Maxima, Screened
from unfooled.claims.effects.family import Family, defined
from unfooled.claims.effects.jobs import EffectsJobs
from unfooled.claims.effects.own import Own
from unfooled.claims.effects.screening import enough_units, of_the_columns, testable
from unfooled.claims.effects.selection import explored_effects, worth_a_look
from unfooled.claims.effects.vetting import vetted
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.prediction.preview import describe_table
from unfooled.claims.unfitted import require_plain_target, split_checks
from unfooled.claims.unfitted_work import UnfittedWork
from unfooled.design import Design
from unfooled.errors import AnalysisError, UserError, listing
from unfooled.features.sparse import MATRIX, SKETCHES, named_features
from unfooled.files import digest
from unfooled.paper.cohorts import headcount
from unfooled.records.base import Check, Finder, blocking
from unfooled.records.effects import Effect, EffectsTest
from unfooled.records.entries import Measurement
from unfooled.records.evidence import Evidence, Selected, Split, Tested, Wording
from unfooled.records.paper import Evaluation
from unfooled.stats.outputs import Ints
from unfooled.usercode import load

NAME = "effects"
"""What the ledger and the verdict call the family."""
ran = Finder("code_runs", "correctness")


class _Looked(Evidence):
    test: EffectsTest | None = None


class EffectsWork(UnfittedWork):
    claim: EffectsJobs

    def split_rows(self) -> tuple[Split, pd.DataFrame]:
        split, rows = super().split_rows()
        require_plain_target(split, "`effects`")
        effects = self.claim.effects
        if len(split.classes) > 2 and not effects.own:
            raise UserError(
                f"`effects` compares two classes, and `{split.summary.target}` has {len(split.classes)}. If"
                " they are amounts, add `task: regression` under `data`. Or set two against each other"
                " with `data.positive` and `data.against`, or give your"
                " own contrasts as `effects.of`."
            )
        if effects.minimum >= 1 and not (split.classes or effects.own):
            raise UserError("`effects.minimum` is a correlation here, so none can exceed it. Set it below 1.")
        if not rows[self.plan.table.confounds].notna().all(axis=1).any():
            raise UserError("No row has a value for all of `data.confounds`. Remove the emptiest from it.")
        return split, rows

    def _apart(self, work: Callable[[], E]) -> E:
        return self.workspace.apart(work) if self.claim.effects.own else work()

    def _features(self, split: Split) -> list[str]:
        return [name for name in split.features if name not in self.plan.table.confounds]

    def _table(self, frame: pd.DataFrame, split: Split) -> pd.DataFrame:
        """What the user's function is given: no column that the plan leaves out."""
        unused = ("excluded", "not listed", "holdout column")
        roles, within = split.summary.roles, self.plan.shuffles.within
        names = [name for name in frame.columns if roles.get(name) not in unused or name in within]
        names = [name for name in dict.fromkeys([*names, *split.features]) if name not in (MATRIX, *SKETCHES)]
        return named_features(frame, names).frame().set_axis(frame.index)

    def _columns(self, frame: pd.DataFrame, design: Design, split: Split, names: list[str] | None) -> Columns:
        features, confounds = (
            named_features(frame, self._features(split)).frame(),
            frame[self.plan.table.confounds],
        )
        rank, seed = self.claim.effects.rank, self.plan.replicates.seeds[0]
        return Columns.of(features, confounds, design, rank=rank, seed=seed, names=names)

    def _effects_on(
        self, frame: pd.DataFrame, design: Design, screened: Screened, names: list[str]
    ) -> Family:
        split = self.exploration.split
        if not self.claim.effects.own:
            return self._columns(frame, design, split, names)
        places = pd.Index(screened.names).get_indexer(pd.Index(names))
        scaling = np.array(screened.centres)[places], np.array(screened.scales)[places]
        function, seed = load(self.claim.effects.of), self.plan.replicates.seeds[0]
        return Own(self._table(frame, split), design, names, seed, function, *scaling)

    def _vetted(self, exploration: Exploration) -> Screened:
        """Which effects can be tested, and what is wrong. It shows no result."""
        frame, design, split = exploration.frame, exploration.design, exploration.split
        if not self.claim.effects.own:
            family = self._columns(frame, design, split, None)
            names, varies = np.array(family.names, dtype=object), family.association.varies
            checks = [enough_units(family.design), *of_the_columns(family, self.plan, len(frame))]
            return Screened(checks=checks, names=list(names[varies]), untested=list(names[~varies]))
        if (enough := enough_units(design)).status == "fail":
            return Screened(checks=[enough])
        function, seed = load(self.claim.effects.of), self.plan.replicates.seeds[0]
        found = vetted(function, self._table(frame, split), design, self._features(split), seed)
        checks = [check.model_copy(update={"subject": self.claim.effects.of}) for check in found.checks]
        return found.model_copy(update={"checks": [enough, *checks]})

    def screen_effects(self) -> Screened:
        if not self.result(self.claim.record_seal()).entries:
            return Screened(skipped=True)
        exploration = self.exploration

        def work() -> Screened:
            found = self._vetted(exploration)
            if self.plan.registered or not (found.usable and found.names):
                return found
            family = self._effects_on(exploration.frame, exploration.design, found, found.names)
            return found.model_copy(
                update={"estimates": defined(family.values()), "statistics": defined(family.observed)}
            )

        return self._apart(work)

    def shuffle_effects(self, first: int, last: int) -> Maxima:
        screened = self.result(self.claim.screen_effects())
        if not screened.estimates:
            return Maxima(skipped=True)
        frame, design = self.exploration.frame, self.exploration.design

        def work() -> Maxima:
            family = self._effects_on(frame, design, screened, screened.names)
            return Maxima(values=family.maxima(first, last).tolist())

        return self._apart(work)

    def _frozen(self, split: Split, carried: list[Effect]) -> str:
        plan = self.plan
        return digest(
            [plan.table.target, self.claim.version, sorted(split.contents.values())],
            [plan.minimum, plan.decision.alpha, plan.shuffles.count, plan.replicates.seeds[0]],
            sorted((each.name, each.direction) for each in carried),
        )

    def select(self) -> Selected:
        claim, plan, split = self.claim, self.plan, self.result(self.claim.split())
        checks = [check for check in split_checks(split) if check.id != "tails"]
        selected = Selected(
            checks=checks,
            metric=claim.metric,
            seeds=plan.replicates.seeds[:1],
            summary=split.summary,
            lineage=split.lineage,
            blind=plan.registered,
        )
        if not split.usable:
            return selected
        screened, shuffled = self.result(claim.screen_effects()), list(map(self.result, claim.shuffle_jobs()))
        jobs: list[Evidence] = [screened, *shuffled]
        checks = [*checks, *screened.checks]
        if failed := next((job for job in jobs if job.failure), None):
            summary = f"{failed.failure}\n{failed.traceback or ''}".strip()
            checks.append(ran("fail", summary, "Mend the function.", subject=claim.effects.of))
        effects = [Effect(name=name, outcome="nominate") for name in screened.names]
        if blocking(checks):
            effects = []
        elif screened.estimates:
            maxima = np.concatenate([batch.values for batch in shuffled])
            effects = explored_effects(screened, maxima, claim.effects)
        carried = [each for each in effects if each.outcome == "nominate"]
        nominated = (
            f"The test is fixed, for {counted(len(carried), 'effect')}. No real label has been scored."
        )
        if carried and not plan.registered:
            checks.append(worth_a_look(carried[0], len(effects), plan.minimum, plan.decision.alpha))
            going = listing([each.name for each in carried], most=4)
            nominated = f"{checks[-1].summary} Frozen for confirmation, each with its direction: {going}."
        elif effects and not carried:
            summary = "No effect has enough rows, beyond what the confounds explain, to be estimated."
            checks.append(testable("fail", summary, "Collect more rows, or declare fewer confounds."))
        tested = Tested(
            name=NAME,
            version=digest(claim.version, sorted(split.features)),
            status="failed" if failed else "blocked" if blocking(checks) else "ran",
            score=carried[0].estimate if carried else None,
        )
        found = {
            "checks": checks,
            "effects": [*effects, *(Effect(name=name, outcome="untested") for name in screened.untested)],
            "best": NAME if carried else None,
            "eligible": bool(carried),
            "frozen": {NAME: self._frozen(split, carried)} if carried else {},
            "tested": [tested],
            "environments": {"the split": split.versions} | version_sets("the effects", jobs),
            "wording": Wording(nominated=nominated, undecided="Report the intervals."),
        }
        return selected.model_copy(update=found)

    def _sealed_family(self) -> tuple[Callable[[], Family], Ints | None]:
        """What makes the carried effects on the sealed rows, and their frozen directions."""
        carried = [
            each for each in self.result(self.workspace.select()).effects if each.outcome == "nominate"
        ]
        frame, design = self.sealed()
        screened, names = self.result(self.claim.screen_effects()), [each.name for each in carried]
        if not frame[self.plan.table.confounds].notna().all(axis=1).any():
            raise UserError("The holdout was not opened: none of its rows has all of `data.confounds`.")
        directions = None if self.plan.registered else np.array([each.direction for each in carried])
        return lambda: self._effects_on(frame, design, screened, names), directions

    def shuffle_sealed(self, first: int, last: int) -> Maxima:
        """It never scores the real arrangement, so a function that crashes here has spent nothing."""
        if self._gates().subject is None:
            return Maxima(skipped=True)
        family, directions = self._sealed_family()
        try:
            return self._apart(lambda: Maxima(values=family().maxima(first, last, directions).tolist()))
        except AnalysisError as error:
            raise UserError(
                f"{error.trace or ''}`{self.claim.effects.of}` failed on the sealed rows, with their labels"
                f" shuffled. {error.message} The holdout was not opened."
            ) from None

    def measurer(self, name: str) -> Callable[[float], Measurement]:
        maxima = np.concatenate([self.result(job).values for job in self.claim.holdout_jobs()])
        family, directions = self._sealed_family()
        frame, design = self.sealed()
        complete = np.flatnonzero(frame[self.plan.table.confounds].notna().all(axis=1))
        counts = headcount(design if self.claim.effects.own else design.rows(complete))

        def measure(alpha: float) -> Measurement:
            def work() -> _Looked:
                return _Looked(test=family().test(maxima, alpha, directions))

            looked = self.workspace.attempt(_Looked, lambda: self._apart(work), "`effects.of`")
            return Measurement(
                score=None,
                baseline_score=None,
                gain=None,
                estimate=None,
                doubt=looked.failure and f"The function failed on the real labels. {looked.failure}",
                effects=looked.test,
                rows=counts.rows,
                units=counts.units,
                evaluation=Evaluation(counts=counts, interval_level=1 - alpha),
            )

        return measure

    def preview(self, say: Callable[[str], None]) -> list[Check]:
        split, rows = self.split_rows()
        describe_table(split, say, blind=self.plan.registered)
        checks = [check for check in split_checks(split) if check.id != "tails"]
        if not split.usable:
            return checks
        exploration = Exploration(self.plan, split, rows)
        screened = self.workspace.attempt(Screened, lambda: self._vetted(exploration), "`effects.of`")
        if screened.failure:
            return [
                *checks,
                ran("fail", screened.failure, "Mend the function.", subject=self.claim.effects.of),
            ]
        going = "all are tested" if self.plan.registered else f"up to {self.claim.effects.carry} are carried"
        say(
            f"Effects: {len(screened.names):,} of `{self.claim.effects.of}`, with a minimum of"
            f" {self.plan.minimum:g} and {self.plan.shuffles.count:,} shuffles; {going}"
        )
        return [*checks, *screened.checks]
