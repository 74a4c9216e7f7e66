"""Every file that is made from the audit alone."""

from pathlib import Path

from unfooled.files import write_text
from unfooled.records.audit import Audit
from unfooled.records.files import CHECKLISTS, FIGURES, HTML, METHODS, PERFORMANCE
from unfooled.report.page import html_page
from unfooled.report.performance import performance_rows
from unfooled.report.sections import load_sections
from unfooled.report.sections.checklists import checklists_markdown
from unfooled.report.sections.methods import methods_of
from unfooled.report.tables import TABLES
from unfooled.report.view import View
from unfooled.spreadsheet import write_csv


def write_files(audit: Audit, folder: Path) -> None:
    view = View(audit)
    sections = load_sections(view)
    files = {folder / FIGURES / each.file: each.svg for own in sections.values() for each in own["pictures"]}
    (folder / FIGURES).mkdir(parents=True, exist_ok=True)
    for stale in set((folder / FIGURES).glob("*.svg")) - set(files):
        stale.unlink()
    for path, svg in files.items():
        write_text(path, svg)
    write_csv(folder / PERFORMANCE, performance_rows(view))
    for name, table in TABLES.items():
        (folder / name).unlink(missing_ok=True)
        if rows := list(table(view)):
            write_csv(folder / name, [list(rows[0]), *(list(row.values()) for row in rows)])
    write_text(folder / METHODS, methods_of(view).markdown)
    (folder / CHECKLISTS).unlink(missing_ok=True)
    if checklists := sections["checklists"]["checklists"]:
        write_text(folder / CHECKLISTS, checklists_markdown(checklists))
    write_text(folder / HTML, html_page(view, sections))
