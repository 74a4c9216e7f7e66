"""After any ordinary edits, a row that was explored or opened never counts as independent confirmation.

The table is written to a file and split against a ledger, as in a study. Beside it the test keeps who each
row really is. Its user is honest: they follow each block's remedy, and vouch only for what is true.
"""

import numpy as np
import pandas as pd
import pytest

from unfooled.claims.prediction.split import split_table
from unfooled.claims.recording import record_seal
from unfooled.data.table import load_table
from unfooled.files import digest
from unfooled.ledger.store import Ledger
from unfooled.plan.loading import plan_from
from unfooled.records.base import blocking
from unfooled.records.entries import Note, Opening
from unfooled.seal.identity import Rows, lookup
from unfooled.stats.packing import unpack_hashes


class Lab:
    """A table under edit. Its index is each row's true identity, which the file never shows."""

    def __init__(self, seed, path):
        self.rng, self.path, self.people = np.random.default_rng(seed), path, 0
        self.target, self.id = "y", [None, "counter", "code"][seed % 3]
        self.levels = 3 if seed % 5 == 4 else None
        self.table = self.recruits(120)
        self.versions, self.dropped, self.csv = [], self.table[:0], {}
        self.ledger, self.seen = Ledger(), set()

    def recruits(self, count):
        people = np.arange(self.people, self.people + count)
        self.people += count
        values = (
            self.rng.integers(self.levels, size=(count, 4))
            if self.levels
            else self.rng.normal(size=(count, 4))
        )
        table = pd.DataFrame(values * 1.0, index=people).round(6).add_prefix("x")
        table["y"] = np.where(table.x0 - table.x0.mean() + self.rng.normal(size=count) > 0, "M", "B")
        if self.id:
            table[self.id] = [str(n + 1) if self.id == "counter" else f"{n * 37 % 9973:05}" for n in people]
        return table

    @property
    def features(self):
        return [name for name in self.table if name not in (self.target, self.id)]

    def resave(self):
        self.csv = {"sep": ";", "decimal": ",", "lineterminator": "\r\n"} if not self.csv else {}

    def sort(self):
        self.table = self.table.sort_values(self.rng.choice([*self.features, self.target]), kind="stable")

    def round(self):
        self.table = self.table.round(self.rng.integers(1, 4))

    def rescale(self):
        names = self.features[: self.rng.integers(1, 5)]
        self.table = self.table.assign(**{name: self.table[name] * 2.54 + 1 for name in names})

    def rename(self):
        names = {name: f"{name}_v" for name in [*self.features, self.target] if self.rng.random() < 0.7}
        self.table, self.target = self.table.rename(columns=names), names.get(self.target, self.target)

    def recode(self):
        first = self.table[self.target].iloc[0]
        codes = [("1", "0"), ("0", "1"), ("yes", "no")][self.rng.integers(3)]
        self.table = self.table.assign(**{self.target: np.where(self.table[self.target] == first, *codes)})

    def redo_ids(self):
        if self.id == "counter":
            self.table = self.table.assign(counter=[str(n + 1) for n in range(len(self.table))])
        elif self.id:
            self.table = self.table.assign(code=self.table.code.str.lstrip("0").replace("", "0"))

    def _append(self, rows):
        rows = rows.set_axis([*self.features[:4], self.target, *filter(None, [self.id])], axis=1)
        rows[self.target] = self.rng.choice(self.table[self.target].unique(), len(rows))
        if self.id:
            rows = rows[~rows[self.id].isin(self.table[self.id])]
        self.table = pd.concat([self.table, rows[~rows.index.isin(self.table.index)]]).fillna(0.5)

    def add_rows(self):
        if len(self.features) >= 4:
            self._append(self.recruits(30))

    def drop_rows(self):
        kept = self.rng.random(len(self.table)) > 0.12
        self.table, self.dropped = self.table[kept], self.table[~kept]

    def bring_rows_back(self):
        if list(self.dropped) == list(self.table) and len(self.dropped):
            back = self.dropped[~self.dropped.index.isin(self.table.index)].round(2)
            back = back[back[self.target].isin(self.table[self.target])]
            self.table = pd.concat(
                [self.table, back[~back[self.id].isin(self.table[self.id])] if self.id else back]
            )

    def add_old_rows_changed(self):
        """Some rows come again, rescaled or rounded. With ids, or with a few levels, they cannot."""
        if not self.id and not self.levels and self.table[self.features[:4]].nunique().min() > 100:
            again = self.table[~self.table.index.duplicated()][:40]
            values = (
                again[self.features] * 1.8 + 32 if self.rng.random() < 0.5 else again[self.features].round(1)
            )
            self.table = pd.concat([self.table, again.assign(**values)])

    def add_column(self):
        self.table = self.table.assign(
            **{f"z{self.rng.integers(10**6)}": self.rng.normal(size=len(self.table))}
        )

    def drop_column(self):
        if len(self.features) > 2:
            self.table = self.table.drop(columns=self.rng.choice(self.features))

    def go_back(self):
        if self.versions:
            self.table, self.target = self.versions[self.rng.integers(len(self.versions))]

    def run(self):
        """Split, following any remedy, then explore and sometimes open. Returns whether it went unblocked."""
        text = self.table.to_csv(index=False, **self.csv)
        self.path.write_text(text)
        plan = plan_from({"data": {"path": str(self.path), "target": self.target, "id": self.id}}, "plan")
        table = load_table(plan)
        split, explored = split_table(plan, table, self.ledger, digest(text), digest(text))
        refusals = [check for check in blocking(split.checks) if check.id in ("seal", "row_identity")]
        if refusals:
            self.ledger.append(Note(kind="reseal", reason="edited"))
            split, explored = split_table(plan, table, self.ledger, digest(text), digest(text))
            assert not [check for check in blocking(split.checks) if check.id in ("seal", "row_identity")]
        person = pd.Series(self.table.index, index=table.frame.index)
        prints = Rows(table.frame, self.target, None, {}).fingerprints(split.fingerprint)
        scored = person.iloc[lookup(unpack_hashes(split.lineage.rows), prints)]
        independent = not split.lineage.seen_share and not split.lineage.opened
        if independent:
            self.check_unseen(scored)
        record_seal(self.ledger, split.seal)
        self.seen |= set(person[explored.index])
        if not split.lineage.opened and self.rng.random() < 0.3:
            self.ledger.append(opening(split.lineage))
            self.seen |= set(scored)
        self.versions.append((self.table, self.target))
        return not refusals

    def check_unseen(self, scored):
        """Rows that are equal in every column, the label too, can stand in for each other."""
        kind = self.table.astype(str).agg(" ".join, axis=1)
        unseen = kind[~kind.index.isin(self.seen)].value_counts()
        wanted = kind[scored.to_numpy()].value_counts()
        assert (wanted <= unseen.reindex(wanted.index, fill_value=0)).all()


