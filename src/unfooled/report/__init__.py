"""From an audit to its report, and the files that a paper needs."""

from pathlib import Path

from unfooled.files import write_text
from unfooled.records.audit import Audit
from unfooled.records.files import FIGURES, HTML, METHODS, PERFORMANCE
from unfooled.report.page import html_page
from unfooled.report.performance import performance_rows
from unfooled.report.sections import load_sections
from unfooled.report.sections.methods import methods_of
from unfooled.report.view import View
from unfooled.spreadsheet import write_csv


def write_report(audit: Audit, folder: Path) -> None:
    """Write the page, the scores, the methods and the figures. One audit always gives the same bytes."""
    view = View(audit)
    sections = load_sections(view)
    files = {folder / FIGURES / each.file: each.svg for own in sections.values() for each in own["pictures"]}
    (folder / FIGURES).mkdir(parents=True, exist_ok=True)
    for stale in set((folder / FIGURES).glob("*.svg")) - set(files):
        stale.unlink()
    for path, svg in files.items():
        write_text(path, svg)
    write_csv(folder / PERFORMANCE, performance_rows(view))
    write_text(folder / METHODS, methods_of(view).markdown)
    write_text(folder / HTML, html_page(view, sections))
