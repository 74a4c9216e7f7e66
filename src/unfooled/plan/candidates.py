"""The plan's sections on what is run: candidates, replicates, shuffles and controls."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from unfooled import limits
from unfooled.plan.table import ColumnList
from unfooled.plan.values import Free, OneOrMore, Section, Text, Texts
from unfooled.records.candidates import Kind

KINDS: tuple[Kind, ...] = ("model", "procedure", "score", "command", "script", "predictions")
Seed = Annotated[int, Field(ge=0, lt=2**32)]


class CandidatePlan(Section):
    """One candidate, or the baseline, as the plan declares it."""

    model: Text | None = None
    """A built-in name, a class path, or `FILE.py:build`."""
    procedure: Text | None = None
    score: Text | None = None
    command: Text | None = None
    script: Text | None = None
    """A `.py` or `.ipynb` file that reads the table itself. It is traced for leaks, and never compared."""
    predictions: Annotated[Texts, Field(min_length=1, max_length=limits.SEEDS)] | None = None
    """A column of saved predictions, or one for each seed."""
    params: dict[Text, Free] = {}
    tune: dict[Text, Annotated[list[Free], OneOrMore, Field(min_length=1)]] = {}
    features: ColumnList | None = None
    frame: bool = False
    metric: Text | None = None
    """What a `score` function returns."""
    code: Texts = []
    env: Text | None = None
    timeout_minutes: Annotated[float, Field(gt=0, le=1e6)] | None = None
    threads: Annotated[int, Field(ge=1)] = 1
    memory_mb: Annotated[int, Field(ge=1)] | None = None
    runtime_minutes: Annotated[int, Field(ge=1)] | None = None
    gpus: Annotated[int, Field(ge=0)] = 0
    """These four are what each of its jobs asks of the machine or the cluster."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in KINDS) != 1:
            raise ValueError(
                "give exactly one of `model`, `procedure`, `score`, `command`, `script` and `predictions`"
            )
        if self.predictions and len(set(self.predictions)) < len(self.predictions):
            raise ValueError("a column is listed twice in `predictions`, which would count one seed as two")
        if self.predictions and (
            others := sorted(self.model_dump(exclude_defaults=True).keys() - {"predictions"})
        ):
            raise ValueError(f"saved `predictions` run no code; remove `{others[0]}`")
        if self.model is None and (self.params or self.tune):
            raise ValueError("`params` and `tune` apply to a `model` only")
        if self.script is not None and not self.script.endswith((".py", ".ipynb")):
            raise ValueError("`script` must name a `.py` or `.ipynb` file; other programs run as a `command`")
        if self.script is not None and (self.features is not None or self.frame):
            raise ValueError("a `script` reads the table itself; remove `features` and `frame`")
        if self.score is None and self.metric:
            raise ValueError("`metric` here describes a `score` function; set `decision.metric` instead")
        if both := sorted(set(self.params) & set(self.tune)):
            raise ValueError(f"`{both[0]}` is in both `params` and `tune`; keep one")
        if math.prod(map(len, self.tune.values())) > limits.GRID_POINTS:
            raise ValueError(f"`tune` has more than the limit of {limits.GRID_POINTS:,} combinations")
        for slot in ("{train}", "{test}", "{predictions}"):
            if self.command is not None and slot not in self.command:
                raise ValueError(f"the command needs {slot}, where that file's path goes")
        return self

    @property
    def kind(self) -> Kind:
        return next(kind for kind in KINDS if getattr(self, kind) is not None)

    @property
    def library_only(self) -> bool:
        """Whether it is a built-in model or one of scikit-learn's, with no code of the user's."""
        model = self.model or ":"
        return ":" not in model and ("." not in model or model.startswith("sklearn."))

    @property
    def source(self) -> str:
        return ", ".join(self.predictions) if self.predictions else getattr(self, self.kind)


class Replicates(Section):
    seeds: Annotated[list[Seed], OneOrMore, Field(min_length=1, max_length=limits.SEEDS)] = [
        11,
        23,
        37,
        41,
        53,
    ]
    folds: Annotated[int, Field(ge=2, le=100)] = 5
    vary: Literal["both", "split", "model"] = "both"

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("a seed is listed twice, which would count one run as two")
        return self

    def split_seed(self, seed: int) -> int:
        return self.seeds[0] if self.vary == "model" else seed

    def model_seed(self, seed: int) -> int:
        return self.seeds[0] if self.vary == "split" else seed


class Shuffles(Section):
    count: Annotated[int, Field(ge=19, le=limits.SHUFFLES)] = 199
    within: Texts = []
    batch: Annotated[int, Field(ge=1)] | None = None
    """Shuffles a job. It never changes a result; the default follows the cost."""


class Control(Section):
    target: Text
