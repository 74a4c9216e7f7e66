"""1,000 features by 9,999 shuffles, beside SciPy and nilearn, with a check that the answers agree."""

import platform
import time
from collections.abc import Callable
from importlib.metadata import version

import numpy as np
import pandas as pd
from nilearn.mass_univariate import permuted_ols
from scipy import stats
from threadpoolctl import threadpool_limits

from benchmarks.publish import markdown, publish
from unfooled.claims.effects.columns import Columns
from unfooled.design import Design
from unfooled.targets.classes import Classes

ROWS, FEATURES, SHUFFLES = 100, 1000, 9999
TOLERANCE = 0.025
"""Two sets of 9,999 shuffles seldom give p-values that differ by more."""
Answer = tuple[np.ndarray, np.ndarray]
"""Each feature's t statistic, and its p-value against the largest of each shuffle."""


def ours(X: np.ndarray, case: np.ndarray) -> Answer:
    """All that the one look works out, the intervals included."""
    design, table = Design.of(case, Classes.of("y", [0, 1])), pd.DataFrame(X).add_prefix("x")
    family = Columns.of(table, table[[]], design, rank=False, seed=11)
    test = family.test(family.maxima(0, SHUFFLES - 1), 0.05)
    return np.array(test.estimates) / np.sqrt(1 / case.sum() + 1 / (~case).sum()), np.array(test.p_values)


def scipys(X: np.ndarray, case: np.ndarray) -> Answer:
    def t(first: np.ndarray, second: np.ndarray, axis: int) -> np.ndarray:
        sizes = first.shape[axis], second.shape[axis]
        pooled = (first.var(axis) * sizes[0] + second.var(axis) * sizes[1]) / (sum(sizes) - 2)
        return (first.mean(axis) - second.mean(axis)) / np.sqrt(pooled * (1 / sizes[0] + 1 / sizes[1]))

    found = stats.permutation_test(
        (X[case].T, X[~case].T), t, vectorized=True, n_resamples=SHUFFLES, batch=20, axis=-1, rng=0
    )
    maxima = np.abs(found.null_distribution).max(axis=1)
    return found.statistic, (1 + (maxima[:, None] >= np.abs(found.statistic)).sum(axis=0)) / (1 + SHUFFLES)


def nilearns(X: np.ndarray, case: np.ndarray) -> Answer:
    found = permuted_ols(case[:, None] * 1.0, X, n_perm=SHUFFLES, random_state=0, output_type="dict")
    return found["t"][0], 10 ** -found["logp_max_t"][0]


def timed(test: Callable, X: np.ndarray, case: np.ndarray, repeats: int) -> tuple[float, Answer]:
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        answer = test(X, case)
        seconds.append(time.process_time() - start)
    return float(np.median(seconds)), answer


def main() -> None:
    rng, case = np.random.default_rng(0), np.arange(ROWS) < 40
    X = rng.standard_normal((ROWS, FEATURES)) + case[:, None] * np.maximum(0, np.linspace(-20, 1.3, FEATURES))
    peers = {
        f"SciPy {version('scipy')}, `permutation_test`, vectorised": scipys,
        f"nilearn {version('nilearn')}, `permuted_ols`": nilearns,
    }
    with threadpool_limits(1):
        own, (t, p) = timed(ours, X, case, 5)
        rows = [["unfooled, with its intervals", f"{own:.2f}", "", ""]]
        for name, test in peers.items():
            seconds, (their_t, their_p) = timed(test, X, case, 1)
            np.testing.assert_allclose(t, their_t, rtol=1e-6, atol=1e-9)
            np.testing.assert_allclose(p, their_p, atol=TOLERANCE)
            rows.append([name, f"{seconds:.2f}", f"{seconds / own:.0f}", f"{np.abs(p - their_p).max():.3f}"])
    table = markdown(["", "CPU seconds", "Times ours", "Largest difference in adjusted p"], rows)
    note = (
        f"On {ROWS} rows in two classes, on {platform.machine()} with Python {platform.python_version()}. The"
        " t statistics agree to six digits, and the p-values differ as two sets of shuffles do. In a study,"
        " starting the jobs and scanning the table add some seconds."
    )
    print(table)
    publish("effects.md", "effect_speed", f"{table}\n\n{note}")


if __name__ == "__main__":
    main()
