"""The TRIPOD+AI and REFORMS checklists. An answer quotes the methods or the results, or points at a file."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from unfooled.claims.describe import code, names, one_line
from unfooled.report.guidelines import REFORMS, TRIPOD, Guideline, Item
from unfooled.report.sections.methods import methods_of
from unfooled.report.view import View

STATUS = {"filled": "filled", "partly": "in part", "author": "for the author"}


class Answer(NamedTuple):
    item: Item
    status: str
    evidence: str


Checklists = list[tuple[Guideline, list[Answer]]]


def _pointers(view: View) -> Iterator[tuple[str, str]]:
    audit, look, source = view.audit, view.confirmed, view.audit.provenance
    if audit.claim:
        yield "claim", f"The declared claim: {code(audit.claim)}"
    if source.hashes:
        yield "inputs", f"“Provenance” has the SHA-256 of {names(list(source.hashes))}."
    if source.commit:
        yield "code", f"The study's git commit is {code(source.commit)}."
    if audit.history:
        yield "ledger", "`ledger.jsonl` records the split, the rule and every candidate, with their dates."
    if audit.data and (
        roles := [f"{code(name)} ({role})" for name, role in list(audit.data.roles.items())[:8]]
    ):
        yield "roles", f"Columns with another role include {', '.join(roles)}."
    if any(candidate.settings for candidate in view.valid):
        yield "settings", "“Candidates” has each one's effective settings, any class weights among them."
    if audit.explanation and audit.explanation.saved and not view.blocked:
        coefficients = any(feature.coefficients for feature in audit.explanation.features)
        beside = ", and `features.csv` has its coefficients" if coefficients else ""
        yield "model_file", f"`model.pkl` is {code(audit.explanation.candidate)} as fitted{beside}."
    if look and look.cohorts:
        yield "cohorts", "“Who was studied” and `cohorts.csv` sum up the columns, with their missing values."
    if look and look.cohorts and look.fitted_counts:
        yield "two_cohorts", "“Who was studied” and `cohorts.csv` set the two side by side."
    if look and look.fitted_counts and not look.amended:
        yield "updating", "The model was scored as it had been fitted, with no recalibration or refit."
    if (
        look
        and audit.data
        and (sites := {g.column for g in look.subgroups if audit.data.roles.get(g.column) == "site"})
    ):
        yield "site_results", f"`subgroups.csv` has the performance at each level of {names(sorted(sites))}."
    yield "rerun", "`snakemake -c all` makes the report again from the plan, the table and the ledger."
    yield "limitations", "“Limitations” lists what the audit cannot vouch for."


def checklists_of(view: View) -> Checklists:
    """None but for models that were fitted to a table, and could be compared."""
    if view.audit.data is None or view.blocked or not view.description.fits:
        return []
    text = methods_of(view)
    known = text.methods | text.results | dict(_pointers(view))

    def answer(item: Item) -> Answer:
        topics = item.topics.split()
        evidence = " ".join(known[topic] for topic in topics if topic in known)
        status = "filled" if item.settled and topics[0] in known else "partly" if evidence else "author"
        return Answer(item, status, evidence)

    return [(guideline, list(map(answer, guideline.items))) for guideline in (TRIPOD, REFORMS)]


def checklists_markdown(checklists: Checklists) -> str:
    lines = ["# Checklists", "", "The questions are paraphrases. Submit the guideline's own form."]
    for guideline, answers in checklists:
        lines += ["", f"## {guideline.name}", "", guideline.reference, ""]
        lines += ["| Item | Question | Status | From the audit |", "|---|---|---|---|"]
        for item, status, evidence in answers:
            cell = one_line(evidence, 4_000).replace("|", "\\|")
            lines.append(f"| {item.number} | {item.question} | {STATUS[status]} | {cell} |")
    return "\n".join([*lines, ""])


def context(view: View) -> dict[str, Any]:
    return {"checklists": checklists_of(view)}
