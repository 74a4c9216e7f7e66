"""What `unfooled check` says of a table, its split and its candidates."""

from collections import defaultdict
from collections.abc import Callable

import pandas as pd

from unfooled.claims.prediction.designs import out_of_reach, what_designs_detect
from unfooled.claims.prediction.exploration import Exploration
from unfooled.errors import AnalysisError, UserError, listing
from unfooled.plan.model import Plan
from unfooled.records.base import Check
from unfooled.records.evidence import Split


def describe_table(split: Split, say: Callable[[str], None], *, blind: bool) -> None:
    summary = split.summary
    skipped = f" ({summary.unlabelled_rows:,} more have no label)" if summary.unlabelled_rows else ""
    say(f"Table: {summary.rows:,} rows{skipped}, {summary.features:,} features")
    for note in summary.notes:
        say(f"  {note}")
    counts = ", ".join(f"`{name}` {count}" for name, count in summary.classes.items())
    explored = f" ({'' if blind else 'to explore: '}{counts})" if counts else ""
    positive = f"; `{summary.positive}` is positive" if summary.positive else ""
    say(f"Target: `{summary.target}`, {summary.task}{explored}{positive}")
    roles = defaultdict(list)
    for name, role in summary.roles.items():
        roles[role].append(name)
    say("Roles:")
    for role, names in [("features", split.features), *roles.items()]:
        if names:
            say(f"  {role}: {listing(names, most=12)}")
    if blind:
        say(
            f"Split: none. The one look is a test on all {summary.holdout_units:,} units. A unit is a"
            f" {summary.unit}."
        )
        return
    say(
        f"Split: {summary.exploration_rows:,} rows to explore ({summary.exploration_units:,} units), holdout"
        f" of {summary.holdout_rows:,} rows ({summary.holdout_units:,} units). A unit is a {summary.unit}."
    )


def _candidate(exploration: Exploration, name: str) -> str:
    planned = exploration.plan.compared[name]
    try:
        exploration.candidate(name)
    except (AnalysisError, UserError) as error:
        if planned.env:
            return "runs in its own environment"
        if isinstance(error, UserError):
            raise UserError(f"Candidate `{name}`: {error}") from None
        return f"would fail. {error}"
    return f"{planned.kind} `{planned.source}`, on {len(exploration.features(name)):,} features"


def preview(
    split: Split, rows: pd.DataFrame, plan: Plan, say: Callable[[str], None], *, unexplored: bool
) -> list[Check]:
    exploration = Exploration(plan, split, rows)
    describe_table(split, say, blind=plan.registered)
    say(f"Metric: `{exploration.metric.name}`, with a minimum gain of {plan.decision.minimum_gain:g}")
    for name in plan.compared:
        say(f"  {name}: {_candidate(exploration, name)}")
    for line in what_designs_detect(exploration, unexplored=unexplored):
        say(line)
    return [*split.checks, *out_of_reach(exploration)]
