"""Imports run one way."""

import ast
import graphlib
import re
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
    {"verdict", "trace", "paper"},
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


def test_the_snakefile_and_the_light_jobs_never_import_numpy():
    modules = (
        "unfooled.study.jobs, unfooled.cli, unfooled.claims.prediction, unfooled.claims.recovery,"
        " unfooled.claims.runs, unfooled.claims.effects, unfooled.claims.saved"
    )
    assert (
        subprocess.run(
            [sys.executable, "-c", f"import sys, {modules}; sys.exit('numpy' in sys.modules)"]
        ).returncode
        == 0
    )


def test_no_module_imports_itself_by_way_of_others():
    names = {
        ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in SOURCE.rglob("*.py")
    }
    imports = {name: set() for name in names}
    for name, path in names.items():
        for node in ast.walk(ast.parse(path.read_text())):
            for alias in node.names if isinstance(node, ast.ImportFrom) else []:
                imported = f"{node.module}.{alias.name}"
                imports[name].add(imported if imported in names else node.module)
    del imports["unfooled"]  # It imports the public functions on first use.
    graphlib.TopologicalSorter(imports).prepare()


def test_only_a_claim_asks_for_the_kind_of_study():
    asking = re.compile(r"(\b(if|and|or|not)|\|\|) [\w.]*plan\.(data|runs|recovery)\b(?!\.)")
    files = [path for path in SOURCE.rglob("*.*") if path.suffix in (".py", ".html")]
    outside = [path for path in files if path.relative_to(SOURCE).parts[0] not in ("claims", "plan")]
    assert [path.name for path in outside if asking.search(path.read_text())] == []
