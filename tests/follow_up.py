"""Made-up cohorts with a time to event."""

import numpy as np
import pandas as pd


def cohort(rows=240, seed=0, effect=0.8, follow_up=20.0):
    """`x0` and `x1` of four features raise the hazard. Times are whole, so that many tie."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.standard_normal((rows, 4)).round(6)).add_prefix("x")
    event = rng.exponential(10 * np.exp(-effect * (frame.x0 + frame.x1)))
    lost = rng.uniform(0, follow_up, rows)
    return frame.assign(time=np.floor(3 * np.minimum(event, lost)), status=(event <= lost).astype(int))


def survival_plan(**sections):
    plan = {
        "candidates": {"cox": {"model": "linear"}},
        "shuffles": {"count": 39},
        "replicates": {"seeds": [11, 23]},
    }
    data = {"path": "table.csv", "target": "time", "event": "status"} | sections.get("data", {})
    return plan | sections | {"data": data}
