"""Wrong accepts, coverage and power of `effects`, among 1,000 features. Takes about four minutes."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from benchmarks.publish import markdown, publish
from unfooled.claims.effects.columns import Columns
from unfooled.claims.effects.evidence import Screened
from unfooled.claims.effects.family import defined
from unfooled.claims.effects.selection import explored_effects
from unfooled.design import Design
from unfooled.plan.effects import Effects
from unfooled.records.effects import EffectResult
from unfooled.targets.classes import Classes
from unfooled.targets.numbers import Numbers
from unfooled.verdict.effects import judged_effects

FEATURES, REAL, ROWS, SHUFFLES, ALPHA = 1000, 20, 120, 199, 0.05
Rng = np.random.Generator


@dataclass
class World:
    X: np.ndarray
    y: np.ndarray
    confounds: dict[str, np.ndarray] = field(default_factory=dict)
    group: np.ndarray | None = None
    site: np.ndarray | None = None
    truth: np.ndarray = field(default_factory=lambda: np.zeros(FEATURES))
    plan: Effects = field(default_factory=Effects)

    @property
    def design(self) -> Design:
        target = Classes.of("y", [0, 1]) if self.y.dtype.kind in "bi" else Numbers()
        return Design.of(self.y, target, unit=self.group, site=self.site)

    def family(self, rows: np.ndarray, names: list[str] | None = None) -> Columns:
        features = pd.DataFrame(self.X[rows], columns=list(map(str, range(FEATURES))))
        confounds = pd.DataFrame(self.confounds, range(len(self.y))).iloc[rows]
        return Columns.of(
            features, confounds, self.design.rows(rows), rank=self.plan.rank, seed=11, names=names
        )


def noise(rng: Rng, rows: int = ROWS) -> np.ndarray:
    return rng.standard_normal((rows, FEATURES))


def plain(rng: Rng, cases: int = ROWS // 2) -> World:
    return World(noise(rng), np.arange(ROWS) < cases)


def correlated(rng: Rng) -> World:
    X = noise(rng) + rng.standard_normal((ROWS, 5)) @ rng.standard_normal((5, FEATURES)) / 2
    return World(X, rng.standard_normal(ROWS))


def groups(rng: Rng) -> World:
    """40 groups of 1 to 8 rows, with one label each."""
    group = np.arange(40).repeat(rng.integers(1, 9, 40))
    X = noise(rng, len(group)) + noise(rng, 40)[group] * rng.uniform(0, 2, FEATURES)
    return World(X, group < 20, group=group)


def own_slopes(rng: Rng) -> World:
    """Each of 24 groups has both classes, and an effect of its own that averages 0."""
    group, y = np.arange(144) // 6, np.arange(144) % 2
    return World(noise(rng, 144) + noise(rng, 24)[group] + noise(rng, 24)[group] * y[:, None], y, group=group)


def sites(rng: Rng) -> World:
    """Sites differ in their features' means and spreads, and in their share of cases."""
    site = np.arange(ROWS) % 4
    X = noise(rng) * (1 + site[:, None] / 2) + 2 * noise(rng, 4)[site]
    return World(X, rng.random(ROWS) < np.array([0.2, 0.4, 0.6, 0.8])[site], site=site)


def confounded(shape: Callable, *, classes: bool) -> Callable[[Rng], World]:
    def world(rng: Rng) -> World:
        first, second = rng.standard_normal((2, ROWS))
        shared = shape(first, second)
        y = shared + rng.standard_normal(ROWS)
        X = noise(rng) + shared[:, None] * rng.uniform(0, 2, FEATURES)
        return World(X, y > np.median(y) if classes else y, {"first": first, "second": second})

    return world


def all_three(rng: Rng) -> World:
    """60 groups at three sites, each with one age, which the label and the features follow along a curve."""
    world, site, age = even_groups(rng), np.arange(180) // 3 % 3, rng.uniform(-2, 2, 60).repeat(3)
    X = world.X + noise(rng, 3)[site] + (age**2)[:, None] * rng.uniform(0, 2, FEATURES)
    y = age**2 + site / 2 + 2 * rng.standard_normal(60).repeat(3) > 1.8
    return replace(world, X=X, y=y, confounds={"age": age}, site=site)


def unequal_spread(rng: Rng) -> World:
    world = plain(rng, 24)
    return replace(world, X=world.X * (1 + 2 * world.y[:, None]))


def zeros(rng: Rng) -> World:
    world = plain(rng, 30)
    X = np.exp(2 * world.X) * (rng.random(world.X.shape) < rng.uniform(0.03, 0.7, FEATURES))
    return replace(world, X=X, plan=Effects(rank=True))


