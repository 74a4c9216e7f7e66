"""The whole plan."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from unfooled import limits
from unfooled.errors import suggestion
from unfooled.plan.candidates import CandidatePlan, Control, Replicates, Shuffles
from unfooled.plan.code import is_code
from unfooled.plan.decision import Decision
from unfooled.plan.effects import FEATURES, Effects
from unfooled.plan.named_files import prepare_inputs
from unfooled.plan.recovery import RecoveryPlan
from unfooled.plan.report import Report
from unfooled.plan.runs import Runs
from unfooled.plan.table import Columns, Data, Holdout
from unfooled.plan.values import Section, Text, flow_list, shorthand

BASELINE = "baseline"
Entry = Annotated[CandidatePlan, shorthand("model")]


class Plan(Section):
    """A claim, the table or runs that test it, and the rule that decides."""

    claim: Text | None = None
    extends: Text | None = None
    data: Data | None = None
    holdout: Annotated[Holdout, shorthand("rows")] = Holdout()
    baseline: Annotated[CandidatePlan | None, shorthand("model")] = None
    candidates: Annotated[dict[Text, Entry], Field(max_length=limits.CANDIDATES)] = {}
    effects: Annotated[Effects | None, shorthand("of")] = None
    replicates: Replicates = Replicates()
    shuffles: Shuffles = Shuffles()
    controls: list[Annotated[Control, shorthand("target")]] = []
    decision: Decision = Decision()
    report: Report = Report()
    acknowledge: dict[Text, dict[Text, Annotated[Text, Field(min_length=1)]]] = {}
    recovery: dict[Text, RecoveryPlan] = {}
    runs: Runs | None = None

    @model_validator(mode="before")
    @classmethod
    def _more_shuffles_for_effects(cls, values: Any) -> Any:
        """They cost little, and each effect's p-value is reported."""
        if not isinstance(values, dict) or values.get("effects") is None:
            return values
        effects, shuffles = values["effects"], values.get("shuffles") or {}
        if not isinstance(shuffles, dict) or shuffles.get("count") is not None:
            return values
        of = effects.get("of") if isinstance(effects, dict) else getattr(effects, "of", effects)
        return values | {"shuffles": shuffles | {"count": 9_999 if of in (None, FEATURES) else 999}}

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.effects and not self.data:
            raise ValueError("`effects` needs `data`, with the table and its target")
        if not (self.data or self.runs or self.recovery):
            raise ValueError("a plan needs at least one of `data`, `runs` and `recovery`")
        if self.data and self.runs:
            raise ValueError("`data` and `runs` would give two verdicts; move one to a second plan")
        if BASELINE in self.candidates:
            raise ValueError("`baseline` is a key of its own; move it out of `candidates`")
        if self.baseline and self.baseline.score:
            raise ValueError("a `score` function gives no predictions, so it cannot be the baseline")
        if self.baseline and self.baseline.script:
            raise ValueError("a `script` gives no predictions, so it cannot be the baseline")
        if self.decision.select in self.scripts:
            raise ValueError("`decision.select` names a `script`, which is never nominated; name another")
        if self.runs and self.runs.candidate and not self.decision.metric:
            raise ValueError("`decision.metric` must name the column of `runs` that holds the score")
        if self.data:
            self._coherent_with(self.data)
        return self

    def _coherent_with(self, data: Data) -> None:
        names = [name for name in self.compared if name != BASELINE]
        if taken := [name for name in self.scripts if name in names]:
            raise ValueError(f"`{taken[0]}` is the name of a default candidate; give the script another")
        if self.decision.select not in ("best", *names):
            select = self.decision.select
            raise ValueError(f"`decision.select` names no candidate: `{select}`. {suggestion(select, names)}")
        if self.holdout.after and not data.time:
            raise ValueError("`holdout.after` needs `data.time`, the column that holds the dates")
        if data.ordered and data.group:
            raise ValueError(
                "`ordered` with `group` has no sound split. Keep `group`, or name a `time` column "
                "and hold out the groups first seen `after` a date"
            )
        if self.effects:
            self._fit_for_effects(data, self.effects)
        elif self.saved:
            self._fit_for_saved(data)
        elif self.registered:
            self._fit_to_register(data)
        if 1 / (self.shuffles.count + 1) > self.decision.alpha:
            needed = int(1 / self.decision.alpha)
            raise ValueError(
                f"no p-value can reach alpha with so few shuffles; raise `shuffles.count` to {needed}"
            )

    def _fit_for_effects(self, data: Data, effects: Effects) -> None:
        if self.baseline or self.candidates:
            raise ValueError(
                "`effects` stands in place of `baseline` and `candidates`; move those to a second plan"
            )
        if data.time or data.ordered:
            key = "time" if data.time else "ordered"
            raise ValueError(
                f"`effects` cannot test a design with `data.{key}`, since any two series that drift seem to"
                " go together. If the rows are separate subjects, remove it and list the date in"
                " `data.confounds`. If they are visits, remove it and declare the subject as `data.group`"
            )
        if effects.own and (loose := [name for name in data.confounds if name not in self.shuffles.within]):
            raise ValueError(
                f"your own statistic cannot be tested given `{loose[0]}` of `data.confounds` unless labels"
                " are shuffled within its levels. If it has a few levels, add `shuffles: {within:"
                f" {flow_list([*self.shuffles.within, *loose])}}}`; or use `of: features`"
            )
        if self.decision.minimum_gain:
            raise ValueError("`effects` have no gain; move `decision.minimum_gain` to `effects.minimum`")
        if self.decision.safeguards:
            raise ValueError("`effects` have no predictions to score; remove `decision.safeguards`")

    def _fit_for_saved(self, data: Data) -> None:
        entries = self.compared | self.scripts
        if data.confounds:
            raise ValueError(
                "saved `predictions` cannot allow for `data.confounds`, since nothing is fitted. Remove"
                " those, and save the predictions of a model on the confounds alone as the `baseline`"
            )
        constant = [BASELINE] if entries[BASELINE].model == "constant" else []
        if fitted := [name for name in entries if name not in [*self.saved, *constant]]:
            column = flow_list(next(iter(self.saved.values())))
            raise ValueError(
                f"`{fitted[0]}` would be fitted here, beside saved `predictions`. Give every candidate"
                " `predictions`. Or, to set fitted models against a saved score, refit it in each fold with"
                f" `{{model: linear, features: {column}}}`"
            )
        if data.time or data.ordered:
            raise ValueError(
                f"saved `predictions` cannot be judged with `data.{'time' if data.time else 'ordered'}`,"
                " since their errors may persist. Remove it, and declare as `data.group` a column of periods"
                " that outlast the errors, such as months"
            )

    def _fit_to_register(self, data: Data) -> None:
        """Shuffles can show that there is signal, where labels are exchangeable. They can show no more."""
        instead = "or remove `holdout: none`"
        if data.time or data.ordered:
            key = "time" if data.time else "ordered"
            raise ValueError(
                f"`holdout: none` cannot test a design with `data.{key}`, since rows in time cannot be"
                " shuffled. Remove `holdout: none`"
            )
        if loose := [name for name in data.confounds if name not in self.shuffles.within]:
            raise ValueError(
                f"`holdout: none` cannot allow for `{loose[0]}` of `data.confounds` unless labels are"
                " shuffled within its levels. If it has a few levels, add `shuffles: {within:"
                f" {flow_list([*self.shuffles.within, *loose])}}}`; {instead}"
            )
        if self.scripts:
            raise ValueError(
                "`holdout: none` is blind, and a `script` would be scored on the real labels. Remove"
                f" `{next(iter(self.scripts))}`, {instead}"
            )
        if self.decision.minimum_gain:
            raise ValueError(
                "`holdout: none` tests for any signal, and cannot show a `decision.minimum_gain`. Remove"
                f" that, {instead}"
            )
        if self.baseline and self.baseline.model != "constant":
            raise ValueError(
                "`holdout: none` tests against shuffled labels, and cannot show a gain over a `baseline`."
                f" Remove that, {instead}"
            )

    @property
    def registered(self) -> bool:
        """Whether there is no holdout: the plain run is blind, and the one look is a shuffle test."""
        return self.holdout.rows == "none"

    @property
    def minimum(self) -> float:
        """The least gain, or effect, that would matter."""
        return self.effects.minimum if self.effects else self.decision.minimum_gain

    @property
    def fits(self) -> bool:
        """Whether models are to be fitted to a table."""
        return self.data is not None and not (self.effects or self.saved)

    @property
    def saved(self) -> dict[str, list[str]]:
        """The columns of each candidate, and of a baseline, whose predictions are in the table."""
        return {name: each.predictions for name, each in self.compared.items() if each.predictions}

    @property
    def table(self) -> Data:
        """The `data` section, for code that only runs when there is one."""
        assert self.data is not None
        return self.data

    @property
    def table_files(self) -> list[Path]:
        """The files that the table is made from."""
        beside = self.table.matrix.files if self.table.matrix else []
        named = [Path(name).expanduser() for name in [*self.table.path, self.holdout.path, *beside] if name]
        return named + [path for path in prepare_inputs(self.table) if not is_code(path)]

    @property
    def compared(self) -> dict[str, CandidatePlan]:
        """The baseline, then the candidates, with the defaults filled in."""
        if self.data is None or self.effects:
            return {}
        confounds = [Columns(name=name) for name in self.data.confounds]
        baseline = (
            CandidatePlan(model="linear", features=confounds)
            if confounds
            else CandidatePlan(model="constant")
        )
        defaults = {"linear": CandidatePlan(model="linear"), "knn": CandidatePlan(model="knn")}
        fitted = {name: each for name, each in self.candidates.items() if not each.script}
        return {BASELINE: self.baseline or baseline, **(fitted or defaults)}

    @property
    def scripts(self) -> dict[str, CandidatePlan]:
        """The candidates that are traced, not compared."""
        return {name: each for name, each in self.candidates.items() if each.script and self.data}

    def filled(self) -> dict[str, Any]:
        """The plan as JSON values, defaults included."""
        analyses = {
            name: a.model_dump(mode="json", exclude_defaults=True)
            for name, a in (self.compared | self.scripts).items()
        }
        return self.model_dump(mode="json") | {
            "baseline": analyses.pop(BASELINE, None),
            "candidates": analyses,
        }
