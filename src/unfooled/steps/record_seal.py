"""Write the seal and the rule to the ledger. Nothing is fitted before this."""

from pathlib import Path

from unfooled.ledger.store import writing
from unfooled.steps.job import expect, read_split
from unfooled.study.evidence import Receipt
from unfooled.study.layout import Study
from unfooled.study.record import record_rule, record_seal
from unfooled.study.store import save


def run(study: Study, output: Path) -> None:
    split, entries = read_split(study), []
    if split.usable:
        with writing() as ledger:
            expect(output.parent == study.again().data)
            seal = split.seal.model_copy(update={"versions": split.versions})
            entries.append(record_seal(ledger, seal))
            entries.append(record_rule(ledger, study, split.lineage, split.metric(study.plan)))
    save(output, Receipt(entries=[entry.hash for entry in entries]))
