import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unfooled.ledger.store import LEDGER, Ledger, parse, read_ledger, writing
from unfooled.records.entries import Note

WRITER = """
import sys
from unfooled.records.entries import Note
from unfooled.ledger.store import writing
for number in range(15):
    with writing() as ledger:
        ledger.append(Note(kind="amend", reason=f"{sys.argv[1]} {number}"))
"""


def three_entries():
    ledger = Ledger()
    for reason in ("one", "zwei \u2028 ü", "three"):
        ledger.append(Note(kind="amend", reason=reason))
    return ledger


WHOLE = three_entries()
CONTENT = "\n".join(WHOLE.lines).encode()


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(0, len(CONTENT) - 1), st.integers(0, 30), st.binary(max_size=8))
def test_any_damage_is_a_fault_or_leaves_true_entries_only(place, removed, inserted):
    ledger = parse(CONTENT[:place] + inserted + CONTENT[place + removed :])
    assert ledger.fault or ledger.entries == WHOLE.entries[: len(ledger.entries)]


@pytest.mark.parametrize(
    "line", [b"[]", b"1", b'{"hash": 1}', b"<<<<<<< HEAD", b"[" * 10**5, b'{"hash": NaN, "x": NaN}']
)
def test_a_stray_line_is_named(line):
    assert parse(CONTENT + b"\n" + line).fault.startswith("Line 4 ")


def test_a_removed_entry_is_named():
    assert "removed" in parse("\n".join(WHOLE.lines[::2]).encode()).fault


def test_line_ends_a_mark_and_repeats_from_a_merge_are_harmless():
    assert (
        parse(b"\xef\xbb\xbf" + "\r\n\r\n".join(WHOLE.lines + WHOLE.lines[1:]).encode()).entries
        == WHOLE.entries
    )


def test_simultaneous_writers_lose_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, str(number)]) for number in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    ledger = read_ledger()
    assert (ledger.fault, len(ledger.entries), ledger.forks) == (None, 60, 0)


def test_a_full_disk_leaves_the_ledger_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.chdir(tmp_path)
    LEDGER.write_bytes(CONTENT)
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match="No space"), writing() as ledger:
        ledger.append(Note(kind="amend", reason="lost"))
    assert LEDGER.read_bytes() == CONTENT
    assert sorted(path.name for path in tmp_path.iterdir()) == [".unfooled", "ledger.jsonl"]
