"""The sealed rows: finding them, and predicting them without their labels."""

import numpy as np
import pandas as pd

from unfooled.candidates.contract import Setup
from unfooled.claims.prediction.exploration import Exploration
from unfooled.data import structure
from unfooled.data.table import StudyTable
from unfooled.design import Design
from unfooled.design.folds import Folding
from unfooled.errors import UserError
from unfooled.seal.identity import Rows, lookup
from unfooled.stats.outputs import Outputs
from unfooled.stats.packing import unpack_hashes


def sealed_rows(exploration: Exploration, table: StudyTable) -> pd.DataFrame:
    split = exploration.split
    prints = Rows(table.frame, exploration.plan.table.target, None, {}).fingerprints(split.fingerprint)
    position = lookup(unpack_hashes(split.lineage.rows), prints)
    if (position < 0).any():
        raise UserError(
            "The sealed rows are not all in the table any more. Does `data.prepare` vary from run to run?"
        )
    return table.frame.iloc[position]


def together(exploration: Exploration, sealed: pd.DataFrame, unit: np.ndarray) -> tuple[pd.DataFrame, Design]:
    """The exploration rows followed by the sealed ones."""
    plan, design = exploration.plan, exploration.design
    frame = pd.concat([exploration.frame, sealed[exploration.frame.columns]])
    units = np.concatenate([design.unit, design.units + unit])
    return frame, structure.design_of(
        frame, plan.table, exploration.target, units, plan.shuffles.within, exploration.split.horizon
    )


def predict_sealed(exploration: Exploration, name: str, sealed: pd.DataFrame) -> Outputs:
    """Fit on all the exploration rows. `sealed` has no labels: exploration's stand in as placeholders.

    Files are often sorted by label, so the sealed rows come in random order, unless their order is time.
    """
    order = np.arange(len(sealed))
    order = order if exploration.design.clock else np.random.default_rng(0).permutation(order)
    sealed = sealed.iloc[order]
    explored, target = exploration.frame, exploration.plan.table.target
    own = [column for column in exploration.features(name) if column in explored]
    texts = explored[own].select_dtypes(exclude=["number", "datetime"])
    known = {column: sealed[column].where(sealed[column].isin(texts[column])) for column in texts.columns}
    placeholders = explored[target].array[np.arange(len(sealed)) % len(explored)]
    frame, design = together(
        exploration, sealed.assign(**known, **{target: placeholders}), np.arange(len(sealed))
    )
    last = (exploration.final_rows, np.arange(len(explored), len(frame)))
    folding = Folding(design, [last, *exploration.folding().folds])
    candidate, seed = exploration.candidate(name), exploration.plan.replicates.seeds[0]
    setup = Setup(exploration.problem(name, frame, design), folding, seed, only=0, probabilities=True)
    return candidate.bind(setup).predict(design.y[None]).rows(np.argsort(order))
