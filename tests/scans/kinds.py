"""A made-up table of each kind that the scans must catch or leave alone. The target is `y`."""

import numpy as np
import pandas as pd
from scans import worlds


def sound(rng, rows=400, classes=True):
    """Five features, of which two have a real effect that outlives any remedy."""
    frame = pd.DataFrame(rng.normal(size=(rows, 5)).round(3)).add_prefix("x")
    score = frame.x0 + frame.x1 + rng.normal(size=rows)
    return frame.assign(y=(score > 0).astype(int) if classes else score.round(3))


def sum_of_parts(rng):
    frame = sound(rng, classes=False)
    members = rng.normal(size=400).round(3)
    return frame.assign(members=members, guests=frame.y - members)


def ratio(rng):
    frame = sound(rng, classes=False).assign(height=rng.normal(1.7, 0.1, 400).round(2))
    frame["weight"] = (frame.height**2 * (25 + 2 * frame.y)).round(1)
    return frame.assign(y=(frame.weight / frame.height**2).round(1))


def rolling_mean(rng):
    frame = sound(rng, classes=False)
    return frame.assign(roll=frame.y.rolling(3).mean(), lag1=frame.y.shift(1), lag2=frame.y.shift(2)).dropna()


def mean_of_items(rng):
    items = pd.DataFrame(rng.integers(1, 6, (400, 9))).add_prefix("q")
    return items.assign(age=rng.integers(18, 80, 400), y=items.mean(axis=1).round(1))


def total_of_items(rng):
    items = pd.DataFrame(rng.integers(0, 4, (600, 7))).add_prefix("q")
    return items.assign(age=rng.integers(18, 80, 600), y=(items.sum(axis=1) > 11).astype(int))


def any_of_flags(rng):
    frame = sound(rng, 600)
    cause = np.where(frame.y == 1, rng.integers(4, size=600), -1)
    return frame.assign(**{f"cause{at}": np.where(cause == at, "yes", "no") for at in range(4)})


def either_cut(rng):
    frame = sound(rng, 600)
    return frame.assign(y=((frame.x2 > 1) | (frame.x3 > 0.8)).astype(int))


def filled_for_one_class(rng):
    frame = sound(rng, 600)
    return frame.assign(later=np.where((frame.y == 1) & (rng.random(600) < 0.3), rng.random(600), np.nan))


def zero_for_one_class(rng):
    frame = sound(rng)
    return frame.assign(spent=frame.y * (rng.random(400) < 0.8) * rng.gamma(2, 100, 400).round())


def follow_up(rng):
    frame = sound(rng)
    return frame.assign(time=np.where(frame.y, rng.exponential(70, 400), rng.uniform(40, 285, 400)).round())


def restarting_counter(rng):
    frame = sound(rng, 600).assign(batch=rng.choice(6, 600, p=np.arange(2, 8) / 27))
    frame = frame.sort_values(["batch", "y"])
    return frame.assign(patch=frame.groupby("batch").cumcount() + 1).drop(columns="batch")


def interpolated(rng, columns=10, each_column=False):
    """The rows of each class, and twice as many again between near neighbours."""
    y = np.arange(400) % 2
    values = rng.normal(size=(400, columns)) + np.outer(y, np.arange(columns) == 0)
    made = []
    for code in (0, 1):
        own = values[y == code]
        near = np.argsort(((own[:, None] - own) ** 2).sum(axis=2), axis=1)[:, 1:6]
        one = rng.integers(200, size=400)
        steps = own[near[one, rng.integers(5, size=400)]] - own[one]
        made.append(own[one] + rng.random((400, columns if each_column else 1)) * steps)
    frame = worlds.table(np.vstack([values, *made]).round(4), np.r_[y, np.repeat([0, 1], 400)])
    return worlds.shuffled(frame, rng)


def fractional_answers(rng):
    answers = rng.integers(1, 5, (600, 4)).astype(float)
    y = (np.arange(600) >= 300).astype(int)
    answers[400:] = rng.uniform(1, 4, (200, 4))
    return worlds.shuffled(worlds.table(answers, y), rng)


def sites(rng, name, count=4, listed=False):
    """No effect inside a site."""
    frame = worlds.sites(rng, count, 900, 8, 0.7 if listed else 0.4)
    frame = frame.sort_values("origin", kind="stable") if listed else frame
    return frame.rename(columns={"origin": name})


def real_category(rng):
    build = rng.integers(3, size=600)
    values = rng.normal(size=(600, 7)) + 0.6 * build[:, None]
    y = (rng.random(600) < 0.15 + 0.3 * build).astype(int)
    return worlds.table(values, y, build=np.array(["light", "medium", "heavy"])[build])


def absent_amenity(rng):
    frame = sound(rng, 800, classes=False)
    return frame.assign(hearth=np.where(frame.y + rng.normal(size=800) > 0, "good", None))


def collected_in_runs(rng):
    size = np.repeat(rng.normal(size=40), 20) + 0.6 * rng.normal(size=800)
    y = size + 0.8 * np.repeat(rng.normal(size=40), 20) + 0.5 * rng.normal(size=800)
    return worlds.table(size[:, None] + 0.2 * rng.normal(size=(800, 5)), y)


def honest_lags(rng):
    y = pd.Series(rng.normal(size=2_000).cumsum())
    return pd.DataFrame({"last": y.shift(1), "mean": y.shift(1).rolling(5).mean(), "y": y}).dropna()


def mixes_at_several_ages(rng):
    mixes = np.repeat(rng.normal(size=(150, 6)).round(2), 4, axis=0)
    age = np.tile([3, 7, 28, 90], 150)
    return worlds.shuffled(
        worlds.table(mixes, mixes[:, 0] + np.log(age) + rng.normal(size=600), age=age), rng
    )
