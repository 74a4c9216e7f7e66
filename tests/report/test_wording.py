import doctest
import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from report.audits import MAKERS, audit_of
from report.extremes import changed
from report.written import part, words, written

from unfooled.claims import describe
from unfooled.claims.description import descriptions
from unfooled.records.base import Check
from unfooled.report.page import prose
from unfooled.report.sections.methods import REFERENCES, methods_of
from unfooled.report.view import View

seeded = settings(derandomize=True, deadline=None)
ANY_NAME = st.text(st.one_of(st.sampled_from("`<>&\"' \n"), st.characters()), max_size=20)


def marks(audit):
    found = re.findall(
        r'class="mark \w+">(?:for the )?(\w+)<.*?>(L[\d.]+)<', part(written(audit), "leakage"), re.S
    )
    return {number: mark for mark, number in found}


@pytest.mark.parametrize(
    ("case", "checked", "flagged"),
    [
        ("nominate", "L1.1 L1.2 L1.3 L1.4", ""),
        ("accept", "L1.4", "L1.1 L1.2 L1.3"),
        ("blocked", "L1.4", "L2"),
        ("acknowledged", "L1.1 L1.2 L1.3 L1.4 L3.2", "L2"),
        ("ordered", "L1.1 L1.2 L1.3 L1.4 L3.1", ""),
        ("resealed", "L1.2 L1.3 L1.4", "L1.1"),
        ("paired", "", ""),
        ("ledger_fault", "", ""),
    ],
)
def test_leakage_is_marked_from_what_ran(case, checked, flagged):
    found = marks(audit_of(case))
    known = dict.fromkeys(checked.split(), "checked") | dict.fromkeys(flagged.split(), "flagged")
    assert len(found) == 8 and found == dict.fromkeys(found, "author") | known


def test_code_that_was_not_probed_is_left_to_the_author():
    audit = audit_of("nominate")
    prepared = changed(audit, plan=audit.plan | {"data": audit.plan["data"] | {"prepare": "load.py:load"}})
    skipped = [changed(c, status="not_applicable") for c in audit.checks if c.id == "label_probe"]
    for unprobed in (prepared, changed(audit, checks=audit.checks + skipped)):
        assert (marks(unprobed)["L1.2"], marks(unprobed)["L1.3"]) == ("author", "author")


def prepared_audit(status, scope=None):
    audit = audit_of("nominate")
    probe = Check(id="prepare_probe", gate="correctness", status=status, summary="Probed.", scope=scope)
    return changed(
        audit,
        plan=audit.plan | {"data": audit.plan["data"] | {"prepare": "load.py:load"}},
        checks=[*audit.checks, probe],
        verdict=changed(audit.verdict, scope=scope),
    )


def test_a_prepare_that_ignores_the_labels_settles_the_choice_of_features_alone():
    audit = prepared_audit("pass")
    assert (marks(audit)["L1.2"], marks(audit)["L1.3"]) == ("author", "checked")
    assert "that code gave the same features" in methods_of(View(audit)).text


def test_a_prepare_that_could_not_be_probed_narrows_the_sheet_and_the_methods():
    scope = "It holds only if the loader made no use of the labels."
    audit = prepared_audit("warn", scope)
    assert (marks(audit)["L1.2"], marks(audit)["L1.3"]) == ("flagged", "flagged")
    assert scope in words(written(audit), "leakage")
    paragraph = methods_of(View(audit)).text
    assert scope in paragraph and "the same features" not in paragraph


def test_code_that_fetches_its_own_data_flags_the_leaks_of_an_analysis():
    audit = audit_of("nominate")
    fetched = Check(
        id="outside_files", gate="correctness", subject="mine", status="fail", summary="It reads."
    )
    found = marks(changed(audit, checks=[*audit.checks, fetched]))
    assert [number for number, mark in found.items() if mark == "flagged"] == ["L1.1", "L1.2", "L1.3"]


def test_a_look_at_another_table_is_not_described_as_these_runs():
    audit, other = audit_of("confirmed_runs"), changed(audit_of("accept").confirmation, current=False)
    folder = written(changed(audit, looks=[other, *audit.looks]))
    assert "on 5 runs" in words(folder, "looks") and f"on {other.rows} rows" in words(folder, "looks")
    scores = (folder / "performance.csv").read_text()
    assert "confirmation,summary,baseline," in scores and "confirmation,summary,old," in scores


@pytest.mark.parametrize(
    ("case", "said", "unsaid"),
    [
        (
            "accept",
            ["39 times", "Westfall", "Tsamardinos", "jackknife", "Breiman", "Ioannidis"],
            ["not been tested"],
        ),
        (
            "abstain",
            ["Ojala", "has not been tested"],
            ["Westfall", "Tsamardinos", "jackknife", "replacing the test"],
        ),
        ("blocked", ["no comparison can be drawn"], ["cross-validation", "shuffled", "scikit-learn"]),
        ("paired", ["paired by `seed`", "`new` (5 runs)"], ["Ojala", "Nadeau", "holdout"]),
        ("unpaired", ["unpaired"], ["paired by"]),
        ("confirmed_runs", ["5 confirmation runs"], ["jackknife"]),
        ("ordered", ["forward-in-time", "within time blocks", "a screen"], ["drawn at random"]),
        ("stale", ["after results had been seen", "1 confirmation result"], ["In the final test"]),
        ("resealed", ["not independent"], []),
        ("acknowledged", ["`person`", "acknowledged"], []),
        ("pass", ["Wilson", "60 simulated"], ["holdout"]),
    ],
)
def test_the_methods_say_only_what_ran(case, said, unsaid):
    paragraph = methods_of(View(audit_of(case))).text
    assert [phrase for phrase in [*said, *unsaid] if phrase in paragraph] == said


@pytest.mark.parametrize("case", MAKERS)
def test_every_citation_has_its_reference_and_no_name_is_markup(case):
    view = View(audit_of(case))
    methods = methods_of(view)
    known = REFERENCES | descriptions(view.plan)[0].references
    outside = re.sub(r"(`+) ?.+? ?\1(?!`)", "", methods.text)
    cited = re.findall(r"[(;] ?([A-Z][^();]+ (?:19|20)\d\d)", outside)
    assert {known[each] for each in cited} == set(methods.references)
    assert not re.search(r"[<>*_\[\]$`\n]|None", outside)


@seeded
@given(ANY_NAME, ANY_NAME)
def test_any_two_names_stay_two_literals(first, second):
    shown = str(prose(f"{describe.code(first)} and {describe.code(second)}"))
    found = re.fullmatch("<code>([^<>]*)</code> and <code>([^<>]*)</code>", shown)
    assert [html.unescape(each) for each in found.groups()] == [
        describe.one_line(n, 200) for n in (first, second)
    ]


@seeded
@given(ANY_NAME)
def test_prose_makes_no_tag_but_code(sentence):
    assert set(re.findall("<[^>]*>?", str(prose(sentence)))) <= {"<code>", "</code>"}


@seeded
@given(st.floats(-1e300, 1e300))
def test_a_number_reads_back_to_three_digits(value):
    assert float(describe.number(value).replace(",", "")) == pytest.approx(value, rel=0.0051, abs=1e-320)


def test_the_examples_in_docstrings():
    result = doctest.testmod(describe)
    assert result.attempted and not result.failed
