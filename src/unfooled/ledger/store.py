"""Reading, verifying and appending to `ledger.jsonl`."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TypeVar

from unfooled.errors import UserError
from unfooled.files import canonical, digest, locked, write_text
from unfooled.records.entries import FORMAT, RUNS, Body, Entry, Note, Seal

LEDGER = Path("ledger.jsonl")
COPIES = [Path(".unfooled", "ledger.copy.jsonl"), Path("results", "ledger.copy.jsonl")]
"""The ledger as this folder last saw it. Either shows when entries go missing, and can restore them."""
RESTORE = (
    f"Run `unfooled restore`, which puts back every entry that this folder has seen, or take {LEDGER} from"
    " git. To start afresh, make a new study."
)

B = TypeVar("B", bound=Body)
_NO_ENTRY = (ValueError, KeyError, TypeError, RecursionError)


def _hash(fields: dict[str, Any]) -> str:
    return hashlib.sha256(
        canonical({key: fields[key] for key in fields if key != "hash"}).encode()
    ).hexdigest()


@dataclass
class Ledger:
    """Entries in order of time. `fault` says why they cannot be trusted, if so."""

    entries: list[Entry] = field(default_factory=list)
    fault: str | None = None
    lines: list[str] = field(default_factory=list)

    def of(self, kind: type[B]) -> list[tuple[Entry, B]]:
        return [(entry, entry.body) for entry in self.entries if isinstance(entry.body, kind)]

    def notes(self, kind: str) -> list[tuple[Entry, Note]]:
        return [(entry, note) for entry, note in self.of(Note) if note.kind == kind]

    def seals(self, *, runs: bool) -> list[Seal]:
        """Those of imported runs, or those of tables."""
        return [seal for _, seal in self.of(Seal) if (seal.rule == RUNS) == runs]

    @property
    def forks(self) -> int:
        return len(self.entries) - len({entry.parent for entry in self.entries})

    def append(self, body: Body) -> Entry:
        last = self.entries[-1] if self.entries else None
        now = datetime.now(UTC)
        if last:  # Entries are ordered by time, so it must rise even where clocks disagree.
            now = max(now, datetime.fromisoformat(last.time) + timedelta(microseconds=1))
        fields = {
            "format": FORMAT,
            "time": now.isoformat(timespec="microseconds"),
            "parent": last.hash if last else None,
            "body": body.model_dump(mode="json"),
        }
        fields["hash"] = _hash(fields)
        self.lines.append(json.dumps(fields, separators=(",", ":")))
        self.entries.append(Entry.model_validate(fields))
        return self.entries[-1]


def _lines(content: bytes) -> list[bytes]:
    return content.removeprefix(b"\xef\xbb\xbf").splitlines()


def _sound_lines(content: bytes) -> dict[str, bytes]:
    """The lines that match their own hashes, by hash."""
    sound = {}
    for line in _lines(content):
        with suppress(*_NO_ENTRY):
            fields = json.loads(line)
            if fields["hash"] == _hash(fields):
                sound[fields["hash"]] = line
    return sound


def parse(content: bytes) -> Ledger:
    ledger = Ledger()
    known: dict[str, Entry] = {}
    for number, line in enumerate(_lines(content), start=1):
        if not line.strip():
            continue
        place = f"Line {number} of {LEDGER}"
        try:
            fields = json.loads(line)
            if fields["hash"] != _hash(fields):
                return Ledger(fault=f"{place} was edited: it no longer matches its hash.")
            if fields["format"] > FORMAT:
                return Ledger(fault=f"{place} was written by a newer unfooled; update this study.")
            entry = Entry.model_validate(fields)
        except _NO_ENTRY:
            return Ledger(fault=f"{place} is not a ledger entry: it was edited, cut short or badly merged.")
        if entry.parent is not None and entry.parent not in known:
            return Ledger(fault=f"{place} follows an entry that was removed or moved: the ledger was edited.")
        known[entry.hash] = entry
        ledger.lines.append(line.decode())
    ledger.entries = sorted(known.values(), key=lambda entry: entry.time)
    return ledger


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def read_ledger() -> Ledger:
    # The copies are written last and read first, so that they are never ahead of the ledger.
    copies = list(map(_content, COPIES))
    content = _content(LEDGER)
    ledger = parse(content)
    seen = {entry.hash for copy in copies if not content.startswith(copy) for entry in parse(copy).entries}
    lost = seen - {entry.hash for entry in ledger.entries}
    if ledger.fault or not lost:
        return ledger
    return Ledger(
        fault=(
            f"{LEDGER} has lost {len(lost)} of the entries that were made in this folder: "
            "it was deleted, cut short or put back to an older version, or they are on another git branch."
        )
    )


def _locked() -> AbstractContextManager:
    return locked(COPIES[0].with_name("ledger.lock"))


def _write(lines: list[str]) -> None:
    text = "".join(f"{line}\n" for line in lines)
    for path in [LEDGER.resolve(), *COPIES]:
        if _content(path) != text.encode():
            write_text(path, text)


@contextmanager
def writing() -> Iterator[Ledger]:
    """The ledger, under a lock. Appended entries reach the disk together when the block ends well."""
    with _locked():
        ledger = read_ledger()
        if ledger.fault:
            raise UserError(f"{ledger.fault} {RESTORE}")
        yield ledger
        _write(ledger.lines)


def restore() -> int:
    """Rebuild the ledger from every sound line that it or a copy holds. Returns how many came back.

    A ledger with unsound lines is kept beside the new one.
    """
    with _locked():
        content = _content(LEDGER)
        own = _sound_lines(content)
        entries = own.copy()
        for path in COPIES:
            entries |= _sound_lines(_content(path))
        ledger = parse(b"\n".join(sorted(entries.values(), key=lambda line: json.loads(line)["time"])))
        if ledger.fault:
            raise UserError(f"This folder's copies cannot make {LEDGER} whole. Take it from git or a backup.")
        if parse(content).fault:
            write_text(
                Path(f"ledger.damaged-{digest(content.hex())}.jsonl"), content.decode(errors="replace")
            )
        _write(ledger.lines)
    return len(entries) - len(own)
