"""What the linear models have in common."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from unfooled.learners.folds import FoldFeatures
from unfooled.learners.refits import Request
from unfooled.learners.solvers.contract import EXACT
from unfooled.learners.solvers.masked import Masked
from unfooled.learners.solvers.stacks import Basis, Stack, shared_basis
from unfooled.learners.solvers.wide import Spanned
from unfooled.stats.outputs import Floats, Outputs

Coordinates = Basis | Masked
Decide = Callable[[Coordinates, NDArray, Request], Floats]


@dataclass(frozen=True)
class Method:
    """Decision values (B, W, m) from training labels (B, n), NaN for a vector that it declines."""

    name: str
    on_features: Callable[[FoldFeatures, NDArray, Request], Floats]
    on_stack: Callable[[Stack, NDArray, Request], Floats]
    has_probabilities: bool = False
    tolerance: float = EXACT
    on_basis: Decide | None = None
    penalty: float = 0
    on_spanned: Callable[[Spanned, NDArray, Request], Floats] | None = None
    """Takes the place of `on_basis` on wide tables, for a method that needs their columns too."""

    def outputs(self, decisions: Floats, request: Request) -> Outputs:
        if request.classes is None:
            return request.of_values(decisions[:, 0])
        scores, probabilities = decisions.mT, None
        if request.class_count == 2:
            if self.has_probabilities and request.probabilities:
                probabilities = expit(np.concatenate([-scores, scores], axis=-1))
            return request.outputs(decisions[:, 0] > 0, scores, probabilities)
        if self.has_probabilities:
            scores = probabilities = softmax(decisions, axis=1).mT
        return request.outputs(decisions.argmax(axis=1), scores, probabilities)


def rotation_free(name: str, decide: Decide, *, penalty: float = 0, **traits: Any) -> Method:
    """A method whose answers do not change when the columns are rotated, so it works in a `Basis`."""
    return Method(
        name,
        on_features=lambda features, labels, request: decide(features.shared(shared_basis), labels, request),
        on_stack=lambda stack, labels, request: decide(stack.basis(penalty), labels, request),
        on_basis=decide,
        penalty=penalty,
        **traits,
    )


def is_positive(value: object) -> bool:
    return isinstance(value, Real) and 0 < float(value) < math.inf


def plain_weights(class_weight: object) -> bool:
    if isinstance(class_weight, dict):
        return all(map(is_positive, class_weight.values()))
    return class_weight is None or class_weight == "balanced"
