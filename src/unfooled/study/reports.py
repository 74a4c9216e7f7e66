"""The reports on disk: whether they are current, and what they say in a few lines."""

import csv
import json
import shutil
from itertools import islice
from pathlib import Path

from unfooled.files import file_digest, replacing, write_text
from unfooled.records.audit import Audit
from unfooled.records.files import (
    FEATURES,
    FIGURES,
    HTML,
    JSON,
    MODEL,
    PREDICTION_COLUMNS,
    PREDICTIONS,
    REPORTS,
)
from unfooled.report.terminal import summary_lines

STAMPS = ".audited-*"


def remove_reports(folder: Path) -> None:
    for path in [*folder.glob(STAMPS), *(folder / name for name in REPORTS)]:
        path.unlink(missing_ok=True)
    shutil.rmtree(folder / FIGURES, ignore_errors=True)


def gather(sources: list[Path], folder: Path) -> None:
    """Copy the files that jobs left in these folders. Their predictions are joined under one header."""
    for path in (source / name for source in sources for name in (MODEL, FEATURES)):
        if path.exists():
            with replacing(folder / path.name) as scratch:
                shutil.copyfile(path, scratch)
    parts = [source / PREDICTIONS for source in sources if (source / PREDICTIONS).exists()]
    with (
        replacing(folder / PREDICTIONS) as scratch,
        scratch.open("w", newline="", encoding="utf-8") as stream,
    ):
        writer = csv.writer(stream)
        if not parts:
            writer.writerow(PREDICTION_COLUMNS)
        for place, part in enumerate(parts):
            with part.open(newline="", encoding="utf-8") as rows:
                writer.writerows(islice(csv.reader(rows), 1 if place else 0, None))


def stamp(folder: Path, path: Path) -> None:
    write_text(path, json.dumps({name: file_digest(folder / name) for name in (JSON, HTML)}))


def altered(folder: Path) -> list[str]:
    """The reports that are not as they were written."""
    try:
        digests = json.loads(next(folder.glob(STAMPS)).read_text())
    except (StopIteration, ValueError):
        return [JSON, HTML]
    return [
        name
        for name in (JSON, HTML)
        if not (folder / name).exists() or file_digest(folder / name) != digests.get(name)
    ]


def read_audit(folder: Path) -> Audit:
    return Audit.model_validate_json((folder / JSON).read_bytes())


def summary(audit: Audit, folder: Path) -> str:
    return "\n".join(["", *summary_lines(audit), f"Report: {(folder / HTML).absolute()}"])
