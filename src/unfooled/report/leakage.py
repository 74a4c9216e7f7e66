"""The eight types of leakage of Kapoor and Narayanan (2023), each set against what really ran."""

from dataclasses import dataclass
from typing import Literal

from unfooled.records.base import Check
from unfooled.report.text import code, names
from unfooled.report.view import View

Mark = Literal["checked", "flagged", "author"]
LABEL_LEAKS = ("label_probe", "shuffle_leak")


@dataclass(frozen=True)
class Leakage:
    number: str
    name: str
    question: str
    """What no check can answer."""
    mark: Mark
    evidence: str


def _raised(checks: list[Check], view: View) -> str:
    subjects = list(dict.fromkeys(check.subject for check in checks if check.subject))
    evidence = f"Raised by {names(sorted({check.id for check in checks}))}"
    evidence += f", for {names(subjects)}." if subjects else "."
    if any(check.id in LABEL_LEAKS and check.status == "fail" for check in checks):
        evidence += " Test labels reach the predictions, by a step that the checks cannot name."
    if any(check.acknowledged for check in checks):
        evidence += " The plan gives a reason for going on."
    aside = {candidate.name for candidate in view.set_aside}
    if view.valid and all(c.subject in aside and c.id in (*LABEL_LEAKS, "feature_probe") for c in checks):
        evidence += " That code was set aside, so the verdict does not rest on it."
    return evidence


@dataclass(frozen=True)
class _Type:
    number: str
    name: str
    question: str
    watched: list[Check]
    """Any of these that warns or fails flags the type."""
    proof: str | None = None
    """What may be said when nothing does; None where the checks that ran cannot settle it."""

    def marked(self, view: View) -> Leakage:
        raised = [check for check in self.watched if check.status in ("warn", "fail")]
        passed = sorted({check.id for check in self.watched if check.status == "pass"})
        mark: Mark
        if raised:
            mark, evidence = "flagged", _raised(raised, view)
        elif self.proof:
            mark, evidence = "checked", self.proof
        elif passed:
            mark, evidence = "author", f"{names(passed)} found nothing, which does not settle it."
        else:
            mark, evidence = "author", "No check of this ran."
        return Leakage(self.number, self.name, self.question, mark, evidence)


def _if_passed(view: View, ids: tuple[str, ...], proof: str) -> str | None:
    """The proof, if each of these checks ran and passed wherever it was tried."""
    return proof if all({check.status for check in view.findings(each)} == {"pass"} for each in ids) else None


def _within_the_analysis(view: View) -> list[_Type]:
    probed = _if_passed(view, ("prepare_probe",), "")
    prepared = view.plan.data and view.plan.data.prepare
    unprobed = f"{code(prepared)} saw every row. " if prepared else ""
    sealed = "Rows were sealed before any fit, and none of them has been explored."
    features = "No candidate's outputs moved when other test rows were changed."
    labels = "No candidate's predictions can depend on the labels that they are scored against."
    return [
        _Type(
            "L1.1",
            "A model is scored on the rows that it was fitted on",
            "Had anyone studied the held-out rows before this audit?",
            view.findings("seal", "row_identity", *LABEL_LEAKS),
            _if_passed(view, ("seal", "separation"), sealed),
        ),
        _Type(
            "L1.2",
            "Scaling, imputing or resampling learns from test rows",
            f"{unprobed}Was any of it done to the whole table beforehand?",
            view.findings("feature_probe", *LABEL_LEAKS),
            None if prepared else _if_passed(view, ("feature_probe", "label_probe"), features),
        ),
        _Type(
            "L1.3",
            "Features are chosen with the help of test rows",
            f"{unprobed}Were the table's columns chosen by looking at the labels?",
            view.findings("prepare_probe", *LABEL_LEAKS),
            None if prepared and probed is None else _if_passed(view, ("label_probe",), labels),
        ),
    ]


def _within_the_table(view: View) -> list[_Type]:
    data, separation = view.plan.data, view.findings("separation")
    forward, group = bool(data and data.forward), data and data.group
    crossing = [check for check in separation if check.status == "fail"]
    ordered = "Every fold, and the holdout, lies later than the rows that its model was fitted on."
    return [
        _Type(
            "L1.4",
            "Copies of one row lie on both sides of a split",
            "Could one case have been entered twice with different values?",
            view.findings("duplicates", "near_duplicates") + [c for c in separation if c.status == "warn"],
            _if_passed(view, ("duplicates", "near_duplicates"), "No copies were found, beyond chance."),
        ),
        _Type(
            "L2",
            "A feature gives the answer away",
            "Will every feature be known, in this form, when a real prediction is made?",
            view.findings("proxy_feature", "telling_missingness", "index_column"),
        ),
        _Type(
            "L3.1",
            "The future is used to predict the past",
            "Was any feature computed from later records?"
            if forward
            else "Is the claim about later times? The split does not follow time.",
            view.findings("undeclared_time", "row_order") + crossing * forward,
            _if_passed(view, ("separation",), ordered) if forward else None,
        ),
        _Type(
            "L3.2",
            "Related rows lie on both sides of a split",
            "Do rows share a person, family, device or site that the plan does not name?",
            view.findings("undeclared_group", "undeclared_site", "twins") + crossing * (not forward),
            _if_passed(view, ("separation",), f"Each group of {code(group.column)} stays on one side.")
            if group
            else None,
        ),
        _Type(
            "L3.3",
            "The test rows are unlike those that the claim is about",
            "How were the rows sampled, and who or what was left out?",
            view.findings("holdout_drift"),
        ),
    ]


def leakage(view: View) -> list[Leakage]:
    return [each.marked(view) for each in (*_within_the_analysis(view), *_within_the_table(view))]
