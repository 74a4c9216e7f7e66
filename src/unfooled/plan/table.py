"""The plan's sections on the table and its holdout."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import Field, SerializerFunctionWrapHandler, model_serializer, model_validator

from unfooled.plan.values import OneOrMore, Regex, Section, Text, Texts, shorthand


class ReadOptions(Section):
    """Overrides for what the reader would otherwise guess."""

    delimiter: Text | None = None
    decimal: Literal[".", ","] | None = None
    thousands: Text | None = None
    header: bool | None = None
    skip_rows: Annotated[int, Field(ge=0)] | None = None
    skip_footer: Annotated[int, Field(ge=0)] | None = None
    encoding: Text | None = None
    sheet: Text | None = None
    day_first: bool | None = None
    not_missing: Texts = []
    """Marks such as `NA` that are values in a column of words."""
    ignore_weights: bool = False
    """Whether to read an ARFF file without the weights of its rows."""

    @model_serializer(mode="wrap")
    def _without_unused_keys(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A plan that was frozen before these keys existed must keep its digest."""
        later = ("not_missing", "ignore_weights")
        return {key: value for key, value in dump(self).items() if value or key not in later}


class Columns(Section):
    """One literal column name, or a regular expression that is searched for in the names."""

    name: Text | None = None
    pattern: Regex | None = None

    @model_validator(mode="after")
    def _one(self) -> Self:
        if (self.name is None) == (self.pattern is None):
            raise ValueError("give a column name, or {pattern: REGEX}")
        return self

    def matches(self, column: str) -> bool:
        return column == self.name if self.pattern is None else bool(re.search(self.pattern, column))


ColumnList = Annotated[list[Annotated[Columns, shorthand("name")]], OneOrMore]


class Group(Section):
    column: Text
    pattern: Regex | None = None
    """Its first bracket, or else the whole match, names the group."""


AUC_AT_HORIZON, BRIER_AT_HORIZON = AT_THE_HORIZON = ("auc_at_horizon", "neg_brier_at_horizon")
REST = "rest"


class Event(Section):
    column: Text
    horizon: Annotated[float, Field(gt=0)] | None = None
    """The time by which the event's probability is given, in the target's units."""


H5AD = ".h5ad"


class Matrix(Section):
    """Features in files of their own, beside the table."""

    path: Annotated[Texts, Field(min_length=1)]
    """Several files hold other samples of the same features."""
    join: Literal["id", "position"] = "id"
    samples_in: Literal["rows", "columns"] | None = None
    sample_names: Text | None = None
    feature_names: Text | None = None
    """Files with one name a line, for a matrix that has none."""
    layer: Text | None = None
    """Of an `.h5ad` file, in place of `X`."""
    read: ReadOptions = ReadOptions()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.path) > 1 and (self.join == "position" or self.sample_names):
            raise ValueError("several files must each name their own samples, and be joined by id")
        if self.join == "position" and self.sample_names:
            raise ValueError("`sample_names` is for a join by id; keep it or `join: position`")
        if self.layer and not all(name.endswith(H5AD) for name in self.path):
            raise ValueError("only an `.h5ad` file has a `layer`")
        return self

    @property
    def files(self) -> list[str]:
        return [*self.path, *filter(None, [self.sample_names, self.feature_names])]


