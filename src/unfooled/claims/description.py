"""The experiment's contract, and what the audit cannot vouch for."""

from unfooled.checks.direction import stated_direction
from unfooled.errors import listing
from unfooled.plan.model import BASELINE, Plan
from unfooled.records.audit import Contract, Selection
from unfooled.records.evidence import Selected

_SPREADS = {"interval": "an approximate interval", "sd": "the standard deviation", "range": "the range"}


def _baseline(plan: Plan) -> str:
    entry = plan.compared[BASELINE]
    columns = listing(column.name or column.pattern for column in entry.features or [])
    return f"the baseline (`{entry.source}`{f' on {columns}' if columns else ''})"


def contract(plan: Plan, selected: Selected) -> Contract | None:
    if selected.baseline is None:
        return None
    decision, runs = plan.decision, plan.runs
    reference = f"`{runs.baseline}`" if runs else _baseline(plan)
    if runs:
        controls = (
            f"{listing(runs.controls, most=12)} must not differ." if runs.controls else "None was declared."
        )
        planned = (
            f"{len(runs.planned)} were planned"
            if runs.planned
            else "Their number was not declared in advance"
        )
        differ = f"paired by `{runs.replicate}`" if runs.replicate else "unpaired"
        replicates = (
            f"Imported runs, {differ}{f', inside each `{runs.within}`' if runs.within else ''}. {planned}."
        )
        nominate = f"the gain is positive and at least {decision.minimum_gain:g}"
    else:
        varied = {"both": "the folds and the model's seed", "split": "the folds", "model": "the model's seed"}
        controls = "Every candidate and the baseline have the same rows, folds, seeds and metric."
        count, folds = len(plan.replicates.seeds), plan.replicates.folds
        vary = "model" if plan.table.forward else plan.replicates.vary
        replicates = f"{count} planned, each of up to {folds} folds, varying {varied[vary]}."
        nominate = (
            f"the adjusted p-value of {plan.shuffles.count:,} shuffles is at most {decision.alpha:g}, "
            f"the forecast power is at least {decision.minimum_power:.0%}"
        )
    guards = "".join(
        f" `{g.metric}` must be {g.bound}{f' for each `{g.by}`' if g.by else ''}."
        for g in decision.safeguards
    )
    chosen = "the best candidate" if decision.select == "best" else f"`{decision.select}`"
    return Contract(
        intervention=(
            f"{listing([candidate.name for candidate in selected.candidates])} in place of {reference}."
        ),
        controls=controls,
        replicates=replicates,
        metric=" ".join(stated_direction(selected.checks))
        or f"`{selected.metric or 'the default for the task'}`; higher is better.",
        summary=f"The {decision.center} over replicates, with {_SPREADS[decision.spread]}.",
        rule=(
            f"Nominate {chosen} if {nominate}, and {decision.minimum_agreement:.0%} of replicates gain."
            f" Accept if its {100 * (1 - decision.alpha):g}% interval on the holdout lies above"
            f" {decision.minimum_gain:g}.{guards}"
        ),
    )


def limitations(plan: Plan, selected: Selected, selection: Selection | None) -> list[str]:
    if not (plan.data or plan.runs):
        return [
            "Recovery shows that the fit undoes the simulator, not that either describes the real process."
        ]
    data, summary = plan.data, selected.summary
    found = [
        (
            "Features that were chosen, or rows that were cleaned, by looking at the labels before the table"
            " was handed over cannot be detected, and inflate the holdout's score too."
        ),
        "Nothing here can tell whether every feature will be known at the time of a real prediction.",
    ]
    if data is None:
        found.append(
            "The runs were made elsewhere. No labels were shuffled and no code was probed, so a leak would"
            " pass."
        )
    elif not (data.group or data.site or data.time or data.ordered):
        found.append(
            "No group, site or time was declared, so the result assumes independent rows from one site."
        )
    if data and data.site:
        found.append(
            f"The result holds within the levels of `{data.site}` in this table. For new sites, make it the"
            " `group`."
        )
    if data and data.forward:
        found.append(
            "The holdout is one window of time. The result says little of a future that differs from it."
        )
    if data and data.group and data.time:
        found.append(
            "The groups decide the split and the folds, so the result is about new groups, not about later"
            " times."
        )
    if summary and summary.unit == "block of rows":
        found.append("Neighbouring rows are alike, so contiguous blocks of rows were taken as the units.")
    if data:
        found.append(
            "Wrong accepts are held to at most 5% by floors that rest on simulation, not on a theorem."
        )
    if selection and selection.tried > len(selected.candidates):
        found.append(
            f"{selection.tried} versions of candidates have been tried. Those since edited or dropped do not"
            " enter the adjusted p-value or the shrunk gain, so both are somewhat flattering. The holdout is"
            " not affected."
        )
    return [*found, "The ledger guards against self-deception, not against a forger."]
