"""Reports on disk, and their words."""

import html
import re
import tempfile
from functools import cache
from pathlib import Path

from report.audits import SCRATCH, audit_of
from report.extremes import largest

from unfooled.report import write_report


def written(audit):
    folder = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    write_report(audit, folder)
    return folder


@cache
def report_of(case):
    return written(largest() if case == "largest" else audit_of(case))


def part(folder, name="summary"):
    """The HTML of the first screen or of one section; empty if the page has none."""
    page = (folder / "audit.html").read_text(encoding="utf-8")
    found = re.search(rf'<(header|section) id="{name}">(.*?)</\1>', page, re.DOTALL)
    return found[2] if found else ""


def _as_read(markup):
    spaced = re.sub(r"</(td|th|dt|dd|li|p|div)>|<br>", " ", markup)
    return " ".join(html.unescape(re.sub("<[^>]*>", "", spaced)).split())


def words(folder, name="summary"):
    return _as_read(part(folder, name))


@cache
def all_words(folder):
    return _as_read((folder / "audit.html").read_text(encoding="utf-8").partition("<body>")[2])
