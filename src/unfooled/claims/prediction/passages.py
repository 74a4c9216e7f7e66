"""The methods of a prediction. A sentence is written only if the audit shows that its step ran."""

from collections.abc import Iterator
from dataclasses import dataclass

from unfooled.claims.describe import code, counted, level, names, series
from unfooled.claims.description import Said, findings, passed
from unfooled.claims.prediction import people
from unfooled.claims.prediction.outcome_words import outcome_words
from unfooled.plan.model import Plan
from unfooled.records.audit import Audit, Confirmation, DataSummary
from unfooled.records.candidates import CandidateRecord
from unfooled.records.paper import Headcount

VARIED = {"both": "the folds and the model's seed", "split": "the folds", "model": "the model's seed"}
_PROBES = {
    "determinism": "a rerun with the same seed",
    "label_probe": "replacing the test labels",
    "feature_probe": "perturbing other test rows",
    "positive_control": "a planted effect",
    "control": "a known real effect",
    "outside_files": "a search for data that it fetches itself",
}
_SCANS = {
    "duplicates": "copies of rows",
    "undeclared_group": "undeclared groups",
    "undeclared_site": "undeclared sites",
    "proxy_feature": "features that give the outcome away",
}
_KINDS = {
    "LogisticRegression": "logistic regression",
    "CoxRegression": "a Cox model",
    "Ridge": "ridge regression",
    "RidgeClassifier": "a ridge classifier",
    "LinearDiscriminantAnalysis": "linear discriminant analysis",
    "KNeighborsClassifier": "nearest neighbours",
    "KNeighborsRegressor": "nearest neighbours",
    "RandomForestClassifier": "a random forest",
    "RandomForestRegressor": "a random forest",
    "HistGradientBoostingClassifier": "gradient-boosted trees",
    "HistGradientBoostingRegressor": "gradient-boosted trees",
    "SVC": "a support vector machine",
}
_FEATURELESS = {"constant": "the best guess that uses no features", "persistence": "the last known value"}
REFERENCES = {
    "Breiman 2001": "Breiman L (2001). Random forests. Machine Learning 45:5-32. doi:10.1023/A:1010933404324",
    "Efron and Tibshirani 1993": (
        "Efron B, Tibshirani RJ (1993). An Introduction to the Bootstrap. New York: Chapman & Hall."
    ),
    "Graf et al. 1999": (
        "Graf E, Schmoor C, Sauerbrei W, Schumacher M (1999). Assessment and comparison of prognostic "
        "classification schemes for survival data. Statistics in Medicine 18:2529-2545."
    ),
    "Harrell et al. 1982": (
        "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA (1982). Evaluating the yield of medical tests. "
        "JAMA 247(18):2543-2546."
    ),
    "Nadeau and Bengio 2003": (
        "Nadeau C, Bengio Y (2003). Inference for the generalization error. Machine Learning 52:239-281. "
        "doi:10.1023/A:1024068626366"
    ),
    "Ojala and Garriga 2010": (
        "Ojala M, Garriga GC (2010). Permutation tests for studying classifier performance. Journal of "
        "Machine Learning Research 11:1833-1863."
    ),
    "Pedregosa et al. 2011": (
        "Pedregosa F, Varoquaux G, Gramfort A, et al. (2011). Scikit-learn: machine learning in Python. "
        "Journal of Machine Learning Research 12:2825-2830."
    ),
    "Phipson and Smyth 2010": (
        "Phipson B, Smyth GK (2010). Permutation p-values should never be zero: calculating exact "
        "p-values when permutations are randomly drawn. Statistical Applications in Genetics and "
        "Molecular Biology 9(1):39. doi:10.2202/1544-6115.1585"
    ),
    "Rubin 1981": (
        "Rubin DB (1981). The Bayesian bootstrap. Annals of Statistics 9:130-134. doi:10.1214/aos/1176345338"
    ),
    "Vickers and Elkin 2006": (
        "Vickers AJ, Elkin EB (2006). Decision curve analysis: a novel method for evaluating prediction"
        " models. Medical Decision Making 26(6):565-574. doi:10.1177/0272989X06295361"
    ),
    "Westfall and Young 1993": (
        "Westfall PH, Young SS (1993). Resampling-Based Multiple Testing: Examples and Methods for "
        "p-Value Adjustment. New York: Wiley."
    ),
}


def in_brief(plan: Plan, candidate: CandidateRecord) -> str:
    """Such as "logistic regression on 8 features"."""
    settings, entry = candidate.settings, plan.compared.get(candidate.name)
    if settings.get("model") in _FEATURELESS:
        return _FEATURELESS[settings["model"]]
    if entry is None:
        return ""
    words = _KINDS.get(settings.get("class", "")) or code(settings.get("class", entry.source))
    listed = [column.name for column in entry.features or []]
    if (
        listed
        and all(listed)
        and len(listed) <= 3
        and (candidate.outcome == "baseline" or not plan.table.confounds)
    ):
        return f"{words} on {names(listed)}"
    return f"{words} on {counted(settings['features'], 'feature')}" if "features" in settings else words


