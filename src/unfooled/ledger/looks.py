"""What the ledger allows for one holdout: a first look, a replay, a rescoring or nothing."""

from dataclasses import dataclass
from typing import Literal

from unfooled.ledger.store import Ledger
from unfooled.records.entries import Entry, Lineage, Opening, Result


@dataclass(frozen=True)
class Look:
    """One opening of a holdout, with its results."""

    entry: Entry
    opening: Opening
    number: int
    """Its place among the looks at its target, from 1."""
    results: list[tuple[Entry, Result]]

    @property
    def alpha(self) -> float:
        return look_alpha(self.opening.alpha, self.number)


def look_alpha(declared: float, number: int) -> float:
    return declared / 2 ** (number - 1)


def same_target(opening: Opening, target: str, labels: str) -> bool:
    """A renamed column with the same labels is no new target."""
    return opening.target == target or opening.labels == labels


def _counts(look: Look, later: Opening | Lineage, seals: list[str]) -> bool:
    """Whether a look counts against a later one. If it was on another git branch, names decide."""
    same_table = (look.opening.seal in seals) == (later.seal in seals)
    by_name = same_table and same_target(look.opening, later.target, later.labels)
    return later.earlier.get(look.entry.hash, by_name)


def looks(ledger: Ledger, seals: list[str]) -> list[Look]:
    """Every look of the study, at any table. `seals` are those of the table in hand."""
    found: list[Look] = []
    for entry, opening in ledger.of(Opening):
        number = 1 + sum(_counts(look, opening, seals) for look in found)
        results = [pair for pair in ledger.of(Result) if pair[1].opening == entry.hash]
        found.append(Look(entry, opening, number, results))
    return found


@dataclass(frozen=True)
class HoldoutState:
    """What the ledger allows for the rows and the target in hand."""

    state: Literal["sealed", "unfinished", "confirmed", "relabelled", "amended", "spent"]
    """`relabelled`: labels changed since the opening. `amended`: so they did, and a record allows it.
    `spent`: the rows were opened for another plan."""
    number: int
    """The number of the look in question: the next one while sealed."""
    look: Look | None = None
    candidate: str | None = None
    """The name that the opened candidate has in the plan today."""
    result: Entry | None = None
    amend: Entry | None = None


def holdout_state(
    ledger: Ledger, lineage: Lineage, frozen: dict[str, str], nominee: str | None
) -> HoldoutState:
    """`frozen` gives the key of the frozen plan that each usable candidate would have."""
    taken = [look for look in looks(ledger, lineage.seals) if _counts(look, lineage, lineage.seals)]
    here = [
        look for look in taken if look.opening.source == lineage.source or look.entry.hash in lineage.opened
    ]
    if not here:
        return HoldoutState("sealed", len(taken) + 1)
    names = {key: name for name, key in frozen.items()} | ({frozen[nominee]: nominee} if nominee else {})
    matching = [look for look in here if look.opening.frozen in names]
    if not matching:
        return HoldoutState("spent", len(taken) + 1, here[-1])
    look = max(reversed(matching), key=lambda look: names[look.opening.frozen] == nominee)
    name = names[look.opening.frozen]
    result = next((pair for pair in reversed(look.results) if pair[1].labels == lineage.labels), None)
    if result:
        return HoldoutState("confirmed", look.number, look, name, result[0])
    if look.opening.labels == lineage.labels:
        return HoldoutState("unfinished", look.number, look, name)
    last = look.results[-1][0] if look.results else look.entry
    amend = next((entry for entry, _ in ledger.notes("amend") if entry.time > last.time), None)
    return HoldoutState("amended" if amend else "relabelled", look.number, look, name, amend=amend)
