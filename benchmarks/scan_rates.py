"""Print how often the scans block ordinary tables, and how often they catch hidden structure.

Run from the repository's root: `PYTHONPATH=tests python benchmarks/scan_rates.py [DRAWS]`.
"""

import sys
import time

import numpy as np
import pandas as pd
from scans import kinds, worlds
from scans.tables import scanned
from sklearn import datasets
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupShuffleSplit
from sklearn.neighbors import KNeighborsClassifier

from unfooled.checks.scans import run_scans


def generated(make, **settings):
    return lambda rng: worlds.table(*make(random_state=rng.integers(2**31), **settings))


def label_sorted(make):
    return lambda rng: make(rng).sort_values("y", kind="stable")


def bundled(name):
    frame = getattr(datasets, f"load_{name}")(as_frame=True).frame.rename(columns={"target": "y"})
    return lambda rng: frame


def unnamed(likeness, arrange=worlds.shuffled):
    return lambda rng: arrange(worlds.subjects(rng, likeness=likeness).drop(columns="who"), rng)


def renamed(make, **names):
    return lambda rng: worlds.shuffled(make(rng), rng).rename(columns=names)


def with_sites(shift, *dropped):
    return lambda rng: (
        worlds.sites(rng, shift=shift).rename(columns={"origin": "k"}).drop(columns=list(dropped))
    )


def jittered(rng):
    frame = worlds.plain(rng, effect=0)
    extra = frame[frame["y"] == 1].copy()
    extra.iloc[:, :-1] += 0.02 * rng.normal(size=(len(extra), 10))
    return worlds.shuffled(pd.concat([frame, extra]), rng)


classes, values = datasets.make_classification, datasets.make_regression
ORDINARY = {
    "make_classification, defaults": generated(classes),
    "make_classification, 300 rows": generated(classes, n_samples=300),
    "make_classification, 300 rows, sorted": label_sorted(generated(classes, n_samples=300)),
    "make_classification, 500 rows, 5 informative": generated(classes, n_samples=500, n_informative=5),
    "make_classification, 200 rows, 10 informative": generated(classes, n_samples=200, n_informative=10),
    "make_regression, defaults": generated(values),
    "make_regression, 300 x 10, sorted": label_sorted(generated(values, n_samples=300, n_features=10)),
    "Noise, 40 x 5": lambda rng: worlds.plain(rng, 40, 5, 0),
    "Survey with ages, postcodes, counts": worlds.survey,
    "One trait behind every feature": worlds.one_factor,
    "Factorial design in standard order": worlds.factorial,
    "A real category behind the label and the features": kinds.real_category,
    "A gap that means none": kinds.absent_amenity,
    "Specimens collected in runs": kinds.collected_in_runs,
} | {f"{name}, sorted": label_sorted(bundled(name)) for name in ("breast_cancer", "wine", "iris", "diabetes")}
NULL = {
    "Subjects in `patient_id`, likeness 0.3": renamed(
        lambda rng: worlds.subjects(rng, likeness=0.3), who="patient_id"
    ),
    "Subjects in a neutral column, likeness 0.3": renamed(lambda rng: worlds.subjects(rng, likeness=0.3)),
    **{f"Subjects unnamed, in runs, likeness {r}": unnamed(r, lambda frame, rng: frame) for r in (0.2, 0.4)},
    **{f"Subjects unnamed, shuffled, likeness {r}": unnamed(r) for r in (0.2, 0.3, 0.4, 0.5, 0.7)},
    "Sites in `site`, shift 0.5": renamed(with_sites(0.5), k="site"),
    **{f"Sites in a neutral column, shift {shift}": with_sites(shift) for shift in (0.3, 0.5, 1)},
    **{f"Sites unrecorded, shift {shift}": with_sites(shift, "k") for shift in (0.5, 0.75, 1, 2)},
    "Time series in order": worlds.series,
    "Copies with added noise": jittered,
}


def fooled(table):
    """Whether 5 nearest neighbours beat chance by 2.2 standard errors on a quarter of the units."""
    values = table.features.frame().select_dtypes("number").to_numpy()
    train, test = next(GroupShuffleSplit(test_size=0.25, random_state=0).split(values, groups=table.unit))
    if len(set(table.y[test])) < 2:
        return False
    scores = KNeighborsClassifier().fit(values[train], table.y[train]).predict_proba(values[test])[:, 1]
    return roc_auc_score(table.y[test], scores) - 0.5 > 2.2 / np.sqrt(3 * len(set(table.unit[test])))


def draws_of(make, draws):
    for seed in range(draws):
        table = scanned(make(np.random.default_rng(seed)), seed=seed)
        yield table, {check.status for check in run_scans(table, {})}


def main(draws):
    print("| Ordinary table | Blocked |\n|---|---|")
    for name, make in ORDINARY.items():
        print(f"| {name} | {np.mean(['fail' in said for _, said in draws_of(make, draws)]):.0%} |")
    print(
        "\n| No real effect | Blocked | Only warned | Fooled | Fooled and not blocked"
        " |\n|---|---|---|---|---|"
    )
    for name, make in NULL.items():
        seen = [("fail" in said, "warn" in said, fooled(table)) for table, said in draws_of(make, draws)]
        blocked, warned, wrong = np.array(seen).T
        shares = (blocked, warned & ~blocked, wrong, wrong & ~blocked)
        print(f"| {name} | {' | '.join(f'{share.mean():.0%}' for share in shares)} |")
    print("\n| Exploration rows x columns | CPU seconds |\n|---|---|")
    for rows, columns in ((200, 10), (100_000, 100), (500, 50_000)):
        table = scanned(worlds.plain(np.random.default_rng(0), round(rows / 0.75), columns))
        start = time.process_time()
        run_scans(table, {})
        print(f"| {len(table.y):,} x {columns:,} | {time.process_time() - start:.2g} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
