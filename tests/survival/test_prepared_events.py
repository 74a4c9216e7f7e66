"""`prepare` may use neither part of a time to event."""

import pytest
from follow_up import cohort

from unfooled.data.table import load_table
from unfooled.plan.loading import plan_from


@pytest.mark.parametrize(
    ("line", "moved"),
    [
        ("t.assign(status=t.status * (t.time <= 30), time=t.time.clip(upper=30))", "nothing"),
        ("t.assign(x3=t.x3 - t.groupby('status').x3.transform('mean'))", "values"),
        ("t.assign(x3=t.x3 / (1 + t.time))", "values"),
    ],
)
def test_the_probe_shuffles_the_time_and_the_event(line, moved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cohort().to_csv("table.csv", index=False)
    (tmp_path / "tidy.py").write_text(
        f"import pandas\ndef run(path):\n    t = pandas.read_csv(path)\n    return {line}\n"
    )
    data = {"path": "table.csv", "prepare": "tidy.py:run", "target": "time", "event": "status"}
    assert load_table(plan_from({"data": data}, "plan")).prepare.moved == moved
