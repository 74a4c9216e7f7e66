"""Follow-up times, some of them censored.

A label is the time of the event, or minus the time at which follow-up ended without one. Where an event and
a censoring share a time, the event came first.
"""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unfooled.stats.outputs import Bools, Floats
from unfooled.stats.ranks import Ranked

_INSTANT = 1e-100
"""Gives a time of 0 a sign, and is lost in the rounding of any other."""
_LEAST_LOG_RISK = -600.0


def signed(time: Floats, event: Bools) -> Floats:
    """
    >>> y = signed(np.array([3.0, 5.0, 0.0]), np.array([True, False, False]))
    >>> y[:2].tolist(), times(y).tolist(), (y > 0).tolist()
    ([3.0, -5.0], [3.0, 5.0, 0.0], [True, False, False])
    """
    return np.where(event, 1, -1) * (time + _INSTANT)


def times(y: Floats) -> Floats:
    return np.abs(y) - _INSTANT


def structured(y: Floats) -> NDArray:
    """As scikit-survival takes labels."""
    records = np.empty(y.shape, dtype=[("event", bool), ("time", float)])
    records["event"], records["time"] = y > 0, times(y)
    return records


def exits(y: Floats) -> Floats:
    """Numbers in the order in which rows stop being at risk."""
    return np.where(y > 0, y, np.nextafter(-y, np.inf))


def _from_here_on(values: Floats) -> Floats:
    return np.cumsum(values[..., ::-1], axis=-1)[..., ::-1]


class RiskSets:
    """(B, n) labels in the order of their exits. A row's risk set is itself, its ties and all later rows."""

    def __init__(self, y: Floats) -> None:
        self._ranked = Ranked(exits(y), np.arange(y.shape[1])[None])
        self.y = self.sort(y)
        self.event = self.y > 0

    def sort(self, values: NDArray) -> NDArray:
        """With one label vector, any number of vectors."""
        return self._ranked.sort(values)[:, 0]

    def unsort(self, values: NDArray) -> NDArray:
        if len(self.y) > 1:
            return self._ranked.unsort(values[:, None])[:, 0]
        places = np.arange(self.y.shape[1])
        return values.take(self._ranked.unsort(places[None, None])[0, 0], axis=1)

    def at_risk(self, values: Floats) -> Floats:
        """The sum of sorted `values` over each row's risk set."""
        return values.sum(axis=1, keepdims=True) - self._ranked.around(values[:, None])[0][:, 0]

    @cached_property
    def _ties(self) -> tuple[NDArray, NDArray, Floats]:
        """Where each row's ties start and stop in a flat (B, n + 1) array, and its place among them."""
        count, rows = self.y.shape
        start, stop = (ends[:, 0] for ends in self._ranked.around(None))
        offsets = (rows + 1) * np.arange(count)[:, None]
        return start + offsets, stop + offsets, (np.arange(rows) - start) / (stop - start)

    def _hazards(self, risks: Floats) -> Floats:
        """Each event's step of the baseline hazard. Ties leave the risk set by degrees (Efron 1977)."""
        start, stop, place = self._ties
        later = np.zeros((len(risks), risks.shape[1] + 1))
        np.cumsum(risks[:, ::-1], axis=1, out=later[:, -2::-1])
        return self.event / ((1 - place) * later.take(start) + place * later.take(stop))

    def _risks(self, log_risks: Floats) -> Floats:
        return np.exp(
            np.maximum(self.sort(log_risks) - log_risks.max(axis=1, keepdims=True), _LEAST_LOG_RISK)
        )

    def residuals(self, log_risks: Floats) -> Floats:
        """Events less those expected, in the rows' own order: the slope of Cox's log partial likelihood."""
        start, stop, place = self._ties
        risks = self._risks(log_risks)
        hazards = self._hazards(risks)
        whole, forgone = np.zeros((2, len(risks), risks.shape[1] + 1))
        np.cumsum(hazards, axis=1, out=whole[:, 1:])
        np.cumsum(hazards * place, axis=1, out=forgone[:, 1:])
        return self.unsort(self.event - risks * ((whole - forgone).take(stop) + forgone.take(start)))

    def log_baseline(self, log_risks: Floats) -> Floats:
        """The log cumulative hazard of a row with a log risk of 0, once each sorted row has left."""
        with np.errstate(divide="ignore"):
            summed = np.log(np.cumsum(self._hazards(self._risks(log_risks)), axis=1))
        return summed - log_risks.max(axis=1, keepdims=True)


def log_rank_scores(y: Floats) -> Floats:
    """Each row's event less the number expected of anyone followed for as long. High means early.

    These are a Cox model's residuals before it has learnt anything, so they average 0.
    """
    block = np.atleast_2d(y)
    return RiskSets(block).residuals(np.zeros(block.shape)).reshape(y.shape)


def _left(ends: Bools, weights: Floats) -> Floats:
    """(R, n + 1): the product-limit share that has not met one of these `ends` before each sorted row."""
    remaining = _from_here_on(weights)
    lost = np.divide(ends * weights, remaining, out=np.zeros(remaining.shape), where=remaining > 0)
    return np.hstack([np.ones((len(lost), 1)), np.cumprod(1 - lost, axis=1)])


def kaplan_meier(y: Floats, at: Floats, weights: Floats | None = None) -> Floats:
    """(R, times): the share of (n,) labels without the event after each time, under (R, n) weights."""
    sets = RiskSets(y[None])
    left = _left(sets.event, np.ones(sets.y.shape) if weights is None else sets.sort(weights))
    return left[:, np.searchsorted(times(sets.y[0]), at, side="right")]


def by_horizon(y: Floats, horizon: float, weights: Floats | None = None) -> tuple[Bools, Floats]:
    """Who had the event by the horizon, and weights that let known rows stand for those censored before it.

    A row counts for the inverse of the chance of being followed for as long (Graf et al. 1999).
    """
    case = (y > 0) & (times(y) <= horizon)
    known = case | (times(y) >= horizon)
    sets = RiskSets(signed(np.minimum(times(y), horizon), known))
    given = np.ones(y.shape) if weights is None else sets.sort(weights)
    followed = _left(~sets.event, given)[:, :-1]
    counted = np.divide(sets.event * given, followed, out=np.zeros(followed.shape), where=followed > 0)
    return case, sets.unsort(counted)
