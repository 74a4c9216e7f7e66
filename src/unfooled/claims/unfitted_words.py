"""Whom a claim rests on when nothing was fitted."""

from unfooled.claims.describe import counted
from unfooled.claims.prediction import people
from unfooled.plan.model import Plan
from unfooled.records.audit import Audit, Confirmation
from unfooled.records.paper import Headcount


def tested_once(plan: Plan, audit: Audit, look: Confirmation | None) -> str | None:
    data = audit.data
    if data is None:
        return None
    if audit.verdict.outcome == "blocked":
        return f"{counted(data.rows, 'row')}."
    if look:
        tested = people.with_classes(plan, data, look.counts or Headcount(rows=look.rows, units=look.units))
        chosen = "" if plan.registered else f" Chosen on another {people.size(plan, data, data.explored)}."
        return f"Tested on {tested}.{chosen}"
    everyone = people.with_classes(plan, data, data.explored)
    if plan.registered:
        return f"All {everyone}. None is set aside."
    opened = any(event.kind == "opening" for event in audit.history)
    kept = f" Another {people.rows(plan, data.holdout_rows)} are set aside for the final test."
    return f"Explored on {everyone}.{'' if opened else kept}"
