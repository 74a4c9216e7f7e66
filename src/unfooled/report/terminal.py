"""The audit in a few lines of a terminal: a small table of candidates, and the verdict."""

import textwrap
from collections.abc import Iterator

from unfooled.claims.describe import ABSENT, capital, clipped, code, number, one_line, score
from unfooled.records.audit import Audit
from unfooled.records.files import EFFECTS
from unfooled.report.headline import comparison, whom
from unfooled.report.view import View

MOST_CANDIDATES = 8
WIDTH = 100


def _table(view: View) -> Iterator[str]:
    """Exploration's scores. A blocked audit shows none, since they cannot be trusted."""
    if view.blocked or not any(each.score is not None for each in view.pipelines):
        return
    shown = [*view.ranked[:MOST_CANDIDATES], *filter(None, [view.audit.baseline])]
    rows = [[view.description.stage(None), one_line(view.metric, 30), "gain", ""]]
    for each in shown:
        comparable = each.outcome not in ("blocked", "failed") and view.scorer_of(each) == view.audit.metric
        numbers = [score(view.shown(each.score)), number(each.gain)] if comparable else [ABSENT, ABSENT]
        outcome = "exploratory" if each.after_look else each.outcome
        rows.append([one_line(each.name, 30), *numbers, "" if outcome == each.name else outcome])
    name, value, gain, _ = (max(map(len, column)) for column in zip(*rows, strict=True))
    for row in rows:
        yield f"  {row[0]:{name}}  {row[1]:>{value}}  {row[2]:>{gain}}  {row[3]}".rstrip()
    if cut := len(view.ranked[MOST_CANDIDATES:]):
        yield f"  and {cut:,} more, in the report"
    yield ""


def _effects(view: View) -> Iterator[str]:
    if not (shown := view.leading_effects[:MOST_CANDIDATES]):
        return
    rows = [[one_line(view.metric, 44), "explored", "final test", "adjusted p", ""]]
    for each in shown:
        found, explored = each.confirmation, None if view.plan.registered else each.estimate
        final = (
            f"{number(found.estimate)} ({number(found.lower)} to {number(found.upper)})" if found else ABSENT
        )
        numbers = [number(explored), final, number((found or each).p_adjusted, 2)]
        rows.append([one_line(each.name, 44), *numbers, each.outcome])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *numbers, outcome in rows:
        cells = "  ".join(cell.rjust(width) for cell, width in zip(numbers, widths[1:], strict=False))
        yield f"  {name:{widths[0]}}  {cells}  {outcome}".rstrip()
    if cut := len(view.audit.effects) - len(shown):
        yield f"  and {cut:,} more, in `{EFFECTS}`"
    yield ""


def summary_lines(audit: Audit) -> Iterator[str]:
    view, verdict = View(audit), audit.verdict
    yield from _table(view)
    yield from _effects(view)
    for each in audit.recovery[:MOST_CANDIDATES] if verdict.stage == "recovery" else []:
        yield from (f"  {clipped(line, 160)}".rstrip() for line in [code(each.name), *each.table[:31], ""])
    yield (
        f"Verdict: {verdict.outcome}{f' `{verdict.candidate}`' if verdict.candidate else ''}"
        f" ({verdict.stage})"
    )
    scores = comparison(view)
    aside = [f"{code(each.name)} {each.outcome}: {each.reason}" for each in view.set_aside]
    for line in [
        *([f"{capital(scores)}. {whom(view) or ''}".strip()] if scores else []),
        *verdict.reasons,
        *(f"{each.question} {each.answer}" for each in verdict.answers),
        *filter(None, [verdict.scope]),
        *([] if view.blocked else aside[:5]),
    ]:
        yield textwrap.fill(
            line, WIDTH, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False
        )
    yield f"Next: {verdict.next_step}"
