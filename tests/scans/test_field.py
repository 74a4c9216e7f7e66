"""Tables as people publish them, through `unfooled check`. These skip where the tables are absent."""

import re

import pytest
from inprocess import Quick
from scans.test_check import check, paste

from unfooled.errors import UserError


@pytest.fixture
def study(shared, tmp_path):
    def make(name, target, **data):
        return Quick(
            tmp_path, plan={"data": {"path": str(shared / "field" / name), "target": target, **data}}
        )

    return make


@pytest.mark.parametrize(
    ("name", "target", "seen"),
    [
        ("telco.csv", "Churn", "no feature: `customerID`"),
        ("loan.csv", "Loan_Status", "no feature: `Loan_ID`"),
        ("stroke.csv", "stroke", "no feature: `id`"),
        ("ames.csv", "SalePrice", "no feature: `Order` and `PID`"),
        ("heart_dup.csv", "target", "Copies were tied"),
        ("early_diabetes.csv", "class", "Copies were tied"),
        ("sleep.csv", "Sleep Disorder", "`None`"),
        ("parkinson_replicated.csv", "Status", "kept together"),
    ],
)
def test_ordinary_tables_are_not_blocked(study, name, target, seen):
    said = check(study(name, target)).output
    assert "would be blocked" not in said
    assert seen in said
    assert not re.search("site: |group: 'Blood|ordered: true" if name != "ames.csv" else "site: ", said)


@pytest.mark.parametrize(
    ("name", "target", "line"),
    [
        ("heart_failure.csv", "DEATH_EVENT", r"exclude: \[time\]"),
        ("ai4i.tsv", "Machine failure", r"exclude: \[((TWF|HDF|PWF|OSF)(, )?){4}\]"),
        ("bank_churners.csv", "Attrition_Flag", r"exclude: \[Naive_Bayes\w+, Naive_Bayes\w+\]"),
        ("obesity.csv", "BMI", "interpolated_rows: "),
        ("life_expectancy.csv", "Life expectancy", "group: Country"),
        ("musk1.data", "column_169", "group: column_1\n"),
        ("occupancy.txt", "Occupancy", "time: date"),
    ],
)
def test_a_faulty_table_is_blocked_until_its_remedy_is_pasted(study, name, target, line):
    folder = study(name, target)
    said = check(folder).output
    assert "would be blocked" in said
    assert re.search(line, said)
    paste(folder, said)
    assert "would be blocked" not in check(folder).output


@pytest.mark.parametrize(
    ("name", "target", "message"),
    [("concrete.xls", "Ccstrength", "`1 year`"), ("algerian_fires.csv", "Classes", "line 171")],
)
def test_a_bad_cell_is_named(study, name, target, message):
    with pytest.raises(UserError, match=message):
        check(study(name, target))
