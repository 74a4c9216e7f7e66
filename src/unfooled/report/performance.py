"""The rows of `performance.csv`."""

from collections.abc import Iterator
from typing import Any

from unfooled.plan.model import BASELINE
from unfooled.records.audit import Confirmation
from unfooled.records.candidates import CandidateRecord
from unfooled.report.view import View

COLUMNS = (
    *("stage", "row", "candidate", "outcome", "target", "metric", "seed", "level"),
    *("score", "gain", "lower", "upper", "sd", "agreement", "p_value", "p_adjusted"),
    *("look", "alpha", "units", "independent", "amended", "current"),
)
Row = dict[str, Any]


def _explored(candidate: CandidateRecord, view: View) -> Iterator[Row]:
    common: Row = {
        "stage": "exploration",
        "candidate": candidate.name,
        "outcome": "blocked" if view.blocked and candidate.outcome != "failed" else candidate.outcome,
        "target": view.audit.data and view.audit.data.target,
        "metric": view.scorer_of(candidate),
    }
    summary = common | dict(candidate.spread or ())
    if null := candidate.shuffles:
        summary |= {"p_value": null.p_value, "p_adjusted": null.p_adjusted}
    yield summary | {"row": "summary", "score": candidate.score, "gain": candidate.gain}
    for replicate in candidate.replicates:
        yield common | vars(replicate) | {"row": "replicate"}
    for metric, score in candidate.metrics.items():
        yield common | {"row": "secondary", "metric": metric, "score": score}


def _confirmed(look: Confirmation, view: View) -> Iterator[Row]:
    own = dict(look) | {
        "stage": "confirmation",
        "row": "summary",
        "current": look.current and not view.blocked,
    }
    # A look at other rows may have been made for another kind of claim.
    name = view.description.baseline_name() if look == view.audit.confirmation else BASELINE
    baseline = {"candidate": name, "outcome": "baseline", "score": look.baseline_score}
    yield own
    yield own | dict.fromkeys(("gain", "lower", "upper")) | baseline


def performance_rows(view: View) -> Iterator[list[Any]]:
    """A header; each pipeline with its replicates and secondary metrics; then two rows for each look."""
    yield list(COLUMNS)
    rows = [row for candidate in view.pipelines for row in _explored(candidate, view)]
    rows += [row for look in view.audit.looks for row in _confirmed(look, view)]
    for row in rows:
        yield [row.get(column) for column in COLUMNS]
