"""Columns of saved predictions: setting them apart in the table, and reading them as outputs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from unfooled.data.table import StudyTable, origin, require
from unfooled.errors import AnalysisError, UserError
from unfooled.plan.model import BASELINE, Plan
from unfooled.stats.metrics import Metric
from unfooled.stats.outputs import Outputs
from unfooled.targets.contract import Target

ROLE = "predictions"
_FREE = (None, "excluded", "not listed")


def key_of(name: str) -> str:
    return f"{name if name == BASELINE else f'candidates.{name}'}.predictions"


def set_apart(plan: Plan, table: StudyTable) -> StudyTable:
    """No column is a feature. The others stay, since they may show that rows belong together."""
    roles, where = dict.fromkeys(table.features, "not listed") | table.roles, origin(plan.table)
    labelled = table.frame[table.frame[plan.table.target].notna()]
    for name, columns in plan.saved.items():
        for column in columns:
            require(table.frame.columns, column, key_of(name), where)
            if (role := table.roles.get(column)) not in _FREE:
                raise UserError(
                    f"`{key_of(name)}` names `{column}`, which is the {role}. Name another column."
                )
            if len(empty := labelled.index[labelled[column].isna()]):
                raise UserError(
                    f"{where}, line {empty[0]}: `{column}` has no prediction. Leaving out the rows that a"
                    " model failed on would flatter it, so fill them in with what it would fall back on."
                )
            roles[column] = ROLE
    return replace(table, features=[], roles=roles)


def outputs_of(column: pd.Series, target: Target) -> Outputs:
    try:
        return target.outputs(column.to_numpy()[:, None])
    except AnalysisError as error:
        advice = "Spell each prediction as the target does." if target.names else "Give numbers."
        reason = str(error).partition(" Give ")[0]
        raise UserError(
            f"`{column.name}` does not hold predictions of `{target.column}`. {reason} {advice}"
        ) from None


def holds_labels(column: pd.Series, target: Target) -> bool:
    """Whether it names a class in each row, as opposed to scoring one."""
    return bool(target.names) and bool(target.known(target.encode(column.to_frame(target.column))).all())


def validate(plan: Plan, frame: pd.DataFrame, target: Target, metric: Metric) -> None:
    """Refuse whatever would put one side at a disadvantage that is not its model's. No label is read."""
    hard = {column: holds_labels(frame[column], target) for each in plan.saved.values() for column in each}
    for column, labels in hard.items():
        outputs = outputs_of(frame[column], target)
        if not target.names:
            continue
        if not labels and target.positive is None:
            raise UserError(
                f"`{column}` holds scores, and it is not clear for which class. Add `positive: LABEL` under"
                " `data`, with the class that a high score stands for."
            )
        if metric.needs == "probabilities" and (labels or outputs.probabilities is None):
            raise UserError(
                f"`{metric.name}` needs probabilities, and `{column}` does not hold them. Save those, or name"
                " another `decision.metric`."
            )
        if (
            metric.needs == "predictions"
            and outputs.probabilities is None
            and not np.ptp(outputs.predictions)
        ):
            raise UserError(
                f"`{metric.name}` needs a class for each row, and the scores in `{column}` are no"
                " probabilities and never cross 0. Save the classes, or set `metric: roc_auc` under"
                " `decision`."
            )
    if metric.needs == "scores" and len(set(hard.values())) > 1:
        raise UserError(
            f"`{max(hard, key=hard.__getitem__)}` holds classes and `{min(hard, key=hard.__getitem__)}`"
            f" scores, and `{metric.name}` favours scores. Save scores for both, or set `metric:"
            " balanced_accuracy` under `decision`."
        )
