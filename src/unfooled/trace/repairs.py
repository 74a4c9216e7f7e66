"""The honest score: one more run, with a finding mended by a rule."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from unfooled.trace.evaluations import Evaluation
from unfooled.trace.findings import Finding
from unfooled.trace.one_run import target_columns
from unfooled.trace.probes import CannotTellError, Probes
from unfooled.trace.run import Event, Run
from unfooled.trace.table import positions

MOST_CLASSES = 20


def score_of(each: Evaluation) -> tuple[str, float] | None:
    """The script's own number. Where it prints a report or counts by hand, the accuracy."""
    if each.event.details.get("value") is not None:
        return f"`{each.event.details['name']}`", each.event.details["value"]
    classes = np.unique(each.truth.vector)
    if each.guess is None or len(each.guess) != len(each.truth) or len(classes) > MOST_CLASSES:
        return None
    right = float(np.mean(each.guess.vector == each.truth.vector))
    return ("the accuracy", right) if np.isin(each.guess.vector, classes).all() else None


def _test_rows_in(run: Run, fit: Event, each: Evaluation) -> list[int]:
    """The places of all the scored rows among those of a fit; none unless each is known."""
    origins = run.origins(each.X)
    if fit.X in origins:
        rows = origins[fit.X].tolist()
    else:
        rows = list(positions(each.part or each.X, fit.X).values())
    return rows if len(rows) == len(each.X) < len(fit.X) and min(rows) >= 0 else []


def _blanked(each: Evaluation) -> dict[str, Any]:
    """The options of a run in which no model sees the features that are the target."""
    columns = np.flatnonzero(target_columns(each)).tolist()
    return {"blank": (each.X.width, columns, [each.X.names[c] for c in columns if each.X.names])}


def reads_the_target(probes: Probes, each: Evaluation) -> bool:
    """A model with the user's own code in it may drop the target itself. Blanking it then changes nothing."""
    if not (each.fit or each.event).details.get("own_code"):
        return True
    twin = each.twin(probes.runs("with the target blanked", **_blanked(each)))
    if twin is None or (each.guess is None and score_of(each) is None):
        raise CannotTellError(
            f"The model at {each.event.place} is handed the target, and may or may not use it."
        )
    return (each.guess and each.guess.digest, score_of(each)) != (
        twin.guess and twin.guess.digest,
        score_of(twin),
    )


def _repairs(probes: Probes, finding: Finding, each: Evaluation) -> Iterator[tuple[str, dict[str, Any]]]:
    """What could be done, in words and as the options of a run."""
    base = probes.base
    fits = [
        fit for fit in base.of("fit") if fit.place == finding.place and fit.X and fit.time < each.event.time
    ]
    # Leaving rows out mends nothing if the labels are among a fit's features, or if it has made-up rows.
    most = max(map(len, base.line_of(each.X)))
    fits = [fit for fit in fits if (fit.y or finding.kind == "preprocessing") and len(fit.X) <= most]
    if finding.kind == "oversampling":
        yield "the sampler on the training rows only", {"defer": (*finding.place,)}
    elif finding.kind == "target_in_features":
        yield "that column blanked", _blanked(each)
    elif len(fits) == 1 and each.fit is None:
        yield "this step fitted inside each fold", {"defer": (*finding.place,)}
    elif len(fits) == 1 and (rows := _test_rows_in(base, fits[0], each)):
        yield "the test rows left out of this fit", {"leave_out": {fits[0].key: rows}}


def add_honest_score(probes: Probes, finding: Finding, scored: list[Evaluation]) -> None:
    """`scored` are the evaluations that the finding bears on. The last one with a number is repeated."""
    each = next((each for each in reversed(scored) if score_of(each)), None)
    reported = score_of(each) if each else None
    if each is None or reported is None:
        return
    for words, options in _repairs(probes, finding, each):
        run = probes.runs("with the line mended", **options)
        twin = each.twin(run)
        honest = score_of(twin) if twin else None
        if twin is None or honest is None or twin.seen or target_columns(twin).any():
            continue
        in_time = any(event.time < twin.event.time for event in run.of("mended"))
        if in_time and len(run.of("error")) <= len(probes.base.of("error")):
            finding.reported, finding.honest = reported[1], honest[1]
            said = (
                f"With {words}, {reported[0]} at {each.event.place} goes from {reported[1]:.3f} to"
                f" {honest[1]:.3f}."
            )
            if probes.base.of("shrunk"):
                said += (
                    " Forests and searches were made smaller, as they are not under `unfooled trace --full`."
                )
            finding.evidence = f"{finding.evidence} {said}".strip()
            return
