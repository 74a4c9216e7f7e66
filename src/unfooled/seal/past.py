"""What the ledger knows of today's rows. A row that cannot be matched is presumed to have been seen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unfooled.features.hashes import total
from unfooled.files import digest
from unfooled.ledger.store import Ledger
from unfooled.records.entries import Entry, Note, Opening, Seal
from unfooled.seal.copies import has_copies
from unfooled.seal.identity import Rows, lookup, ordered_total, rank_sketch
from unfooled.seal.matching import Match
from unfooled.stats.outputs import Bools
from unfooled.stats.packing import Hashes, pack_hashes, unpack_hashes

SKETCHED_COLUMNS = 3


@dataclass
class Past:
    """Today's rows set against every seal of the study, and the seal that would record them."""

    rows: Rows
    ledger: Ledger
    seals: list[Seal]
    """The ledger's seals of this kind of row, oldest first."""
    files: str
    """The digest of today's files."""
    named: Bools | None = None
    """The rows that the plan seals by name, where it does."""

    @cached_property
    def reseal(self) -> Entry | None:
        """A reseal record that no seal has followed yet."""
        relevant = (e for e in reversed(self.ledger.entries) if e.body.kind in ("seal", "reseal"))
        last = next(relevant, None)
        return last if last and last.body.kind == "reseal" else None

    @property
    def _word(self) -> Note:
        """What the user has vouched for."""
        if self.reseal and isinstance(self.reseal.body, Note):
            return self.reseal.body
        return Note(kind="reseal", reason="")

    @cached_property
    def _traced(self) -> tuple[list[Match], list[Hashes]]:
        """A match for every seal, newest first, and every hash that today's rows have had.

        A row found in one seal can lead to an earlier or a later one, so this goes round until none is new.
        """
        aliases: dict[bytes, Hashes] = {}
        while True:
            matches = []
            known = len(aliases)
            for seal in reversed(self.seals):
                vouched = self._word.same_ids and seal is self.seals[-1]
                matches.append(Match(self.rows, seal, self.files, list(aliases.values()), vouched))
                carried = map(matches[-1].carried, seal.row_hashes)
                aliases |= {hashes.tobytes(): hashes for hashes in carried if hashes.any()}
            if len(aliases) == known or len(self.seals) == 1 or all(match.known.all() for match in matches):
                return matches, list(aliases.values())

    def _any(self, marks: list[Bools]) -> Bools:
        return np.any([np.zeros(len(self.rows.frame), dtype=bool), *marks], axis=0)

    @cached_property
    def unknown(self) -> Bools:
        return ~self._any([match.known for match in self._traced[0]])

    @cached_property
    def _returned(self) -> Bools:
        """Rows that were missing while others were presumed seen. Those others may have been these."""
        returned, since = self._any([]), self._any([])
        for match in self._traced[0]:
            since |= match.known
            if match.seal.presumed:
                returned |= ~since & ~self.unknown
        return returned

    @cached_property
    def matches(self) -> list[Match]:
        """The seals of this table in any of its versions, newest first."""
        every = self._traced[0]
        if (self.unknown.all() or self._returned.any()) and not self._word.fresh:
            return every
        related, presumed = [], False
        for match in every:
            if presumed or match.known.any() or match.alike:
                related.append(match)
                presumed = presumed or match.seal.presumed
        return related

    @cached_property
    def openings(self) -> list[tuple[Entry, Opening]]:
        seals = {match.seal.id for match in self.matches}
        return [(entry, opening) for entry, opening in self.ledger.of(Opening) if opening.seal in seals]

    @cached_property
    def _mistakable(self) -> Bools:
        return self.unknown & self._any([match.mistakable for match in self.matches])

    def _gone(self) -> int:
        """A holdout that the plan names may be replaced freely until it is opened."""
        replaceable = self.named is not None and self.named[self.unknown].all() and not self.openings
        return max(int(np.sum(m.gone != "H")) if replaceable else len(m.gone) for m in self.matches)

    @cached_property
    def doubt(self) -> str | None:
        """Why some rows might have been seen before in another form, if they might."""
        count = int(self.unknown.sum())
        if self._mistakable.any():
            return f"{self._mistakable.sum():,} rows have the same values as others, and those have changed."
        if self._word.fresh or not self.matches:
            return None
        if self._returned.any():
            return f"{self._returned.sum():,} rows are back that were replaced by unrecognised ones."
        if count and (gone := self._gone()):
            return (
                f"{gone:,} rows that were sealed or explored are gone, and {count:,} unrecognised ones have "
                "appeared: values or ids were edited, a column was removed, or these are other rows."
            )
        numbers = self.rows.frame[self.rows.numeric_columns(self.columns)].to_numpy()
        if count and has_copies(numbers[~self.unknown], numbers[self.unknown]):
            return f"Some of the {count:,} new rows are near copies of old ones, rounded or in other units."
        return None

    @cached_property
    def presumed(self) -> Bools:
        """Rows in doubt. If most are, the rest may have matched by chance."""
        if self.doubt is None or self._word.fresh:
            return self._mistakable
        rows = self.unknown | self._returned
        return rows | (rows.mean() > 0.5)

    @cached_property
    def explored(self) -> Bools:
        """Rows that have been open to exploration under any seal."""
        return self._any([np.isin(match.sides, ["E", "S"]) for match in self.matches])

    def sides(self, rule: str) -> np.ndarray:
        """Each row's side when it was last split by this rule; empty for a row that never was."""
        sides = np.full(len(self.rows.frame), "")
        for match in self.matches:
            if match.seal.rule == rule:
                sides = np.where(sides == "", match.sides, sides)
        return sides

    def held(self, prints: Hashes) -> Bools:
        """The rows that have had one of these hashes."""
        return self._any([lookup(alias, prints) >= 0 for alias in self._traced[1]])

    def read_by(self, opening: Opening) -> Bools:
        return self.held(unpack_hashes(opening.rows))

    @property
    def ids_in_doubt(self) -> bool:
        """Whether some unrecognised row has an id that the last seal knows."""
        return bool(self._traced[0] and (self._traced[0][0].offered_by_ids[self.unknown] >= 0).any())

    @cached_property
    def columns(self) -> list[str]:
        """The fingerprint's columns: those of the last seal while they last."""
        return (self.matches[0].columns if self.matches else []) or self.rows.fingerprint_columns()

    @cached_property
    def prints(self) -> Hashes:
        return self.rows.fingerprints(self.columns)

    def _identifier(self) -> str | None:
        earlier = self.matches[0].seal.identifier if self.matches else None
        [name] = self.rows.locate(earlier) if earlier else [None]
        usable = name is not None and self.rows.frame[name].is_unique
        return self.rows.id or (name if usable else self.rows.spare_identifier())

    def _formerly(self) -> str | None:
        """Each row's hash in the last seal that knew it, if any has changed since."""
        hashes = np.zeros_like(self.prints)
        for match in self.matches:
            hashes = np.where(hashes > 0, hashes, match.carried(match.seal.fingerprint.rows))
        return pack_hashes(hashes) if ((hashes > 0) & (hashes != self.prints)).any() else None

    def seal(self, sides: np.ndarray, rule: str, source: str) -> Seal:
        """The entry for today's rows on these sides. `rule` digests how they were chosen."""
        rows = self.rows
        name = self._identifier()
        labels = self.rows.values(self.rows.target)
        keys = self.prints
        identifier = None
        sketch = ""
        if name is not None:
            keys = keys ^ rows.identifiers(name)
            identifier = rows.identity([name], rows.identifiers(name))
            sketched = rows.frame[rows.numeric_columns(self.columns)[:SKETCHED_COLUMNS]]
            sketch = pack_hashes(rank_sketch(sketched, rows.identifiers(name)))
        return Seal(
            id=digest(rule, [total(keys[sides == side]) for side in "EHS"]),
            source=source,
            files=self.files,
            rule=rule,
            target=rows.target,
            labels=ordered_total(labels),
            tally=total(labels),
            fingerprint=rows.identity(self.columns, self.prints),
            identifier=identifier,
            sides="".join(sides),
            reseal=self.reseal.hash if self.reseal else None,
            presumed=bool(self.presumed.any()),
            formerly=self._formerly(),
            sketch=sketch,
            twins=rows.twins_total(self.columns, rows.twins(self.columns)),
        )
