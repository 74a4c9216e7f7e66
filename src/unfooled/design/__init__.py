"""The labels of some rows, and the structure that every split, shuffle and resample must respect."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from unfooled.stats.intervals import Size
from unfooled.stats.outputs import Bools, Ints
from unfooled.stats.segments import codes
from unfooled.targets.contract import Target


@dataclass(frozen=True)
class Clock:
    """When each row was seen."""

    step: Ints
    """Distinct times, numbered in order."""
    horizon: int = 1
    """The steps until a row's label is known, and so the gap between training and test rows."""

    def known_before(self, test: Ints) -> Bools:
        """The rows whose labels are known when the first of these is predicted."""
        return self.step <= self.step[test].min() - self.horizon


@dataclass(frozen=True)
class Design:
    """Labels, with the unit, site and stratum of each row."""

    y: NDArray
    target: Target
    unit: Ints
    """The independent thing that each row belongs to, numbered from 0. Time blocks ascend."""
    site: Ints
    stratum: Ints
    """Site crossed with `shuffles.within`."""
    forward: bool = False
    """Whether the units are time blocks, so that models may only predict later ones."""
    clock: Clock | None = None

    @classmethod
    def of(
        cls,
        y: NDArray,
        target: Target,
        *,
        unit: NDArray | None = None,
        site: NDArray | None = None,
        within: tuple[NDArray, ...] = (),
        forward: bool = False,
        clock: Clock | None = None,
    ) -> Self:
        sites = np.zeros(len(y), dtype=np.intp) if site is None else codes(site)
        if unit is None:
            units = np.arange(len(y))
        else:
            units = np.unique(unit, return_inverse=True)[1] if forward else codes(unit)
        return cls(y.astype(target.dtype), target, units, sites, codes(sites, *within), forward, clock)

    def rows(self, rows: Ints) -> Self:
        unit = np.unique(self.unit[rows], return_inverse=True)[1]
        clock = self.clock and replace(self.clock, step=self.clock.step[rows])
        return replace(
            self, y=self.y[rows], unit=unit, site=self.site[rows], stratum=self.stratum[rows], clock=clock
        )

    @property
    def crossed(self) -> bool:
        """Whether the units are groups, and models may only predict other groups at later times."""
        return self.clock is not None and not self.forward

    @property
    def timed(self) -> bool:
        """Whether models may only predict later rows."""
        return self.forward or self.crossed

    @property
    def series(self) -> Ints:
        """The rows that follow one another in time: those of a group, or else of a site."""
        return self.unit if self.crossed else self.site

    @property
    def units(self) -> int:
        return int(self.unit.max(initial=-1)) + 1

    @property
    def block(self) -> Ints:
        """Each row's time block; all 0 where the units are not in time."""
        return self.unit if self.forward else np.zeros_like(self.unit)

    @property
    def size(self) -> Size:
        return Size(self.units, self.target.class_units(self.y, self.unit))
