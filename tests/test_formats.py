"""What a release stored must open whole in every later one. The files in formats/ never change.

0.1.0 made them all: `1` has users' code and a safeguard, `1-sealed` and `1-confirmed` are studies from
`unfooled new` with every default, and `1-runs` confirms imported runs.
"""

import json
import shutil

import pytest
from inprocess import Quick
from studies import ROOT

from unfooled.records.audit import Audit
from unfooled.report import write_report

FORMATS = ROOT / "tests" / "formats"
STORED = sorted(folder.name for folder in FORMATS.iterdir())


def stored_audit(name):
    return json.loads((FORMATS / name / "audit.json").read_text())


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def restored(name, folder, order):
    """A copy of a stored study, with its rows as they were or reversed."""
    study = Quick(shutil.copytree(FORMATS / name, folder / "study"))
    [table] = study.path.rglob("table.csv")
    header, *rows = table.read_text().splitlines(keepends=True)
    table.write_text("".join([header, *rows[::order]]))
    return study


@pytest.mark.parametrize("name", STORED)
def test_a_stored_audit_opens_whole(name, tmp_path):
    stored = stored_audit(name)
    audit = Audit.model_validate(stored)
    assert holds(audit.model_dump(mode="json"), stored)
    write_report(audit, tmp_path)
    assert (stored["claim"] or stored["verdict"]["candidate"]) in (tmp_path / "audit.html").read_text()


@pytest.mark.parametrize("order", [1, -1], ids=["as stored", "reversed"])
@pytest.mark.parametrize("name", [name for name in STORED if stored_audit(name)["confirmation"]])
def test_a_stored_plan_and_ledger_keep_their_confirmation(name, order, tmp_path):
    study = restored(name, tmp_path, order)
    audit, stored = study.run("confirm"), stored_audit(name)
    found, recorded = audit["confirmation"], stored["confirmation"]
    assert (found["current"], audit["verdict"]["outcome"]) == (True, stored["verdict"]["outcome"])
    assert (found["time"], found["gain"]) == (recorded["time"], recorded["gain"])
    assert found["lower"] == pytest.approx(recorded["lower"])
    assert len(study.entries("opening")) == 1


@pytest.mark.parametrize("order", [1, -1], ids=["as stored", "reversed"])
def test_a_stored_seal_keeps_its_sides_and_can_still_be_opened(order, tmp_path):
    study = restored("1-sealed", tmp_path, order)
    [seal] = study.entries("seal")
    found = study.run("confirm")["confirmation"]
    explored = {int(line) - 2 for line in study.predictions().query("stage == 'exploration'").line}
    assert explored == {place for place, side in enumerate(seal["sides"][::order]) if side == "E"}
    assert (found["look"], found["independent"], found["rows"]) == (1, True, seal["sides"].count("H"))