def opening(lineage):
    rule = {"frozen": "", "candidate": "", "metric": "", "minimum_gain": 0, "alpha": 0.05}
    return Opening(**lineage.model_dump(), **rule, planned_error=0, units=0)


EDITS = [
    Lab.resave, Lab.sort, Lab.round, Lab.rescale, Lab.rename, Lab.recode, Lab.redo_ids, Lab.add_rows,
    Lab.drop_rows, Lab.bring_rows_back, Lab.add_column, Lab.drop_column, Lab.go_back,
    Lab.add_old_rows_changed,
]  # fmt: skip


@pytest.fixture(autouse=True)
def no_scans(monkeypatch):
    """They take most of a split's time, and have no say in it."""
    monkeypatch.setattr("unfooled.claims.prediction.split.run_scans", lambda *given: [])


@pytest.mark.parametrize("seed", range(45))
def test_no_seen_row_is_ever_independent(seed, tmp_path):
    lab = Lab(seed, tmp_path / "table.csv")
    lab.run()
    for _ in range(5):
        for edit in lab.rng.choice(EDITS, lab.rng.integers(1, 4)):
            edit(lab)
        lab.run()


HARMLESS = [Lab.resave, Lab.sort, Lab.rename, Lab.recode, Lab.drop_rows, Lab.add_rows, Lab.add_column]


@pytest.mark.parametrize("seed", [seed for seed in range(15) if seed % 5 != 4])
def test_edits_that_leave_the_rows_recognisable_are_not_blocked(seed, tmp_path):
    lab = Lab(seed, tmp_path / "table.csv")
    lab.run()
    for edit in lab.rng.permutation([*HARMLESS, *([Lab.round, Lab.rescale] if lab.id else [])]):
        # Once rows are gone, new ones might be those in another form.
        gone = lab.people > len(lab.table)
        edit(lab)
        assert lab.run() or (edit is Lab.add_rows and gone), edit.__name__
