"""What is said twice has one source: in the record, the page, the text, the tables and the console."""

import re
from functools import cache

import pandas as pd
import pytest
from report.audits import MAKERS, audit_of
from report.written import all_words, report_of, words

from unfooled.claims.describe import number, percent, score
from unfooled.report.sections.checklists import checklists_of
from unfooled.report.sections.methods import methods_of
from unfooled.report.terminal import summary_lines
from unfooled.report.view import View

NUMBER = r"-?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?"
NO_RESULTS = {"contract", "provenance", "words"}
"""Sections that hold the plan, versions and definitions."""
each_case = pytest.mark.parametrize("case", MAKERS)


def flat(text):
    return " ".join(text.replace("`", "").split())


@cache
def texts(case):
    folder = report_of(case)
    written = {path.name: flat(path.read_text(encoding="utf-8")) for path in folder.glob("*.md")}
    return written | {"page": all_words(folder), "console": flat(" ".join(summary_lines(audit_of(case))))}


def nodes(value):
    """Every dict, list and plain value of a record."""
    yield value
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else []:
        yield from nodes(child)


def value_of(text):
    return float(text.replace(",", ""))


@each_case
def test_the_record_agrees_with_itself(case):
    audit, view = audit_of(case), View(audit_of(case))
    best = next((c for c in audit.candidates if audit.selection and c.name == audit.selection.best), None)
    if best and best.spread and best.spread.lower is not None:
        selection = audit.selection
        assert (selection.apparent_gain, selection.lower, selection.upper) == (
            best.gain,
            best.spread.lower,
            best.spread.upper,
        )
    if best and audit.explanation and audit.explanation.learning_curve and best.score is not None:
        assert audit.explanation.learning_curve[-1].score == pytest.approx(best.score)
    look = view.confirmed
    if look:
        assert look in audit.looks and (look.outcome, look.reasons[0]) == (
            audit.verdict.outcome,
            audit.verdict.reasons[0],
        )
    if look and look.metrics:
        scores = [look.metrics[0].value, look.baseline_metrics[0].value]
        assert scores == pytest.approx([view.shown(look.score), view.shown(look.baseline_score)])
        assert view.plain().sign * (scores[0] - scores[1]) == pytest.approx(look.gain)
        assert (look.counts.rows, look.counts.units, look.metrics[0].name) == (
            look.rows,
            look.units,
            view.metric,
        )
        if look.baseline_metrics[0].lower is None and look.lower is not None:
            limits = [look.metrics[0].lower - scores[1], look.metrics[0].upper - scores[1]]
            assert limits == pytest.approx([look.lower, look.upper])
        assert (look.fitted_counts or look.counts) == audit.data.explored
        assert list(map(sum, look.curves.confusion)) == list(look.counts.classes.values())
        outcome = {
            line.level: line.scored.count
            for line in look.cohorts
            if line.column == look.target and line.level
        }
        assert outcome == look.counts.classes


@each_case
def test_every_interval_is_a_recorded_one_and_each_quantity_has_one(case):
    audit, recorded = audit_of(case), set()
    for node in nodes(audit.model_dump()):
        for low, high in (("lower", "upper"), ("lower_quartile", "upper_quartile"), ("minimum", "maximum")):
            if isinstance(node, dict) and isinstance(node.get(low), float):
                recorded.add((value_of(number(node[low])), value_of(number(node[high]))))
    for candidate in audit.candidates:
        if ends := View(audit).spread(candidate):
            recorded.add((value_of(number(ends[0])), value_of(number(ends[1]))))
    given = {}
    for where, text in texts(case).items():
        for low, high in re.findall(rf"(?:\(|interval |of )({NUMBER}) to ({NUMBER})", text):
            assert (value_of(number(value_of(low))), value_of(number(value_of(high)))) in recorded, (
                where,
                low,
                high,
            )
        # A gain, then the first interval of its sentence.
        for gain, low, high in re.findall(
            rf"[Gg]ain (?:of |is |how much better )({NUMBER}) \([^()]*?({NUMBER}) to ({NUMBER})\)", text
        ):
            assert given.setdefault(gain, (low, high)) == (low, high), where


@each_case
def test_every_decimal_is_a_recorded_number(case):
    """Sentences that stand in the record are taken out first. What is left was written from its numbers."""
    audit = audit_of(case)
    values = list(nodes(audit.model_dump()))
    numbers = {sign * value for value in values if isinstance(value, int | float) for sign in (1, -1)}
    numbers |= {end for candidate in audit.candidates for end in View(audit).spread(candidate) or ()}
    numbers.add(View(audit).odds)  # for illustration, where the plan declares none
    forms = {
        form
        for value in numbers
        for form in (
            score(value),
            number(value),
            number(value, 2),
            f"{value:.2f}",
            f"{value:.4g}",
            f"{value:g}",
            str(float(value)),
        )
    }
    sentences = sorted(
        {flat(value) for value in values if isinstance(value, str) and " " in value}, key=len, reverse=True
    )
    folder = report_of(case)
    sections = re.findall(r'<(?:header|section) id="(\w+)">', (folder / "audit.html").read_text("utf-8"))
    shown = [words(folder, name) for name in set(sections) - NO_RESULTS]
    for text in [*shown, texts(case)["console"], flat(" ".join(methods_of(View(audit)).results.values()))]:
        for sentence in sentences:
            text = text.replace(sentence, " ")
        text = re.sub(r"doi:\S+", "", text)
        for found in re.finditer(r"(?<![\w.])-?\d+\.\d+(?![\w%]|\.\d)", text):
            assert found[0] in forms, text[max(0, found.start() - 80) : found.end()]


