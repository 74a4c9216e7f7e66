"""One line of progress on the screen, and Snakemake's own lines in its log."""

import os
import pty
import sys

from inprocess import Quick
from studies import signal_table, small_plan

from unfooled.study.console import ProgressLine


def test_job_lines_go_to_the_log(tmp_path):
    study = Quick(tmp_path, signal_table(), small_plan())
    study.run()
    (study.path / "results" / "audit.html").unlink()
    said = study.snakemake()
    [log] = (study.path / ".snakemake" / "log").iterdir()
    assert "Finished jobid" in log.read_text() and "Finished jobid" not in said and "Job stats" not in said
    [progress] = [line for line in said.splitlines() if " jobs: " in line]
    assert progress.endswith("100%") and said.index(progress) < said.index("ridge") < said.index("Verdict:")


def test_on_a_terminal_the_line_is_rewritten_in_place(monkeypatch):
    screen, end = pty.openpty()
    with open(end, "w") as terminal, monkeypatch.context() as patched:
        patched.setattr(sys, "stderr", terminal)
        line = ProgressLine()
        for done in range(3):
            line.show(done, 2)
        shown = b""
        while not shown.endswith(b"\n"):
            shown += os.read(screen, 999)
    os.close(screen)
    assert shown == b"\r0 of 2 jobs done\r1 of 2 jobs done\r2 of 2 jobs done\r\n"
