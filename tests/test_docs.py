"""The manual says what the product does."""

import os
import re

import pytest
from pydantic import BaseModel
from studies import BIN, ROOT, Folder

from unfooled.plan import candidates, decision, model, runs, table

PAGES = [
    ROOT / "README.md",
    ROOT / "config" / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    *ROOT.glob("examples/*.md"),
]


@pytest.mark.slow
def test_the_tutorial_runs_and_prints_what_it_says(tmp_path):
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text(), re.DOTALL)
    steps = {"sh": "{}", "yaml": "cat > config/config.yaml <<'END'\n{}END\n", "text": ""}
    script = "".join(steps[kind].format(text) for kind, text in blocks)
    said = Folder(tmp_path).command(
        ["bash", "-ec", script], env={"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    )
    shown = [text.strip() for kind, text in blocks if kind == "text"]
    assert len(shown) == 3
    assert [line for line in shown if line not in said] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_key_of_the_plan_is_in_its_reference():
    reference = (ROOT / "config" / "README.md").read_text()
    sections = [
        v
        for m in (candidates, decision, model, runs, table)
        for v in vars(m).values()
        if isinstance(v, type) and issubclass(v, BaseModel)
    ]
    keys = {key for section in sections if section is not BaseModel for key in section.model_fields}
    assert {key for key in keys if not re.search(rf"[`.{{ ]{key}[`:.]", reference)} == set()


def test_every_check_is_documented():
    source = "".join(path.read_text() for path in (ROOT / "src").rglob("*.py"))
    manual = "".join(page.read_text() for page in PAGES)
    assert {name for name in re.findall(r'Finder\("(\w+)"', source) if f"`{name}`" not in manual} == set()
