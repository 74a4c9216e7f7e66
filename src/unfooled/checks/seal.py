"""Are the sealed rows ones that nobody has explored?"""

from unfooled.records.base import Check, Finder
from unfooled.records.entries import Seal
from unfooled.seal.past import Past
from unfooled.stats.outputs import Bools

identity = Finder("row_identity", "independent_repeats")
finding = Finder("seal", "independent_repeats")

RESEAL = "`unfooled record reseal --reason TEXT`"


def _ways_on(past: Past, seal: Seal) -> str:
    ways = [
        "If the unrecognised rows are really new, run `unfooled record reseal --fresh --reason TEXT`.",
        f"If some are old ones, undo the edit, or run {RESEAL}, which counts them all as seen before.",
    ]
    if past.ids_in_doubt:
        ways.insert(
            0, "If each id still names the same row, run `unfooled record reseal --same-ids --reason TEXT`."
        )
    elif past.rows.id is None and seal.identifier and any(match.seal.identifier for match in past.matches):
        name = seal.identifier.columns[0]
        ways.insert(0, f"If `{name}` names the same rows as before, add `id: {name}` under `data`.")
    return " ".join(ways)


def unseen(past: Past, seal: Seal, seen: Bools, share: float, *, opened: bool, blind: bool = False) -> Check:
    """`seen` marks the rows for the next look that may have been explored, and `share` is their share."""
    if past.doubt and not past.reseal:
        summary = f"{past.doubt} So it cannot be told which rows have been seen."
        return identity("fail", summary, _ways_on(past, seal))
    if blind and seen.any():
        return finding(
            "fail",
            f"{seen.sum():,} rows have been explored with their real labels, so a test on them cannot be"
            " blind.",
            "Remove `holdout: none`, and confirm on the rows that are still sealed.",
        )
    unrecorded = int((seen & (past.sides(seal.rule) != "S")).sum())
    if unrecorded and not (past.reseal or opened):
        return finding(
            "fail",
            f"The split has changed, and {unrecorded} rows that were explored are now in the holdout.",
            f"Undo the change, or run {RESEAL}. A confirmation is then marked as not independent.",
        )
    if share:
        return finding(
            "warn",
            f"After a reseal, {share:.0%} of the holdout has been seen before. "
            "A confirmation on it is not independent.",
        )
    if blind:
        return finding("pass", "No row has been explored with its real label.")
    return finding("pass", "No row of the holdout has been explored.")
