"""The labels of some rows, and the structure that every split, shuffle and resample must respect."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from unfooled.stats.intervals import Size
from unfooled.stats.outputs import Ints
from unfooled.stats.segments import codes
from unfooled.targets.contract import Target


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
    ) -> Self:
        sites = np.zeros(len(y), dtype=np.intp) if site is None else codes(site)
        if unit is None:
            units = np.arange(len(y))
        else:
            units = np.unique(unit, return_inverse=True)[1] if forward else codes(unit)
        return cls(y.astype(target.dtype), target, units, sites, codes(sites, *within), forward)

    def rows(self, rows: Ints) -> Self:
        unit = np.unique(self.unit[rows], return_inverse=True)[1]
        return replace(self, y=self.y[rows], unit=unit, site=self.site[rows], stratum=self.stratum[rows])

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
