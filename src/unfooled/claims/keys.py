"""Keys: digests of all that a result depends on. They stand in paths, so that a stale file is never read."""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from unfooled.errors import UserError, suggestion
from unfooled.files import digest, file_digest
from unfooled.ledger.store import Ledger
from unfooled.plan.code import local_code, package_code, referenced
from unfooled.records.entries import Opening, Seal

PACKAGE = Path(__file__).parents[1]
PRESENTATION = {
    "report",
    "cli",
    "api",
    "answers.py",
    "passages.py",
    "people.py",
    "starts.py",
    "unfitted_words.py",
    "describe.py",
    "description.py",
    "preview.py",
}
"""The parts of the package that no fit depends on."""


@cache
def library_key(*, presentation: bool = False) -> str:
    """A digest of the code that computes, or of all of it."""
    skipped = {"__pycache__", "template"} | (set() if presentation else PRESENTATION)
    names = sorted(path.relative_to(PACKAGE) for path in PACKAGE.rglob("*") if path.is_file())
    return digest(
        [(str(name), file_digest(PACKAGE / name)) for name in names if not skipped & set(name.parts)]
    )


def slug(name: str) -> str:
    """A name that is safe in paths and in Snakemake's wildcards, whatever the user typed."""
    safe = re.sub(r"[^A-Za-z0-9_]+", "_", name)[:40]
    return safe if safe == name and name == name.lower() else f"{safe}-{digest(name)[:6]}"


def history_key(ledger: Ledger, source: str) -> str:
    """The entries that bear on a split. Those of its own source are left out: they follow from it."""
    others = [seal.id for _, seal in ledger.of(Seal) if seal.source != source]
    others += [entry.hash for entry, opening in ledger.of(Opening) if opening.source != source]
    return digest(others, [entry.hash for entry, _ in ledger.notes("reseal")])


@dataclass
class Keys:
    """Digests of the code and the environments that a plan names."""

    origin: str
    """The plan's file, for messages."""
    packages: dict[str, list[str]] = field(default_factory=dict)
    """Digests of installed code. Jobs take the workflow's, since their environments may differ."""
    scripts: dict[Path, str] = field(default_factory=dict)
    """The study's code that keys have been made from so far."""

    def existing(self, name: str, key: str) -> Path:
        path = Path(name).expanduser()
        if not path.exists():
            beside = [str(file) for file in path.parent.glob("*")][:1000]
            raise UserError(
                f"{self.origin}: `{key}` names `{name}`, which does not exist. Paths start at the study's "
                f"folder. {suggestion(name, beside)}"
            )
        return path

    def code(self, key: str, reference: str | None, extra: list[str] | None = None) -> list[str]:
        """Digests of the code that a reference in the plan stands for; none for built-in names."""
        files, module = referenced(reference)
        found = local_code([str(self.existing(name, key)) for name in [*files, *(extra or [])]], module)
        self.scripts |= found
        if module is None or ":" not in str(reference) or local_code([], module):
            return sorted(found.values())
        if module not in self.packages:
            self.packages[module] = package_code(module)
        return sorted(found.values()) + self.packages[module]

    def environment(self, key: str, name: str | None) -> str | None:
        if name is None:
            return None
        path = self.existing(name, key)
        with_pins = sorted(path.parent.glob(f"{path.stem}.*"))
        return digest([file_digest(file) for file in with_pins if file.is_file()])
