"""What a trace can find, and how it is told."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from unfooled.trace.source import Place, Source


class Kind(NamedTuple):
    level: str
    effect: str
    remedy: str


KINDS = {
    "fit_on_test": Kind(
        "leak",
        "The model is fitted on rows that it is then tested on, so the score rewards memory.",
        "Fit on the training rows only.",
    ),
    "scored_on_training": Kind(
        "leak",
        "Every score is on rows that the model was fitted on, so it rewards memory.",
        "Hold rows out before fitting, and score on those alone.",
    ),
    "target_in_features": Kind(
        "leak",
        "The target is among the features, so the model reads the answer.",
        "Drop it, and every column made from it, from the features.",
    ),
    "oversampling": Kind(
        "leak",
        "Rows are multiplied before the split, so the test rows have close copies among the training rows.",
        "Split first, and resample the training rows only. Under cross-validation, use imblearn's Pipeline.",
    ),
    "feature_selection": Kind(
        "leak",
        "Features are chosen or built with the test labels, so they fit the test rows by chance too.",
        "Choose them on the training rows only, as a step of a Pipeline.",
    ),
    "imputation_by_class": Kind(
        "leak",
        "Cells are filled in by the row's label, so the filled value gives the label away.",
        "Fill them from the training rows, without regard to the label.",
    ),
    "target_encoding": Kind(
        "leak",
        "A feature is computed from labels that include those of the test rows, and so gives them away.",
        "Compute it from the labels of the training rows only.",
    ),
    "tuned_on_test": Kind(
        "leak",
        "The predictions change with the test labels: a setting, seed, threshold or stopping point is chosen "
        "on the rows that give the score, which raises it.",
        "Choose on a validation part of the training rows, and score the test rows once.",
    ),
    "groups_on_both_sides": Kind(
        "leak",
        "Subjects have rows on both sides of the split, so a model can score by recognising them.",
        "Split by subject, with GroupShuffleSplit or GroupKFold.",
    ),
    "likely_groups_on_both_sides": Kind(
        "warning",
        "Rows look like repeated measures of subjects, and some have rows on both sides of the split.",
        "If they are subjects, split by subject, with GroupShuffleSplit or GroupKFold.",
    ),
    "copies_on_both_sides": Kind(
        "warning",
        "Test rows have exact copies among the training rows, so a model can score by memory.",
        "Unless they are separate cases, drop the copies before the split.",
    ),
    "preprocessing": Kind(
        "warning",
        "This step learns from the test rows too, though not from their labels. The score rarely moves much.",
        "Fit it on the training rows only, as a step of a Pipeline.",
    ),
    "best_of_n": Kind(
        "warning",
        "The best of several test scores is picked, and the best of several is too high on average.",
        "Pick on a validation part of the training rows, or report them all.",
    ),
}


@dataclass
class Finding:
    kind: str
    place: Place
    evidence: str = ""
    reported: float | None = None
    honest: float | None = None
    related: dict[str, Place] = field(default_factory=dict)
    """Other lines that take part, each under the words that lead up to it."""

    @property
    def level(self) -> str:
        return KINDS[self.kind].level


@dataclass
class Outcome:
    """Everything that a trace has to say."""

    source: Source
    findings: list[Finding] = field(default_factory=list)
    doubt: str | None = None
    """Why the analysis cannot be cleared."""
    remedy: str = ""
    """What to do about the doubt, on the command line."""
    failed_at: Place | None = None
    failure: str | None = None
    """The name of the exception there."""
    target: str | None = None
    target_given: bool = False
    runs: int = 0
    full: bool = False
    shrunk: bool = False
    """Whether any forest, search or loop was made smaller."""

    @property
    def verdict(self) -> str:
        if any(finding.level == "leak" for finding in self.findings):
            return "leak"
        if self.doubt:
            return "cannot_tell"
        return "warning" if self.findings else "clean"

    def cast_doubt(self, why: str, remedy: str = "") -> None:
        """The first doubt stands."""
        if self.doubt is None:
            self.doubt, self.remedy = why, remedy

    def add(self, finding: Finding) -> None:
        """A line gets one finding, and a leak takes the place of a warning."""
        known = {each.place: each for each in self.findings}
        if finding.place not in known or (known[finding.place].level, finding.level) == ("warning", "leak"):
            known[finding.place] = finding
        self.findings = sorted(known.values(), key=lambda each: each.level != "leak")

    def _where(self, place: Place) -> dict[str, Any]:
        code = self.source.text(place)
        return {"file": place.file, "cell": place.cell or None, "line": place.line, "code": code}

    def as_json(self) -> dict[str, Any]:
        findings = [
            {
                "kind": finding.kind,
                **self._where(finding.place),
                **KINDS[finding.kind]._asdict(),
                "evidence": finding.evidence,
                "related": list(map(self._where, finding.related.values())),
                "reported": finding.reported,
                "honest": finding.honest,
            }
            for finding in self.findings
        ]
        return {
            "verdict": self.verdict,
            "findings": findings,
            "doubt": self.doubt,
            "remedy": self.remedy or None,
            "failed_at": self.failed_at and self._where(self.failed_at),
            "target": self.target,
            "runs": self.runs,
            "full": self.full,
        }

    def __str__(self) -> str:
        lines = []
        for finding in self.findings:
            kind = KINDS[finding.kind]
            lines += [
                f"{finding.place}: {kind.level} ({finding.kind})",
                f"    {self.source.text(finding.place)}",
            ]
            for words, place in finding.related.items():
                lines += [f"  {words} {place}:", f"    {self.source.text(place)}"]
            lines += [f"  {text}" for text in (kind.effect, finding.evidence, kind.remedy) if text] + [""]
        if self.failed_at:
            lines += [f"{self.failed_at}: failed", f"    {self.source.text(self.failed_at)}"]
        if self.doubt:
            lines += [self.doubt, *filter(None, [self.remedy]), ""]
        return "\n".join([*lines, f"Verdict: {self.verdict}"])