@dataclass(frozen=True)
class Passages:
    plan: Plan
    audit: Audit
    metric: str

    def table(self, data: DataSummary) -> Iterator[Said]:
        table, audit = self.plan.table, self.audit
        task = outcome_words(table).kind(data)
        yield (
            "table",
            (
                f"The data had {counted(data.rows, 'labelled row')} and {counted(data.features, 'feature')};"
                f" the outcome was {code(data.target)} ({task})."
            ),
        )
        if data.unlabelled_rows:
            yield "exclusions", f"We left out {counted(data.unlabelled_rows, 'row')} with no outcome."
        if table.prepare:
            yield (
                "preparation",
                f"The table was made by {code(table.prepare)}, which saw every row and label.",
            )
            if passed(audit, "prepare_probe"):
                yield "preparation", "Run again with the labels shuffled, that code gave the same features."
        ran = [
            words
            for scan, words in _SCANS.items()
            if any(c.status != "not_applicable" for c in findings(audit, scan))
        ]
        if ran:
            rows = "data" if self.plan.registered else "development data"
            yield "preparation", f"The {rows} were scanned for {series(ran)}."

    def split(self, data: DataSummary) -> Iterator[Said]:
        """A table that was blocked before its seal was recorded has no split to describe."""
        plan, table = self.plan, self.plan.table
        if not any(event.kind == "seal" for event in self.audit.history):
            return
        if plan.registered:
            yield "split", "No data were held out. The analysis was developed blind, on shuffled labels."
        else:
            how = "the latest ones" if table.forward else "drawn at random"
            if table.group and table.time:
                how = "kept apart both by group and in time"
            if plan.holdout.declared:
                how = f"the file {code(plan.holdout.path)}" if plan.holdout.path else "named in advance"
            held = Headcount(rows=data.holdout_rows, units=data.holdout_units)
            held_out = people.rows(plan, held.rows) if table.forward else people.size(plan, data, held)
            yield (
                "split",
                (
                    f"We held out {held_out} ({how}), and developed the models on"
                    f" the other {people.rows(plan, data.exploration_rows)}."
                ),
            )
        if data.left_out_rows:
            yield "exclusions", f"Neither set used the other {counted(data.left_out_rows, 'row')}."
        if table.group and not any(check.status == "fail" for check in findings(self.audit, "separation")):
            yield (
                "dependence",
                f"Rows of one group ({code(table.group.column)}) stayed on one side of every split.",
            )
        if table.site:
            yield (
                "sites",
                f"Models were compared so that knowing the site ({code(table.site)}) earned no gain.",
            )

    def _model(self, candidate: CandidateRecord) -> str:
        entry, words = self.plan.compared[candidate.name], in_brief(self.plan, candidate)
        if candidate.settings.get("class") in _KINDS.keys() - {"CoxRegression"}:
            words += outcome_words(self.plan.table).stock_fit
        if entry.tune:
            return f"{words}, with {names(list(entry.tune))} tuned in inner folds"
        if "components" in candidate.settings:
            return (
                f"{words}, reduced to at most {candidate.settings['components']} components in each"
                " training set"
            )
        penalty = candidate.settings.get("penalty")
        return f"{words}, with its penalty {penalty}" if penalty else words

    def models(self, compared: list[CandidateRecord], baseline: CandidateRecord) -> Iterator[Said]:
        plan, table = self.plan, self.plan.table
        candidates = series([f"{code(c.name)} ({self._model(c)})" for c in compared], most=12)
        scheme = "forward-in-time cross-validation" if table.forward or table.time else "cross-validation"
        how = f"{scheme} with up to {plan.replicates.folds} folds"
        if table.horizon:
            how += f" and a forecast horizon of {counted(table.horizon, 'time step')}"
        if len(baseline.replicates) > 1:
            how += f", repeated {len(baseline.replicates)} times"
        yield "models", f"We compared {candidates} with a baseline ({self._model(baseline)}) by {how}."
        if len(baseline.replicates) > 1:
            varied = VARIED["model" if table.forward else plan.replicates.vary]
            yield (
                "models",
                (
                    f"The repeats varied {varied}, and the gain is the {plan.decision.center} of their paired"
                    f" differences in {self.metric}."
                ),
            )
        if any("class" in c.settings and ":" not in c.settings["model"] for c in [*compared, baseline]):
            yield (
                "preprocessing",
                (
                    "Standard estimators were run through scikit-learn (Pedregosa et al. 2011), with missing"
                    " numbers imputed by the mean, numbers standardised and categories coded as indicators,"
                    " all from training rows alone."
                ),
            )
        if any(c.spread and c.spread.lower is not None for c in compared):
            yield (
                "models",
                (
                    "Intervals on cross-validated gains are approximate, with corrected variance (Nadeau and"
                    " Bengio 2003)."
                ),
            )

    def probes(self) -> Iterator[Said]:
        audit = self.audit
        procedures = {c.name for c in [*audit.candidates, audit.baseline] if c and c.kind == "procedure"}
        ran = {
            check.id
            for check in findings(audit, *_PROBES)
            if check.status != "not_applicable" and (check.id != "label_probe" or check.subject in procedures)
        }
        if ran:
            probes = series([words for probe, words in _PROBES.items() if probe in ran])
            yield "probes", f"Where each applied, the code was probed by {probes}."

    def shuffles(self, look: Confirmation | None) -> Iterator[Said]:
        table = self.plan.table
        nulls = [c.shuffles for c in self.audit.candidates if c.shuffles and not c.after_look]
        registered = look is not None and look.p_value is not None
        counts = {self.plan.shuffles.count} if registered else {null.count for null in nulls}
        if not counts:
            return
        how = "shuffled within time blocks" if table.forward else "shuffled within folds"
        if strata := [column for column in dict.fromkeys([table.site, *self.plan.shuffles.within]) if column]:
            how += f" and within {names(strata)}"
        if table.group:
            how += ", respecting the groups"
        times = f"up to {max(counts):,}" if len(counts) > 1 else f"{max(counts):,}"
        yield (
            "shuffles",
            (
                f"Candidates were rerun {times} times with the labels {how}, to test for leakage and for any"
                " signal (Ojala and Garriga 2010; Phipson and Smyth 2010)."
            ),
        )
        if sum(null.p_adjusted is not None for null in nulls) > 1 or (
            look and len(look.candidate_scores) > 1
        ):
            yield (
                "shuffles",
                "P-values were adjusted by the best score in each shuffle (Westfall and Young 1993).",
            )
        if any(check.status == "pass" for check in findings(self.audit, "fast_path")):
            yield (
                "shuffles",
                "Some shuffles were fitted by a faster solver, which was checked against the estimator.",
            )
        if table.forward or table.time:
            yield "shuffles", "With rows in time these p-values are a screen, not exact."

    def look(self, look: Confirmation) -> Iterator[Said]:
        if self.plan.registered:
            yield (
                "scoring",
                "The plan was then frozen, and the real labels were scored once, on the same folds.",
            )
            yield "rule", f"Signal was to be claimed if the permutation p-value was at most {look.alpha:g}."
        else:
            yield (
                "scoring",
                (
                    f"{code(look.candidate)} and the baseline were then fitted on the development data, and"
                    f" scored once on the {counted(look.rows, 'held-out row')}."
                ),
            )
            if look.baseline:
                yield "scoring", f"On those rows the baseline was {look.baseline}."
            method = "a jackknife t interval with a floored error (Efron and Tibshirani 1993)"
            if look.weighted:
                method = (
                    "a Bayesian bootstrap of the independent units, widened for small samples (Rubin 1981)"
                )
            yield (
                "rule",
                (
                    f"The declared rule was to accept if the {level(look.alpha)} confidence interval on the"
                    f" gain in {self.metric} lay above {look.minimum_gain:g}. That interval came from"
                    f" {method}."
                ),
            )
        yield from self._evaluation(look)

    def _evaluation(self, look: Confirmation) -> Iterator[Said]:
        if not (look.metrics and self.audit.data):
            return
        drawn = {"roc": "ROC curves", "calibration": "calibration plots", "residuals": "binned residuals"}
        drawn["survival"] = "Kaplan-Meier curves by predicted risk"
        drawn["net_benefit"] = "decision curves (Vickers and Elkin 2006)"
        plots = [words for kind, words in drawn.items() if getattr(look.curves, kind, None)]
        beside = f", with {series(plots)}" if plots else ""
        yield "evaluation", f"We also report {counted(len(look.metrics) - 1, 'secondary metric')}{beside}."
        approximate = " On cross-validated predictions they are approximate." if self.plan.registered else ""
        yield (
            "evaluation",
            (
                "Their intervals come from resampling the independent units (by the jackknife, or the"
                " bootstrap where a metric's range is unknown), and keep within each metric's range (Efron"
                f" and Tibshirani 1993).{approximate}"
            ),
        )
        yield from (("output", sentence) for sentence in outcome_words(self.plan.table).output(look))
        if columns := list(dict.fromkeys(group.column for group in look.subgroups)):
            yield "subgroups", f"Subgroups by {names(columns, 20)} were named before the test."

    def explanation(self) -> Iterator[Said]:
        found = self.audit.explanation or self.audit.diagnostics
        if found and found.importance:
            yield (
                "features",
                "Permutation importance (Breiman 2001) was computed in the test folds, and is exploratory.",
            )