def gaps(rng: Rng) -> World:
    """Ten panels, each missing for 10% of one class and 35% of the other."""
    world = plain(rng)
    missing = rng.random((ROWS, 10)) < 0.1 + 0.25 * world.y[:, None]
    return replace(world, X=np.where(missing.repeat(FEATURES // 10, axis=1), np.nan, world.X + 5))


def at_the_minimum(rng: Rng) -> World:
    world = plain(rng)
    X = world.X + 0.5 * world.y[:, None]
    return replace(world, X=X, truth=np.full(FEATURES, 0.5), plan=Effects(minimum=0.5))


def with_effects(make: Callable[[Rng], World], slope: float, truth: float) -> Callable[[Rng], World]:
    def world(rng: Rng) -> World:
        null, real = make(rng), np.arange(FEATURES) < REAL
        return replace(null, X=null.X + slope * null.y[:, None] * real, truth=truth * real)

    return world


def even_groups(rng: Rng) -> World:
    group = np.arange(180) // 3
    return World((noise(rng, 180) + noise(rng, 60)[group]) / 2**0.5, group < 30, group=group)


WORLDS: dict[str, Callable[[Rng], World]] = {
    "Two classes of 60": plain,
    "A number; correlated features": correlated,
    "40 uneven groups": groups,
    "24 groups, each with its own slope": own_slopes,
    "Four unlike sites": sites,
    "A U-shaped confound": confounded(lambda a, b: a**2, classes=False),
    "A wavy confound; classes": confounded(lambda a, b: 2 * np.sin(3 * a), classes=True),
    "Confounds with a step and a product": confounded(lambda a, b: 2 * (a > 0.3) + a * b, classes=False),
    "Groups, sites and a curved confound": all_three,
    "24 against 96, with three times the SD": unequal_spread,
    "Skewed with zeros, 30 against 90; ranks": zeros,
    "Gaps that go with the class": gaps,
    "Every effect at the `minimum` of 0.5": at_the_minimum,
    "20 real effects, d = 1": with_effects(plain, 1, 1),
    "20 real effects, r = 0.45": with_effects(
        lambda rng: World(noise(rng), rng.standard_normal(ROWS)), 0.5, 0.2**0.5
    ),
    "20 real effects, d = 1.2; 60 groups": with_effects(even_groups, 1.2, 1.2),
    "20 real effects, d = 1.5; a U-shaped confound": with_effects(
        confounded(lambda a, b: a**2, classes=True), 1.5, 1.5
    ),
}


def look(family: Columns, world: World, directions: np.ndarray | None = None) -> dict[str, EffectResult]:
    test = family.test(family.maxima(0, SHUFFLES - 1, directions), ALPHA, directions)
    return judged_effects(test, world.plan.minimum, ALPHA)


def registered(world: World) -> dict[str, EffectResult]:
    family = world.family(np.arange(len(world.y)))
    varies = family.association.varies
    if not varies.all():
        family = world.family(np.arange(len(world.y)), list(np.array(family.names)[varies]))
    return look(family, world)


def with_a_holdout(world: World, rng: Rng) -> dict[str, EffectResult]:
    """The holdout is opened whether or not exploration nominates."""
    design = world.design
    strata = design.target.unit_strata(design.y, design.unit)
    sealed = np.isin(design.unit, np.lexsort((rng.random(design.units), strata))[::2])
    family = world.family(np.flatnonzero(~sealed))
    screened = Screened(
        names=family.names, estimates=defined(family.values()), statistics=defined(family.observed)
    )
    effects = explored_effects(screened, family.maxima(0, SHUFFLES - 1), world.plan)
    carried = [each for each in effects if each.outcome == "nominate"]
    if not carried:
        return {}
    held = world.family(np.flatnonzero(sealed), [each.name for each in carried])
    return look(held, world, np.array([each.direction for each in carried]))


def tally(found: dict[str, EffectResult], world: World) -> list[int]:
    """Whether any accept is wrong, every interval covers and any accept is right; then the real effects'
    intervals that cover, and all of theirs."""
    truth = {name: world.truth[int(name)] for name in found}
    right = [truth[name] > world.plan.minimum for name, each in found.items() if each.outcome == "accept"]
    covers = {
        name: each.lower <= truth[name] <= each.upper
        for name, each in found.items()
        if each.lower is not None
    }
    real = [covered for name, covered in covers.items() if truth[name]]
    return [not all(right), all(covers.values()), any(right), sum(real), len(real)]


def pair(shares: np.ndarray) -> str:
    return " / ".join(f"{share:.1%}" for share in shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--worlds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=2028)
    arguments, rows = parser.parse_args(), []
    for place, (name, make) in enumerate(WORLDS.items()):
        found = []
        for number in range(arguments.worlds):
            rng = np.random.default_rng([arguments.seed, place, number])
            world = make(rng)
            found.append([tally(with_a_holdout(world, rng), world), tally(registered(world), world)])
        wrong, together, right, covering, real = np.mean(found, axis=0).T
        some_real = 0 < np.count_nonzero(world.truth) < FEATURES
        rows.append([name, pair(wrong), pair(together)])
        rows[-1] += [pair(covering / real), pair(right)] if some_real else ["", ""]
        print(*rows[-1], sep=" | ", flush=True)
    note = (
        f"Each row is from {arguments.worlds} worlds of 120 to about 180 rows, with {SHUFFLES} shuffles. Each"
        " cell has the rate with a holdout of half the units, which is always opened, and then with none. A"
        f" rate near 5% or 95% has a standard error of {(0.05 * 0.95 / arguments.worlds) ** 0.5:.1%}."
    )
    header = [
        "World",
        "Any wrong accept",
        "All intervals cover together",
        "Real effects' intervals that cover",
        "Any right accept",
    ]
    publish("effects.md", "effect_rates", f"{note}\n\n{markdown(header, rows)}")


if __name__ == "__main__":
    main()
