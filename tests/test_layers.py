"""Imports run one way."""

import ast
import subprocess
import sys

from studies import ROOT

SOURCE = ROOT / "src" / "unfooled"
LAYERS = [
    {"errors", "limits", "discovery"},
    {"files", "records"},
    {"plan", "ledger", "stats", "spreadsheet"},
    {"usercode", "learners"},
    {"targets", "features"},
    {"design", "metrics"},
    {"data"},
    {"seal", "candidates"},
    {"checks"},
    {"verdict"},
    {"claims"},
    {"engine", "report"},
    {"api", "study"},
    {"cli", "launch"},
]
LAYER = {name: number for number, names in enumerate(LAYERS) for name in names}


def test_a_module_imports_only_from_lower_layers():
    upward = []
    for path in SOURCE.rglob("*.py"):
        own = path.relative_to(SOURCE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if own != "__init__" and isinstance(node, ast.ImportFrom) and node.module.startswith("unfooled."):
                other = node.module.split(".")[1]
                if other != own and LAYER[other] >= LAYER[own]:
                    upward.append((path.name, node.module))
    assert upward == []


def test_the_snakefile_and_the_light_steps_never_import_numpy():
    modules = (
        "unfooled.study.jobs, unfooled.cli, unfooled.claims.prediction, unfooled.claims.recovery,"
        " unfooled.claims.runs"
    )
    assert (
        subprocess.run(
            [sys.executable, "-c", f"import sys, {modules}; sys.exit('numpy' in sys.modules)"]
        ).returncode
        == 0
    )
