"""Keys: columns, or prefixes of identifiers, whose repeated values may name subjects or sites."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from unfooled.checks.scans.findings import literal, scalar
from unfooled.data.thresholds import HANDFUL, MOST, REPEATED
from unfooled.features.profile import NUMBERING, TIME_NAME, WIDE, Profile, words
from unfooled.stats import association
from unfooled.stats.outputs import Floats, Ints

Hint = Literal["subject", "prefix", "id", "site", "place", "none"]

SUBJECTS = (
    "subject|subj|sub|patient|participant|person|individual|volunteer|respondent|donor|speaker|writer|user|"
    "customer|client|animal|mouse|rat|monkey|specimen"
)
CLUSTERS = (
    "family|household|litter|brood|cage|herd|school|firm|student|child|dog|cow|pig|bird|chick|tree|plant"
)
"""Words that name a subject in one table, and a count or a rating in another."""
SITES = (
    "site|centre|center|hospital|clinic|institution|institute|facility|lab|laboratory|scanner|batch|plate|"
    "cohort|study|instrument|sequencer|flowcell"
)
PLACES = (
    "location|source|origin|dataset|database|ward|branch|store|outlet|factory|farm|station|campus|"
    "region|district|city|town|county|country|device|machine|sensor|operator|vendor|provider|session|run|lot"
)
"""Words that name where rows were collected in one table, and a fact about them in another."""
BODY = "tumou?r|primary|cancer|anatom[a-z]*|body|lesion|metasta[a-z]*|injection|infection|binding|web|birth"
CATEGORY = "type|category|class|status|source|level|group|disposition|gender|sex|race|education|zip|postal"
HINTS: dict[Hint, re.Pattern[str]] = {
    "none": re.compile(rf"(^| )(({BODY}) ({SITES})|({CATEGORY}) ?id)$|^(n|num|number|no|is|has|in|per) "),
    "site": re.compile(rf"(^| )({SITES}) ?({NUMBERING})?$|^id ({SITES})$"),
    "subject": re.compile(
        rf"^({SUBJECTS})$|(^| )({SUBJECTS}) ?({NUMBERING})$|^id( ({SUBJECTS}))?$"
        r"|^(pid|sid|ptid|rid|mrn|usubjid)$"
    ),
    "id": re.compile(rf"(^| )(id|uid|uuid|identifier)$|^id |^({CLUSTERS}) ?({NUMBERING})?$|^nr$"),
    "place": re.compile(rf"(^| )({PLACES}) ?({NUMBERING})?$"),
}
SITE_VALUE = re.compile(rf"({SITES})[\W_]*\w{{1,3}}", re.IGNORECASE)
DATE_OR_NUMBER = re.compile(r"\d{1,4}([-/.:])\d\d?\1\d{1,4}([ T].*)?|-?\d*[.,]\d+")
MEASUREMENT = re.compile(r"\d{1,3} ?[/x] ?\d{1,3}")
"""Two numbers in one cell, such as a blood pressure."""


@dataclass(frozen=True)
class Key:
    """One way to sort the rows into levels: by a column, or by the prefix that `pattern` cuts from it."""

    column: str
    pattern: str | None
    example: str | None
    """One prefix."""
    hint: Hint
    """What the name suggests."""
    every_row: Ints
    """A code for each row of the table; -1 where missing."""
    rows: Ints
    """Which of the scanned rows have a value. The rest is on these alone."""
    codes: Ints
    sizes: Ints
    amounts: Floats | None
    """The ranks of unnamed whole numbers, which may measure something: their smooth trend does not count."""
    label: association.Clustering

    @property
    def repeated(self) -> float:
        """The share of rows whose level has other rows."""
        return float(self.sizes[self.sizes > 1].sum() / self.sizes.sum())

    @property
    def lopsided(self) -> bool:
        """Whether one level is far larger than a subject would be."""
        return bool(self.sizes.max() > max(REPEATED * self.sizes.sum(), 2 * self.sizes.mean()))

    @property
    def even(self) -> bool:
        """Whether the levels are of like size."""
        return bool(self.sizes.std() <= MOST * self.sizes.mean())

    @property
    def listed(self) -> bool:
        """Whether the file has each level's rows together."""
        return bool(np.count_nonzero(np.diff(self.codes)) < len(self.sizes))

    @property
    def group_line(self) -> str:
        if self.pattern is None:
            return f"group: {scalar(self.column)}"
        return f"group: {{column: {scalar(self.column)}, pattern: {scalar(self.pattern)}}}"

    @property
    def description(self) -> str:
        kind = "values" if self.example is None else f"prefixes such as {literal(self.example)}"
        return f"{literal(self.column)} has {len(self.sizes)} {kind}"


