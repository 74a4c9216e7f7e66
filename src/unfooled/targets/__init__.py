"""The kinds of thing that can be predicted. A module here that defines `TARGET` is one kind."""

import pandas as pd

from unfooled.discovery import modules_with
from unfooled.errors import UserError, suggestion
from unfooled.plan.table import Data
from unfooled.targets.contract import Target


def kinds() -> dict[str, type[Target]]:
    """Each kind by its task, in the order in which they are offered a table."""
    found = [module.TARGET for module in modules_with(__name__, "TARGET")]
    return {kind.task: kind for kind in sorted(found, key=lambda kind: kind.order)}


def find_target(frame: pd.DataFrame, data: Data) -> Target:
    """The target of these rows: of the plan's `task`, or else of the first kind that recognises it."""
    if (count := frame[data.target].nunique()) < 2:
        raise UserError(
            f"`{data.target}` has {count} distinct labels to explore, so there is nothing to predict."
        )
    if data.task is not None:
        if data.task not in kinds():
            raise UserError(
                f"`data.task` is `{data.task}`, which is no task. {suggestion(data.task, kinds())}"
            )
        return kinds()[data.task].read(frame, data)
    return next(kind for kind in kinds().values() if kind.recognises(frame, data)).read(frame, data)
