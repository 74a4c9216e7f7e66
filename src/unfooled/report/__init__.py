"""From an audit to its report, and the files that a paper needs.

The console shares `view` and `headline`, so neither they nor this module may import NumPy.
"""

from pathlib import Path

from unfooled.records.audit import Audit


def write_report(audit: Audit, folder: Path) -> None:
    """Write the page, the tables, the text and the figures. One audit always gives the same bytes."""
    from unfooled.report.writing import write_files

    write_files(audit, folder)