def _hint(name: str) -> Hint:
    spoken = words(name)
    return next((hint for hint, pattern in HINTS.items() if pattern.search(spoken)), "none")


def _prefix_patterns(sample: list[str]) -> Iterator[str]:
    """Ways to cut identifiers short. Free text, dates and numbers have no prefixes."""
    if any(DATE_OR_NUMBER.fullmatch(text) for text in sample):
        return
    if all(re.fullmatch(r".*\d \w*\d", text) for text in sample):
        yield r"(.*) \w+"
    if any(" " in text for text in sample):
        return
    for mark in ("_", "-", r"\.", "/", ":"):
        depth = min(len(re.findall(mark, text)) for text in sample)
        if depth:
            numbered = all(re.fullmatch(rf".*{mark}\d+", text) for text in sample)
            yield rf"(.*){mark}\d+" if numbered else f"(.*){mark}"
        for parts in range(min(depth - 1, 4), 0, -1):
            yield f"^({mark.join([f'[^{mark}]*'] * parts)}){mark}"
    yield r"^([A-Za-z]*\d+)[A-Za-z]"


def _prefixes(column: pd.Series) -> Iterator[tuple[str, str, Ints]]:
    """Each pattern that every value matches, with one prefix and the code of each row's."""
    codes, distinct = pd.factorize(column)
    texts = [text for text in distinct.tolist() if len(text) <= 200]
    for pattern in _prefix_patterns(texts[:1000]) if len(texts) == len(distinct) else ():
        search = re.compile(pattern).search
        found = [match[1] for text in texts if (match := search(text))]
        if len(found) == len(texts) and all(found):
            prefix_codes = pd.factorize(np.array(found, dtype=object))[0]
            yield pattern, found[0], np.where(codes < 0, -1, prefix_codes[codes])


def _serial_weight(label: Floats, codes: Ints) -> float:
    """What a row counts for. Where a level lists its rows by label, sealing a block unbalances it."""
    likeness = max(association.autocorrelation(association.centred_within(label, codes))[0], 0)
    return (1 - likeness) / (1 + likeness)


def find_keys(
    frame: pd.DataFrame, columns: Profile, rows: Ints, label: Floats, *, blocks: bool
) -> Iterator[Key]:
    """The keys of a frame that repeat among `rows`, with how each clusters the label of those rows."""
    text = columns.kinds == "O"
    usable = (text | columns.whole) & (columns.levels > 1) & (columns.known >= MOST * len(frame))
    unnamed = (text & (text.sum() < WIDE)) | (columns.whole & (columns.whole.sum() < WIDE))
    for at in np.flatnonzero(usable & ~columns.named(TIME_NAME, usable)):
        name, hint = columns.names[at], _hint(columns.names[at])
        if hint == "none" and not unnamed[at]:
            continue
        if text[at] and all(map(MEASUREMENT.fullmatch, frame[name].head(200).dropna())):
            continue
        if not text[at] and columns.levels[at] > 2 and (columns.values[at] == 0).mean() > MOST:
            hint = "none"  # mostly zeros: a count, such as stays in `hospital`
        ways: list[tuple[str | None, str | None, Ints]] = [(None, None, columns.codes[at])]
        if text[at] and (columns.levels[at] >= MOST * columns.known[at] or hint in ("subject", "id")):
            ways += _prefixes(frame[name])
        if text[at] and hint == "none" and all(map(SITE_VALUE.fullmatch, frame[name].head(200).dropna())):
            hint = "site"
        for pattern, example, every_row in ways:
            known = np.flatnonzero(every_row[rows] >= 0)
            codes = association.renumbered(every_row[rows][known])
            sizes = np.bincount(codes)
            if not 1 < len(sizes) < len(known):
                continue
            counted = hint in ("none", "place") and not text[at] and len(sizes) > HANDFUL
            amounts = columns.ranks[at, rows][known] if counted else None
            lines = label[:, known]
            if amounts is not None:
                lines = association.detrended(lines, amounts[None])
            alike = association.clustering(lines, codes, _serial_weight(lines, codes) if blocks else 1.0)
            suggests = "prefix" if pattern else hint
            yield Key(name, pattern, example, suggests, every_row, known, codes, sizes, amounts, alike)