class Data(Section):
    path: Annotated[Texts, Field(min_length=1)]
    target: Text
    matrix: Annotated[Matrix | None, shorthand("path")] = None
    prepare: Text | None = None
    """`FILE.py:function`, called with the paths; returns a DataFrame."""
    reads: Texts = []
    """Other files or folders that `prepare` reads, where its code does not spell their names out."""
    read: ReadOptions = ReadOptions()
    task: Text | None = None
    """`classification`, `regression` or `survival`: the name of a kind of target."""
    event: Annotated[Event | None, shorthand("column")] = None
    """Says whether the event was seen, and makes `target` a length of follow-up."""
    positive: Text | None = None
    against: Texts = []
    """The classes that `positive` is set against, as one; or `rest`."""
    id: Text | None = None
    group: Annotated[Group | None, shorthand("column")] = None
    site: Text | None = None
    time: Text | None = None
    ordered: bool = False
    horizon: Annotated[int, Field(ge=0)] | None = None
    """The time steps until a row's label is known; 0 if earlier labels never are."""
    confounds: Texts = []
    features: ColumnList | None = None
    exclude: ColumnList = []
    categorical: ColumnList = []
    missing: Texts = []

    @model_validator(mode="before")
    @classmethod
    def _with_matrix(cls, values: Any) -> Any:
        """An `.h5ad` file can be both the table and the matrix, and need be named only once."""
        if not isinstance(values, dict):
            return values
        path, matrix = values.get("path"), values.get("matrix")
        path = path[0] if isinstance(path, list) and len(path) == 1 else path
        matrix = {"path": matrix} if isinstance(matrix, str | list | tuple) else matrix
        if isinstance(path, str) and path.endswith(H5AD) and not values.get("prepare"):
            matrix = matrix if isinstance(matrix, Matrix) else {"path": path} | (matrix or {})
        elif path is None and isinstance(matrix, dict) and str(matrix.get("path")).endswith(H5AD):
            values = values | {"path": matrix["path"]}
        return values if matrix is None else values | {"matrix": matrix}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.path) > 1 and not self.prepare:
            raise ValueError("several files need `prepare`, a function that joins them")
        if self.time and self.ordered:
            raise ValueError("`time` and `ordered` both give the order of the rows; keep one")
        if self.event:
            self._check_event(self.event)
        if self.against and (self.positive is None or self.event):
            raise ValueError("`against` sets a class against others, so it needs `positive`, and no `event`")
        if self.horizon is not None and not (self.time or self.ordered):
            raise ValueError("`horizon` counts steps of time, so it needs `time` or `ordered`")
        if self.group and self.group.column == self.site and not self.group.pattern:
            raise ValueError(
                "`group` and `site` name one column. Keep `group` for a claim about new sites, "
                "or `site` for a claim about these sites"
            )
        if self.target in {self.id, self.site, self.time, self.group and self.group.column, *self.confounds}:
            raise ValueError(f"the target `{self.target}` cannot have a second role")
        return self

    def _check_event(self, event: Event) -> None:
        others = {self.target, self.id, self.site, self.time, self.group and self.group.column}
        if event.column in others | set(self.confounds):
            raise ValueError(f"the event `{event.column}` cannot have a second role")
        if self.task not in (None, "survival"):
            raise ValueError(f"`event` makes the target a time to event; remove `task: {self.task}`")
        if self.horizon is not None and not (self.time or self.ordered):
            raise ValueError(
                "`horizon` here is a forecast's. For the risk by a time, write"
                f" `event: {{column: {event.column}, horizon: {self.horizon}}}`"
            )

    @model_serializer(mode="wrap")
    def _without_unused_keys(self, dump: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]
        """A seal from before these keys existed must keep its source."""
        later = ("matrix", "event", "against")
        return {key: value for key, value in dump(self).items() if value or key not in later}

    @property
    def folded(self) -> list[str]:
        """Columns that become part of the target's, and that nothing sees by themselves."""
        return [self.event.column] if self.event else []

    @property
    def labelling(self) -> dict[str, Any]:
        """How the label is made, if it is not just the target's column. It is part of a frozen plan."""
        if self.event:
            return {"event": self.event.column}
        return {"against": sorted(self.against)} if self.against else {}

    @property
    def forward(self) -> bool:
        """Whether the units are blocks of time. Where there are groups, those are."""
        return self.group is None and (self.ordered or self.time is not None)


class Holdout(Section):
    rows: Literal["none"] | None = None
    """Typed as `holdout: none`: the registered test."""
    fraction: Annotated[float, Field(gt=0, lt=1)] | None = None
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 1
    new_rows: Literal["split", "holdout"] = "split"
    column: Text | None = None
    values: Texts = []
    path: Text | None = None
    shared_ids: Literal["same", "different"] | None = None
    """Whether an id or group that both `path` and the table have is one subject."""
    after: Text | None = None

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        ways = [
            key for key in ("rows", "fraction", "column", "path", "after") if getattr(self, key) is not None
        ]
        if len(ways) > 1:
            raise ValueError(f"`{ways[0]}` and `{ways[1]}` both choose the holdout; keep one")
        if (self.column is None) != (not self.values):
            raise ValueError("`column` and `values` go together, as in {column: split, values: [test]}")
        return self

    @property
    def declared(self) -> bool:
        """Whether the user names the sealed rows, rather than have them dealt."""
        return any(way is not None for way in (self.column, self.path, self.after))
