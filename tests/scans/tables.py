"""Turn a plain frame into what the scans see: typed columns, the plan's roles, units and a 75% sample."""

import re

import numpy as np
import pandas as pd
import yaml
from made_targets import target_of

from unfooled.checks.scans import Scanned, run_scans
from unfooled.data.order import order_blocks
from unfooled.data.ties import copies_in
from unfooled.features.profile import Profile
from unfooled.features.table import TableFeatures
from unfooled.plan.table import Data


def typed(frame):
    kinds = {
        name: "str" if dtype.kind == "O" else float
        for name, dtype in frame.dtypes.items()
        if dtype.kind != "M"
    }
    return frame.astype(kinds).rename(columns=str)


def _units(frame, features, y, kind_of_y, data):
    if data.group:
        names = frame[data.group.column]
        names = names.str.extract(data.group.pattern)[0] if data.group.pattern else names
        return pd.factorize(names, use_na_sentinel=False)[0], "group"
    if data.time or data.ordered:
        place = frame[data.time].rank(method="first").to_numpy() - 1 if data.time else np.arange(len(y))
        return (place * 8 // len(y)).astype(np.intp), "time block"
    site = pd.factorize(frame[data.site])[0] if data.site else None
    if (codes := order_blocks(Profile.of(features), y, kind_of_y, site)) is not None:
        return codes, "block of rows"
    if (codes := copies_in(Profile.of(features))) is not None:
        return codes, "distinct row"
    return np.arange(len(y)), "row"


def scanned(frame, target="y", seed=0, **plan):
    data = Data(path="table.csv", target=target, **plan)
    frame = typed(frame.dropna(subset=target).reset_index(drop=True))
    classification = data.task != "regression" and (
        frame[target].dtype == "str" or frame[target].nunique() <= 10
    )
    y, classes = pd.factorize(frame[target], sort=True) if classification else (frame[target].to_numpy(), [])
    declared = {target, data.site, data.time, data.group and data.group.column} - {data.id}
    rest = frame.drop(columns=[name for name in declared if name is not None])
    aside = [name for name in rest if name == data.id or any(rule.matches(name) for rule in data.exclude)]
    features = rest.drop(columns=aside)
    kind_of_y = target_of(list(classes) or None)
    unit, kind = _units(frame, features, y, kind_of_y, data)
    count = unit.max() + 1
    order = np.arange(count) if kind == "time block" else np.random.default_rng(seed).permutation(count)
    rows = np.isin(unit, order[: round(0.75 * count)])
    site = pd.factorize(frame[data.site])[0][rows] if data.site else None
    return Scanned(
        TableFeatures(features[rows]), rest[aside][rows], y[rows], kind_of_y, unit[rows], kind, site, data
    )


def failures(frame, target="y", seed=0, acknowledge=None, **plan):
    checks = run_scans(scanned(frame, target, seed, **plan), acknowledge or {})
    return [check for check in checks if check.status == "fail"]


def pasted(check):
    """The plan's entries that a remedy spells out."""
    lines = [text for text in re.findall("`([^`]*)`", check.remedy) if ": " in text]
    return yaml.safe_load("\n".join(lines))
