"""The ledger in words, and the inventory of everything that was tried."""

from typing import Any

from unfooled.ledger.store import Ledger
from unfooled.records.audit import Confirmation, Event
from unfooled.records.candidates import Tried
from unfooled.records.entries import RUNS, Entry, Note, Opening, Result, Rule, Seal, Trial
from unfooled.records.evidence import Selected


def _changes(before: dict[str, Any], after: dict[str, Any]) -> str:
    keys = [key for key in after | before if before.get(key) != after.get(key)]
    return "; ".join(f"`{key}` from {before.get(key)} to {after.get(key)}" for key in keys)


def _words(entry: Entry, earlier_rule: Rule | None, results: dict[str, Confirmation]) -> str:
    body = entry.body
    if isinstance(body, Seal):
        seen, rows = body.sides.count("S"), "runs" if body.rule == RUNS else "rows"
        if "E" not in body.sides:
            return f"All {len(body.sides):,} {rows} were kept blind, for a registered test."
        if not body.sides.strip("E"):
            return f"{len(body.sides):,} {rows} were recorded, all for exploration."
        sealed = f"{len(body.sides) - body.sides.count('E'):,} of {len(body.sides):,} {rows} were sealed"
        return f"{sealed}, {seen:,} of them seen before." if seen else f"{sealed}."
    if isinstance(body, Rule):
        plan = f" of plan `{body.plan}`" if body.plan else ""
        if earlier_rule:
            return f"The rule{plan} was changed: {_changes(earlier_rule.settings, body.settings)}."
        metric, gain, alpha = (body.settings.get(key) for key in ("metric", "minimum_gain", "alpha"))
        return f"The rule{plan} was declared: `{metric}`, minimum gain {gain:g}, alpha {alpha}."
    if isinstance(body, Trial):
        score = "" if body.score is None else f", `{body.metric}` {body.score:.4g}"
        return f"`{body.name}` was tried on `{body.target}`: {body.status}{score}."
    if isinstance(body, Opening):
        return f"The final test of `{body.candidate}` on `{body.target}` was opened."
    if isinstance(body, Result):
        found = results[entry.hash]
        gain = "" if found.gain is None else f", with a gain of {found.gain:.3g}"
        return (
            f"{'Rescored on corrected labels' if found.amended else f'Look {found.look}'}:"
            f" {found.outcome}{gain}."
        )
    by = f" by {body.by}" if body.by else ""
    fresh = ", the rows being new" if body.fresh else ""
    same_ids = ", the ids naming the same rows" if body.same_ids else ""
    return f"`{body.kind}` was recorded{by}{fresh}{same_ids}: {body.reason}"


def history(ledger: Ledger, seals: list[str], results: dict[str, Confirmation]) -> list[Event]:
    """The entries about this table, the notes that follow them, and every look at any table."""
    events: list[Event] = []
    rules: dict[str | None, Rule] = {}
    for entry in ledger.entries:
        body = entry.body
        if isinstance(body, Opening | Result):
            relevant = True
        elif isinstance(body, Note):
            relevant = bool(events)
        else:
            relevant = (body.id if isinstance(body, Seal) else body.seal) in seals
        if not relevant:
            continue
        earlier = rules.get(body.plan) if isinstance(body, Rule) else None
        late = isinstance(body, Rule) and any(event.kind == "trial" for event in events)
        summary = _words(entry, earlier, results)
        events.append(
            Event(time=entry.time, kind=body.kind, summary=summary, after_results=late, hash=entry.hash)
        )
        if isinstance(body, Rule):
            rules[body.plan] = body
    return events


def inventory(ledger: Ledger, selected: Selected, plan_name: str | None) -> list[Tried]:
    if selected.lineage is None:
        return []
    current = {tested.name: tested.version for tested in selected.tested}
    names = {candidate.name for candidate in [selected.baseline, *selected.candidates] if candidate}
    found: dict[tuple[str, str], Tried] = {}
    for entry, trial in ledger.of(Trial):
        if trial.seal not in selected.lineage.seals or trial.target != selected.lineage.target:
            continue
        state = "elsewhere" if trial.plan != plan_name else "edited" if trial.name in names else "dropped"
        if trial.name in names and current.get(trial.name, trial.version) == trial.version:
            state = "current"
        fields = trial.model_dump(include={"name", "version", "status", "metric", "score"})
        found[trial.name, trial.version] = Tried.model_validate(fields | {"state": state, "time": entry.time})
    return list(found.values())
