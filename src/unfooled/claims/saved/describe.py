"""A comparison of saved predictions in words."""

from collections.abc import Iterator

from unfooled.claims.describe import code, counted, level, series
from unfooled.claims.description import LEDGER_LIMIT, Leak, Said, Terms, forgotten_versions
from unfooled.claims.prediction.describe import PredictionDescription
from unfooled.claims.unfitted_words import tested_once
from unfooled.paper.names import Plain, plain
from unfooled.plan.model import BASELINE, Plan
from unfooled.records.audit import Audit, Confirmation, Selection
from unfooled.records.candidates import CandidateRecord
from unfooled.records.evidence import Selected


def cells_of(plan: Plan) -> str | None:
    """What a metric that ranks rows compares them within."""
    cells = {"sites": plan.table.site, "strata": plan.shuffles.within}
    return series([name for name, declared in cells.items() if declared]) or None


class SavedDescription(PredictionDescription):
    explored = "On the explored rows"
    fits = False

    @property
    def _seeds(self) -> bool:
        return any(len(columns) > 1 for columns in self.plan.saved.values())

    def _source(self, name: str) -> str:
        columns = self.plan.saved.get(name, [])
        if len(columns) == 1:
            return f"saved in {code(columns[0])}"
        return f"the mean score of {len(columns)} seeds" if columns else "the best constant"

    def question(self) -> str:
        return f"Do the saved predictions of {code(self.plan.table.target)} beat the baseline's?"

    def scope(self) -> str:
        data = self.plan.table
        rows = f"levels of {code(data.group.column)}" if data.group else "rows"
        where = f", at these levels of {code(data.site)}" if data.site else ""
        once = [code(columns[0]) for columns in self.plan.saved.values() if len(columns) == 1]
        models = f" It does not cover retraining what gave {series(once, 3)}." if once else ""
        return (
            f"The verdict is about new {rows} like these{where}, if no model was trained or tuned on"
            f" them.{models}"
        )

    def headline(self, audit: Audit, look: Confirmation | None) -> tuple[str, str] | None:
        if look is None and audit.verdict.outcome == "nominate" and self.plan.registered:
            return (
                "Ready for the test",
                "The predictions and the rule are fixed, and nothing has been scored.",
            )
        return None

    def terms(self) -> Terms:
        decision = self.plan.decision
        rule = (
            f"Score every row once. Accept if the best candidate's {level(decision.alpha)} interval, widened"
            f" for their number, lies above {decision.minimum_gain:g}."
        )
        return Terms(
            baseline=f"the baseline ({self._source(BASELINE)})",
            controls="Every candidate and the baseline have the same rows and metric.",
            replicates="One column for each seed, unpaired." if self._seeds else "One trained model of each.",
            nomination=f"the gain is positive and at least {decision.minimum_gain:g}",
            registered=rule,
        )

    def limitations(self, selected: Selected, selection: Selection | None) -> Iterator[str]:
        yield (
            "The predictions were made elsewhere. If these rows played a part in training, tuning or choosing"
            " the models, or the seeds were picked, the gain is inflated and nothing here can tell."
        )
        if not self.plan.table.group:
            yield "No group was declared, so the result assumes independent rows."
        if selected.summary and not selected.summary.classes:
            yield "An interval does not cover rare errors far larger than any in this table."
        yield from forgotten_versions(selected, selection)
        yield LEDGER_LIMIT

    def leakage(self, audit: Audit) -> dict[str, Leak]:
        """Nothing that ran can settle any type."""
        return {}

    def methods(
        self, audit: Audit, ranked: list[CandidateRecord], look: Confirmation | None
    ) -> Iterator[Said]:
        compared = [f"{code(each.name)} ({self._source(each.name)})" for each in ranked]
        yield (
            "models",
            (
                "Predictions that were made elsewhere were compared; nothing was fitted. We set"
                f" {series(compared, 12)} against the baseline ({self._source(BASELINE)}) by"
                f" {self.plain_metric(audit.metric or 'score').name}."
            ),
        )
        if audit.data and not self.plan.registered:
            yield "split", f"{counted(audit.data.holdout_rows, 'row')} were sealed before any was scored."

    def confirmation(self, audit: Audit, look: Confirmation) -> Iterator[Said]:
        group, tried = self.plan.table.group, len(look.candidate_scores)
        units = f"levels of {code(group.column)}" if group else "rows"
        seeds = ", and adds the variance between seeds" if self._seeds else ""
        adjusted = f" It was widened for {tried} candidates by Bonferroni's rule." if tried > 1 else ""
        yield "scoring", f"{code(look.candidate)} was judged once, on {counted(look.rows, 'row')}."
        yield (
            "rule",
            (
                f"The declared rule was to accept if the {level(look.alpha)} interval on the gain lay above"
                f" {look.minimum_gain:g}. It is from a paired Bayesian bootstrap of the"
                f" {units}{seeds}.{adjusted}"
            ),
        )

    def results(self, audit: Audit, look: Confirmation | None) -> Iterator[Said]:
        if whom := self.whom(audit, look):
            yield "counts", whom

    def whom(self, audit: Audit, look: Confirmation | None) -> str | None:
        return tested_once(self.plan, audit, look)

    def tested_on(self, look: Confirmation) -> str:
        return "On all rows, scored once" if self.plan.registered else super().tested_on(look)

    def stage(self, look: Confirmation | None) -> str:
        if look is None:
            return "Scored"
        return "All rows" if self.plan.registered else "Held out"

    def plain_metric(self, name: str) -> Plain:
        return plain(name)._replace(name=plain(name).within(cells_of(self.plan)))

    def in_brief(self, candidate: CandidateRecord) -> str:
        return self._source(candidate.name)

    def preference(self, audit: Audit) -> str:
        return ""


DESCRIPTION = SavedDescription