@each_case
def test_the_checks_quote_the_record(case):
    audit = audit_of(case)
    candidates = {each.name: each for each in audit.candidates}
    quotes = {
        "gain": lambda c: c.gain is not None and f"{c.gain:.3g}",
        "signal": lambda c: c.shuffles and f"p = {c.shuffles.p_adjusted or c.shuffles.p_value:.2g} ",
        "agreement": lambda c: c.spread.agreement is not None and f"in {c.spread.agreement:.0%} of",
        "replicate_interval": lambda c: c.spread.lower and f"{c.spread.lower:.3g} to {c.spread.upper:.3g}",
    }
    for check in (check for check in audit.checks if check.status != "not_applicable"):
        if check.id in quotes and (quote := quotes[check.id](candidates[check.subject])):
            assert quote in check.summary
        if check.id == "holdout_size" and check.status == "pass":
            assert f"has {audit.data.holdout_units} independent" in check.summary
        if check.id == "power" and audit.power.forecast is not None:
            said = float(re.search(r"(\d+)%", check.summary)[1])
            assert said == pytest.approx(min(95, max(5, 100 * audit.power.forecast)), abs=2.5)
        if check.status in ("warn", "fail"):
            assert flat(check.summary) in texts(case)["page"]


@each_case
def test_the_tables_of_power_follow_from_the_record(case):
    view, text = View(audit_of(case)), words(report_of(case), "power")
    if "Without a prior" not in text:
        assert not view.planning or view.power is None or view.power <= view.audit.power.alpha
        return
    record = view.audit.power
    power, alpha = view.power, record.alpha
    assert power == pytest.approx(record.forecast if record.design is None else record.design, abs=1e-3)
    true = view.odds / (1 + view.odds)
    tables = [(1, 1), *([(true, 1 - true)] if true * power > (1 - true) * alpha else [])]
    for right, wrong in tables:
        cells = [right * power, right * (1 - power), wrong * alpha, wrong * (1 - alpha)]
        assert "true {} {} The claim is false {} {}".format(*map(percent, cells)) in text
    assert record.ppv in (None, pytest.approx(true * power / (true * power + (1 - true) * alpha), abs=1e-3))
    assert f"The holdout has {record.units:,}." in text


@pytest.mark.parametrize("case", ["blocked", "blind", "registered"])
def test_no_check_speaks_of_sealed_rows_where_none_were(case):
    said = [check.summary for check in audit_of(case).checks if check.id != "opening"]
    assert not [summary for summary in said if "seal" in summary]


@pytest.mark.parametrize("case", [case for case in MAKERS if case != "hostile"])
def test_every_statement_stands_word_for_word_wherever_it_is_repeated(case):
    audit, said = audit_of(case), texts(case)
    verdict, text, first = audit.verdict, methods_of(View(audit)), words(report_of(case))
    scope = [verdict.scope] if verdict.outcome != "blocked" else []
    for sentence in [*verdict.reasons, verdict.next_step, *(each.answer for each in verdict.answers), *scope]:
        assert flat(sentence) in first and flat(sentence) in said["console"]
    passages = [*text.methods.values(), *text.results.values()]
    assert all(flat(each) in said["methods.md"] and flat(each) in said["page"] for each in passages)
    for _, answers in checklists_of(View(audit)):
        for item, _, evidence in answers:
            quoted = [(text.methods | text.results).get(topic, "") for topic in item.topics.split()]
            assert all(each in evidence for each in quoted) and flat(evidence) in said["page"]


@pytest.mark.parametrize("case", ["accept", "reject", "registered"])
def test_the_tables_are_the_record(case):
    look, folder = audit_of(case).confirmation, report_of(case)
    table = pd.read_csv(folder / "metrics.csv").replace({float("nan"): None})
    for role, metrics in (("nominee", look.metrics), ("baseline", look.baseline_metrics)):
        rows = table[table.role == role][["metric", "value", "lower", "upper"]]
        assert list(map(tuple, rows.to_numpy())) == [
            pytest.approx(tuple(dict(each).values())) for each in metrics
        ]
    curves = pd.read_csv(folder / "curves.csv").query("curve == 'roc' and candidate != 'baseline'")
    assert (curves.x.tolist(), curves.y.tolist()) == (look.curves.roc[0].x, look.curves.roc[0].y)
