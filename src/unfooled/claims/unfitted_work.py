"""The heavy half of `Unfitted`."""

from functools import cached_property

import numpy as np
import pandas as pd

from unfooled.claims.prediction.unsealing import WorkWithHoldout
from unfooled.data import structure
from unfooled.design import Design
from unfooled.errors import UserError


class UnfittedWork(WorkWithHoldout):
    @cached_property
    def _sealed_design(self) -> Design:
        exploration, plan = self.exploration, self.plan
        unit = np.array(exploration.split.holdout_units)
        return structure.design_of(self._sealed, plan.table, exploration.target, unit, plan.shuffles.within)

    def sealed(self) -> tuple[pd.DataFrame, Design]:
        """The rows of the one look, with their real labels."""
        design = self._sealed_design
        if not design.target.known(design.y).all():
            raise UserError(
                "The holdout was not opened: some sealed rows have a label that no exploration row has. Spell"
                " the labels alike on both sides, or merge or remove the rare class."
            )
        return self._sealed, design
