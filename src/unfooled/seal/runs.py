"""The seal of imported runs. A run that was explored or opened stays so, whatever it is called later."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from unfooled.features.hashes import text_hashes, total
from unfooled.ledger.store import Ledger
from unfooled.records.entries import RUNS, Lineage, Opening, Seal
from unfooled.seal.identity import Rows, lookup
from unfooled.seal.past import Past
from unfooled.stats.holdout import next_rows
from unfooled.stats.outputs import Bools
from unfooled.stats.packing import Hashes, pack_hashes, unpack_hashes


@dataclass
class RunSealing:
    """The runs that count, of both phases, set against the ledger."""

    runs: pd.DataFrame
    paired: bool
    """Whether the runs name their replicates."""
    ledger: Ledger
    files: str

    @cached_property
    def sealed(self) -> Bools:
        return self.runs.sealed.to_numpy(dtype=bool)

    @cached_property
    def past(self) -> Past:
        """Runs are known again as a table's rows are. Without replicates, a run goes by its score."""
        runs = self.runs
        name = runs.candidate + "\n" + runs.level + "\n"
        name += runs.replicate if self.paired else runs.score.map("{:.5g}".format)
        name += "\n" + runs.sealed.sort_values(kind="stable").groupby(name).cumcount().astype(str)
        columns = {"name": name, "sealed": runs.sealed.astype(float), "score": runs.score}
        frame = pd.DataFrame(columns | {"replicate": runs.level + "\n" + runs.replicate}, index=runs.index)
        rows = Rows(frame, "sealed", "name", {"sealed": "target", "name": "id"})
        return Past(rows, self.ledger, self.ledger.seals(runs=True), self.files)

    @cached_property
    def keys(self) -> Hashes:
        """A confirmation run's level and replicate, by which all candidates share one look.

        Runs that name no replicate are counted off, those that the ledger has known longest first.
        """
        runs = self.runs.assign(
            age=sum((match.known for match in self.past.matches), np.zeros(len(self.runs)))
        )
        by_age = runs.sort_values("age", ascending=False, kind="stable")
        counted = by_age.groupby(["sealed", "candidate", "level"]).cumcount()[runs.index]
        names = runs.replicate if self.paired else counted
        return text_hashes([f"{level}\n{name}" for level, name in zip(runs.level, names, strict=True)])

    @cached_property
    def _openings(self) -> dict[str, Opening]:
        return {entry.hash: opening for entry, opening in self.ledger.of(Opening) if opening.seal == RUNS}

    @cached_property
    def _next_look(self) -> tuple[Bools, list[str]]:
        read = {key: lookup(self.keys, unpack_hashes(each.rows)) >= 0 for key, each in self._openings.items()}
        return next_rows(self.sealed, read)

    @property
    def active(self) -> Bools:
        """The runs that a confirmation would score."""
        return self._next_look[0]

    @cached_property
    def seen(self) -> Bools:
        """Runs for a new look that have been, or may have been, seen."""
        reopened = bool(self._next_look[1])
        return self.active & (self.past.explored | self.past.presumed) & (not reopened)

    def seal(self, source: str) -> Seal:
        seen = self.past.explored | self.seen
        seal = self.past.seal(np.where(self.sealed, np.where(seen, "S", "H"), "E"), RUNS, source)
        return seal.model_copy(update={"sketch": ""})  # Another metric would rank the same runs otherwise.

    def lineage(self, source: str, metric: str) -> Lineage:
        runs, keys = self.runs[self.active], self.keys[self.active]
        scores = [f"{name}\n{score:.10g}" for name, score in zip(runs.candidate, runs.score, strict=True)]
        return Lineage(
            seal=RUNS,
            seals=[RUNS, self.seal(source).id, *(seal.id for seal in self.past.seals)],
            source=source,
            target=metric,
            rows=pack_hashes(np.unique(keys)),
            labels=total(text_hashes(scores) ^ keys),
            opened=self._next_look[1],
            seen_share=self.seen.sum() / max(1, len(runs)),
            earlier={entry.hash: entry.hash in self._openings for entry, _ in self.ledger.of(Opening)},
        )
