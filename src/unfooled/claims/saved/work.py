"""The split, the selection and the look, for saved predictions."""

from collections.abc import Callable

import pandas as pd

from unfooled.checks.direction import direction
from unfooled.checks.split.holdout_size import finding as holdout_size
from unfooled.claims.prediction.exploration import Exploration
from unfooled.claims.prediction.holdout import sealed_rows
from unfooled.claims.prediction.preview import describe_table
from unfooled.claims.prediction.split import split_table
from unfooled.claims.saved.columns import set_apart, validate
from unfooled.claims.saved.describe import cells_of
from unfooled.claims.saved.scans import scan_predictions
from unfooled.claims.saved.scored import Scored, too_few
from unfooled.claims.saved.selection import explored, unscored
from unfooled.claims.unfitted import require_plain_target, split_checks
from unfooled.claims.unfitted_work import UnfittedWork
from unfooled.data import structure
from unfooled.data.table import load_table
from unfooled.errors import listing
from unfooled.features.hashes import column_totals
from unfooled.files import digest
from unfooled.paper.omissions import Omissions
from unfooled.plan.model import BASELINE
from unfooled.records.base import Check
from unfooled.records.entries import Measurement
from unfooled.records.evidence import Selected, Split, Tested, Wording
from unfooled.stats.packing import unpack_hashes
from unfooled.verdict.candidates import with_outcome

_WORDING = Wording(
    more="more examples or seeds",
    undecided="Report the interval.",
)
_READY = "The predictions can be read, and the rule is fixed. Nothing has been scored."


class SavedWork(UnfittedWork):
    def split_rows(self) -> tuple[Split, pd.DataFrame]:
        plan, claim = self.plan, self.claim
        table = set_apart(plan, load_table(plan, self.workspace.read))
        split, rows = split_table(plan, table, self.workspace.ledger, claim.source, claim.files)
        require_plain_target(split, "Saved `predictions`")
        exploration = Exploration(plan, split, rows)
        exploration.validate()
        sealed = sealed_rows(exploration, table)
        real, design = rows, exploration.design
        if plan.registered:
            real = sealed
            design = structure.design_of(real, plan.table, design.target, design.unit, plan.shuffles.within)
        others = [name for name, role in table.roles.items() if role in ("excluded", "not listed")]
        flagged = {check.subject for check in split.checks if check.status == "fail" or check.acknowledged}
        columns = list(dict.fromkeys(column for each in plan.saved.values() for column in each))
        validate(plan, pd.concat([rows[columns], sealed[columns]]), design.target, exploration.metric)
        found = [c for c in scan_predictions(plan, real, design, others) if c.subject not in flagged]
        passed = {check.id for check in found}
        checks = [check for check in split.checks if check.status != "pass" or check.id not in passed]
        if plan.registered and (doubt := too_few(design)):
            found.append(holdout_size("fail", doubt, "Collect more examples."))
        contents = split.contents | column_totals(sealed[columns], unpack_hashes(split.lineage.rows))
        return split.model_copy(update={"checks": [*checks, *found], "contents": contents}), rows

    def _version(self, split: Split, name: str) -> str:
        """By the predictions for the sealed rows, so that a column that is saved anew is another version."""
        return digest(sorted(split.contents[column] for column in self.plan.saved.get(name, [])))

    def _frozen(self, split: Split, names: list[str]) -> str:
        plan, metric = self.plan, self.exploration.metric
        return digest(
            [plan.table.target, split.contents[""], sorted(plan.shuffles.within)],
            [metric.name, metric.sign, self.claim.rule_code, plan.minimum, plan.decision.alpha],
            [self._version(split, BASELINE), sorted(self._version(split, name) for name in names)],
        )

    @property
    def _contenders(self) -> list[str]:
        """Those that a test without a holdout is adjusted over."""
        select = self.plan.decision.select
        return [name for name in self.plan.saved if name != BASELINE and select in ("best", name)]

    def select(self) -> Selected:
        plan, split = self.plan, self.result(self.claim.split())
        baseline, *candidates = (unscored(plan, name) for name in plan.compared)
        selected = Selected(
            checks=split_checks(split),
            metric=plan.decision.metric or split.default_metric,
            summary=split.summary,
            lineage=split.lineage,
            baseline=with_outcome(baseline, [], baseline=True, comparable=split.usable),
            candidates=[with_outcome(each, [], comparable=split.usable) for each in candidates],
            blind=plan.registered,
            wording=_WORDING,
            environments={"the split": split.versions},
        )
        if not split.usable:
            return selected
        exploration = self.exploration
        exploration.validate()
        if ":" in (metric := exploration.metric).name:
            how = (
                "as the plan states"
                if plan.decision.direction
                else "going by how it scores perfect predictions"
            )
            selected.checks.append(direction(metric.name, metric.sign, how))
        if plan.registered:
            first = self._contenders[0]
            found = {
                "candidates": [
                    each.model_copy(update={"reason": "It has no score until the one look."})
                    for each in selected.candidates
                ],
                "best": first,
                "eligible": True,
                "frozen": {first: self._frozen(split, self._contenders)},
                "wording": _WORDING.model_copy(update={"nominated": _READY}),
            }
        else:
            found = explored(Scored(exploration, exploration.frame, exploration.design))
            found["frozen"] = {each.name: self._frozen(split, [each.name]) for each in candidates}
        selected = selected.model_copy(update=found)
        tested = [
            Tested(name=each.name, version=self._version(split, each.name), status="ran", score=each.score)
            for each in [*filter(None, [selected.baseline]), *selected.candidates]
        ]
        return selected.model_copy(update={"tested": tested})

    def measurer(self, name: str) -> Callable[[float], Measurement]:
        scored, plan = Scored(self.exploration, *self.sealed()), self.plan

        def measure(alpha: float) -> Measurement:
            found, evaluation = scored.measure(self._contenders if plan.registered else [name], alpha), None
            with Omissions(raising=()).noting("The metrics beside the gain"):
                evaluation = (
                    scored.evaluation(found, alpha, cells_of(plan)) if self.workspace.extras else None
                )
            return found.model_copy(update={"evaluation": evaluation})

        return measure

    def preview(self, say: Callable[[str], None]) -> list[Check]:
        plan, (split, _) = self.plan, self.split_rows()
        describe_table(split, say, blind=plan.registered)
        say(
            f"Metric: `{plan.decision.metric or split.default_metric}`, with a minimum gain of"
            f" {plan.minimum:g}"
        )
        for name in plan.compared:
            say(
                f"  {name}: {f'saved in {listing(plan.saved[name])}' if name in plan.saved else 'a constant'}"
            )
        return split_checks(split)
