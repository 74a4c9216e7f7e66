"""A claim of effects in words."""

from collections.abc import Iterator

from unfooled.claims.describe import code, counted, level, names, number, series
from unfooled.claims.description import LEDGER_LIMIT, Description, Said, passed
from unfooled.claims.prediction import people
from unfooled.claims.unfitted_words import tested_once
from unfooled.plan.effects import Effects
from unfooled.records.audit import Audit, Confirmation, Selection
from unfooled.records.candidates import CandidateRecord
from unfooled.records.evidence import Selected
from unfooled.records.paper import Headcount


class EffectsDescription(Description):
    compares = False
    fits = False
    references = {
        "Bell and McCaffrey 2002": (
            "Bell RM, McCaffrey DF (2002). Bias reduction in standard errors for linear regression with "
            "multi-stage samples. Survey Methodology 28(2):169-181."
        ),
        "Westfall and Young 1993": (
            "Westfall PH, Young SS (1993). Resampling-Based Multiple Testing: Examples and Methods for "
            "p-Value Adjustment. Wiley."
        ),
    }

    @property
    def effects(self) -> Effects:
        assert self.plan.effects is not None
        return self.plan.effects

    @property
    def _given(self) -> list[str]:
        data = self.plan.table
        return list(dict.fromkeys([*data.confounds, *filter(None, [data.site]), *self.plan.shuffles.within]))

    def question(self) -> str:
        given = f", given {names(self._given)}" if self._given else ""
        if self.effects.own:
            return f"Does {code(self.effects.of)} find an effect of {code(self.plan.table.target)}{given}?"
        return f"Which features go with {code(self.plan.table.target)}{given}?"

    def scope(self) -> str:
        data = self.plan.table
        rows = f"levels of {code(data.group.column)}" if data.group else "rows"
        where = f", at these levels of {code(data.site)}" if data.site else ""
        net = f" Effects are net of {names(data.confounds)} as measured." if data.confounds else ""
        return f"The verdict is about association, not cause, in {rows} like those tested{where}.{net}"

    def headline(self, audit: Audit, look: Confirmation | None) -> tuple[str, str] | None:
        outcome, tested = audit.verdict.outcome, [each for each in audit.effects if each.confirmation]
        if look is None and outcome == "nominate" and self.plan.registered:
            return "Ready for the test", "The effects are fixed, and none has met the real outcomes yet."
        if look is None and outcome == "nominate":
            carried = [each.name for each in audit.effects if each.outcome == "nominate"]
            return (
                "Promising, not confirmed",
                f"The strongest so far: {names(carried, 3)}. They were picked on these rows, which flatters"
                " them.",
            )
        if look is None:
            return None
        where, beyond = self.tested_on(look), f" above {look.minimum_gain:g}" if look.minimum_gain else ""
        if outcome == "accept":
            accepted = [each.name for each in tested if each.outcome == "accept"]
            title = f"{counted(len(accepted), 'effect')} confirmed"
            return (
                title if look.independent else "Accepted, but not independently",
                f"{where}, an effect{beyond} is shown for {names(accepted, 3)}, of {len(tested):,} tested.",
            )
        if outcome == "reject":
            side = "" if self.plan.registered else " in the direction that exploration gave"
            return (
                "Rejected",
                f"{where}, any effect{beyond}{side} is ruled out for all {len(tested):,} tested.",
            )
        return "Not sure", f"{where}, an effect{beyond} is neither shown nor ruled out."

    def meaning_of_an_effect(self, audit: Audit) -> str:
        data, target = audit.data, code(self.plan.table.target)
        if self.effects.own or data is None:
            return f"Each is as {code(self.effects.of)} returns it."
        values = "ranks" if self.effects.rank else "values"
        if not data.classes:
            return f"A positive effect means higher {values} with a higher {target}."
        positive = code(data.positive or list(data.classes)[-1])
        return (
            f"A positive effect means higher {values} where {target} is {positive}, in standard deviations."
        )

    def limitations(self, selected: Selected, selection: Selection | None) -> Iterator[str]:
        data = self.plan.table
        yield (
            "Features that were chosen, or rows that were cleaned, by looking at the labels before the table"
            " was handed over cannot be detected, and inflate the confirmed effects too."
        )
        yield "A confound that is not declared, or is measured with noise, can still account for an effect."
        if not (data.group or data.site):
            yield "No group or site was declared, so the result assumes independent rows from one site."
        if self.plan.registered:
            yield "The largest of many estimates are flattered by luck. Their intervals allow for that."
        elif selection and selection.tried > 1:
            yield (
                f"{selection.tried} versions of the analysis have been explored. Exploration's p-values allow"
                " only for this one. The holdout is not affected."
            )
        yield "That wrong accepts are at most 5% rests partly on simulation."
        yield LEDGER_LIMIT

    def methods(
        self, audit: Audit, ranked: list[CandidateRecord], look: Confirmation | None
    ) -> Iterator[Said]:
        tried, data = [each for each in audit.effects if each.outcome != "untested"], self.plan.table
        if not (tried and audit.data):
            return
        if self.effects.own:
            yield "models", f"We tested {counted(len(tried), 'estimate')} from {code(self.effects.of)}."
            if passed(audit, "shuffled_statistic", "positive_control"):
                yield "probes", "It averaged 0 on shuffled labels, and found a planted effect."
        else:
            given = f", given {names(self._given, 12)}" if self._given else ""
            yield (
                "models",
                f"We estimated {counted(len(tried), 'effect')} on {code(data.target)}, each as the"
                f" {audit.metric}{given}, from the rows with no value missing.",
            )
            if data.confounds:
                yield (
                    "models",
                    "Curves and interactions of the confounds were taken in where the target followed them.",
                )
        kept = [f"whole levels of {code(data.group.column)}"] if data.group else []
        kept += [
            f"the levels of {code(name)}" for name in filter(None, [data.site, *self.plan.shuffles.within])
        ]
        yield (
            "shuffles",
            f"P-values compare each effect with the strongest in each of {self.plan.shuffles.count:,}"
            f" permutations (Westfall and Young 1993){f', which respected {series(kept)}' if kept else ''}.",
        )
        if not self.plan.registered:
            yield (
                "split",
                f"{counted(audit.data.holdout_rows, 'row')} were sealed before exploration, which chose up to"
                f" {self.effects.carry} effects and their directions for confirmation.",
            )

    def confirmation(self, audit: Audit, look: Confirmation) -> Iterator[Said]:
        errors = (
            "standard errors from random halves of the units"
            if self.effects.own
            else "robust standard errors (Bell and McCaffrey 2002) and an allowance for skew"
        )
        yield "scoring", f"The frozen effects were tested once, on {counted(look.rows, 'row')}."
        yield (
            "rule",
            f"An effect was accepted if its adjusted p-value was at most {look.alpha:g} and its interval lay"
            f" beyond {look.minimum_gain:g}. The intervals hold together at {level(look.alpha)} by"
            f" Bonferroni's rule, with {errors}.",
        )

    def results(self, audit: Audit, look: Confirmation | None) -> Iterator[Said]:
        if whom := self.whom(audit, look):
            yield "counts", whom
        accepted = [(each.name, each.confirmation) for each in audit.effects if each.outcome == "accept"]
        each = [
            f"{code(name)} {number(found.estimate)} ({number(found.lower)} to {number(found.upper)}, adjusted"
            f" p = {number(found.p_adjusted, 2)})"
            for name, found in accepted
            if found
        ]
        if look:
            tested = sum(effect.confirmation is not None for effect in audit.effects)
            listed = f": {series(each, most=10)}" if each else ""
            yield "performance", f"Of {tested:,} tested, {len(each) or 'none'} met the declared rule{listed}."
            yield "performance", self.meaning_of_an_effect(audit)

    def whom(self, audit: Audit, look: Confirmation | None) -> str | None:
        return tested_once(self.plan, audit, look)

    def counted(self, audit: Audit, counts: Headcount) -> str:
        assert audit.data
        return people.size(self.plan, audit.data, counts)

    def tested_on(self, look: Confirmation) -> str:
        if self.plan.registered:
            return "In a test that was fixed before any real effect was seen"
        return "On held-out data" if look.independent else "On held-out data that were not all new"


DESCRIPTION = EffectsDescription
