"""The first screen as a new reviewer reads it, and text that says no more than the evidence does."""

import re

import pytest
from report.audits import MAKERS, audit_of
from report.extremes import changed
from report.written import all_words, part, report_of, words, written

from unfooled.claims.describe import estimate, number, score
from unfooled.report.guidelines import REFORMS, TRIPOD
from unfooled.report.sections.checklists import checklists_of
from unfooled.report.terminal import summary_lines
from unfooled.report.view import View

OURS = [
    "abstain",
    "accept",
    "alpha",
    "audit",
    "baseline",
    "block",
    "candidate",
    "check",
    "confirmation",
    "confound",
    "draw",
    "exploration",
    "feature",
    "fold",
    "frozen",
    "gain",
    "gate",
    "holdout",
    "label",
    "leak",
    "ledger",
    "look",
    "minimum",
    "nominee",
    "nominate",
    "plan",
    "power",
    "probe",
    "promotion",
    "recovery",
    "replicate",
    "reject",
    "safeguard",
    "scope",
    "seal",
    "seed",
    "shrunk",
    "shuffle",
    "target",
    "unit",
]
UNEXPLAINED = r"roc_auc|neg_|\br2\b|apparent|strata|jackknife|phantom|\bPPV\b|out-of-fold|lineage"


@pytest.mark.parametrize("case", MAKERS)
def test_every_word_of_ours_is_explained(case):
    folder = report_of(case)
    explained = " ".join(re.findall("<dt>(.*?)</dt>", part(folder, "words"))).lower()
    assert [word for word in OURS if word not in explained] == []
    assert 'href="#words"' in part(folder) and re.findall(UNEXPLAINED, words(folder)) == []


@pytest.mark.parametrize("case", ["accept", "reject", "unsure", "registered"])
def test_a_confirmation_gives_both_scores_and_whom_they_rest_on(case):
    audit, shown = audit_of(case), words(report_of(case))
    look = audit.confirmation
    assert estimate(look.metrics[0]) in shown and estimate(look.baseline_metrics[0]) in shown
    assert (
        f"{look.rows} rows ({look.counts.classes['0']} with y = 0 and {look.counts.classes['1']} with 1)"
        in shown
    )
    assert (f"{number(look.lower)} to {number(look.upper)}" if look.lower else "p for any signal") in shown


def test_exploration_gives_both_scores_and_counts_people_not_rows():
    audit, shown = audit_of("acknowledged"), words(report_of("acknowledged"))
    assert score(audit.candidates[0].score) in shown and score(audit.baseline.score) in shown
    assert (
        f"{audit.data.exploration_units} groups by person (of these, {audit.data.class_units['0']} with"
        in shown
    )


def test_a_blind_run_and_a_blocked_one_give_no_score():
    for case in ("blind", "blocked"):
        assert "AUC" not in words(report_of(case)) and "AUC" not in "".join(summary_lines(audit_of(case)))


def test_the_results_come_before_the_checks():
    order = re.findall(
        r'<section id="(\w+)"', (report_of("accept") / "audit.html").read_text(encoding="utf-8")
    )
    assert order[:6] == ["results", "cohorts", "features", "candidates", "methods", "gates"]


@pytest.mark.parametrize("case", ["abstain", "unsure", "unpaired"])
def test_an_abstention_answers_three_questions(case):
    works, write, more = (each.answer for each in audit_of(case).verdict.answers)
    gain = View(audit_of(case)).gain
    assert f"{number(gain.lower)} to {number(gain.upper)}" in write
    assert ("Yes" in works) == (case == "unsure")
    assert re.search(r"rows, of which \d[\d,]* with `y`" if case == "unsure" else "No number|another", more)


@pytest.mark.parametrize("case", MAKERS)
def test_nothing_is_claimed_that_did_not_happen(case):
    audit, page = audit_of(case), all_words(report_of(case))
    assert "every gate" not in page
    sealed = (
        audit.data and audit.data.exploration_rows and any(event.kind == "seal" for event in audit.history)
    )
    if not sealed and case != "confirmed_runs":
        assert (
            re.findall(
                "still sealed|were sealed|holdout was opened|seal is intact|We held out|set aside for the"
                " final",
                page,
            )
            == []
        )
    for name in ("summary", "candidates", "methods"):
        shown = words(report_of(case), name)
        assert "any signal" in shown or not re.search(r"\bp = ", shown)


@pytest.mark.parametrize(("power", "tables"), [(0.02, 0), (0.1, 1), (0.8, 2)])
def test_no_table_accepts_a_false_claim_more_often_than_a_true_one(power, tables):
    audit = audit_of("paired")
    folder = written(changed(audit, power=changed(audit_of("abstain").power, forecast=power)))
    shown = words(folder, "power")
    pairs = re.findall(r"is true ([\d.]+)% \S+ The claim is false ([\d.]+)%", shown)
    assert len(pairs) == tables and all(float(true) > float(false) for true, false in pairs)


def test_a_recovery_states_its_ranges_and_settings():
    for name in ("summary", "recovery", "methods"):
        assert "bound from 2 to 3 and noise = 0.02" in words(report_of("pass"), name)


def test_a_checklist_is_filled_only_where_there_is_evidence():
    assert (len(TRIPOD.items), len(REFORMS.items)) == (52, 32)

    def filled(case):
        [(_, answers), _] = checklists_of(View(audit_of(case)))
        assert all(bool(each.evidence) == (each.status != "author") for each in answers)
        return {each.item.number for each in answers if each.status == "filled"}

    assert filled("abstain") == {"12a", "21"}
    assert filled("accept") == {"12a", "12f", "12g", "20c", "21", "24"}
    assert filled("unsure") - filled("accept") == {"23a"}
    assert checklists_of(View(audit_of("paired"))) == checklists_of(View(audit_of("blocked"))) == []


def test_the_console_has_a_small_table_and_the_verdict():
    audit = audit_of("accept")
    header, ridge, *_ = lines = list(summary_lines(audit))
    assert header.split() == ["Cross-validated", "AUC", "gain"]
    lead = View(audit).lead
    assert ridge.split() == [lead.name, score(lead.score), number(lead.gain), "nominated"]
    assert f"Verdict: accept `{lead.name}` (confirmation)" in lines
