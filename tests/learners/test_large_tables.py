"""Shortcuts that only large tables take, on small ones."""

from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from learners.cases import assert_matches, case, scaled
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from unfooled.data.reading import cells, delimited, read_table
from unfooled.errors import UserError
from unfooled.learners import penalty
from unfooled.learners.solvers import neighbour_graph, neighbours

NEIGHBOURS = "nearest-neighbour block solver"


@pytest.fixture
def graphs(monkeypatch):
    """Every graph that is made."""
    made, make = [], neighbour_graph._graph
    monkeypatch.setattr(neighbours, "MANY_PAIRS", 0)
    monkeypatch.setattr(neighbour_graph, "_latest", [])
    monkeypatch.setattr(neighbour_graph, "_graph", lambda *given: made.append(make(*given)) or made[-1])
    return made


def many_rows(seed=0, classes=2, quirks=()):
    table = case(seed, rows=1100, columns=9, classes=classes, vectors=2, quirks=quirks)
    table.folds = list(KFold(3, shuffle=True, random_state=seed).split(table.X))
    return table


def test_one_graph_serves_every_fold_and_replicate_but_no_other_table(graphs):
    table, model = many_rows(), scaled(KNeighborsClassifier())
    assert_matches(model, table, NEIGHBOURS, 0)
    table.folds = many_rows(seed=1).folds
    assert_matches(model, table, NEIGHBOURS, 0)
    assert len(graphs) == 1
    assert_matches(model, many_rows(seed=2), NEIGHBOURS, 0)
    assert len(graphs) == 2


@pytest.mark.parametrize("quirks", [["missing"], ["twins", "constant"], ["ties"], ["outlier"]])
def test_the_graph_gives_the_real_neighbours_on_awkward_columns(graphs, quirks):
    table = many_rows(classes=0, quirks=quirks)
    if "outlier" in quirks:  # the folds with and without it scale that column very differently
        table.X[0, 4] = 1e6
    assert_matches(scaled(KNeighborsRegressor(7, weights="distance")), table, NEIGHBOURS)
    assert graphs


def test_a_fold_that_trains_on_few_of_the_graphs_rows(graphs):
    table = many_rows()
    table.folds += [(train[::4], test) for train, test in table.folds]
    assert_matches(scaled(KNeighborsClassifier()), table, NEIGHBOURS, 0)


@pytest.mark.parametrize("noise", [0, 1e-4])
def test_least_squares_with_columns_that_all_but_repeat_others(noise):
    table = case(rows=400, columns=8, classes=0)
    table.X[:, 5:] = table.X[:, :3] * 2 - table.X[:, 1:4] + noise * table.X[:, 5:]
    assert_matches(scaled(LinearRegression()), table, "least-squares block solver")


@pytest.mark.parametrize("shape", [(60, 300, 2), (60, 300, 3), (600, 6, 2), (600, 6, 3)])
@pytest.mark.parametrize(
    ("model", "grid"),
    [
        (RidgeClassifier(), {"ridgeclassifier__alpha": [1, 300, 10_000]}),
        (LogisticRegression(), {"logisticregression__C": [0.001, 0.03, 1]}),
    ],
)
def test_a_search_whose_folds_move_with_the_labels(model, grid, shape):
    table = case(0, *shape, vectors=4, quirks=["constant"])
    table.folds = table.folds[:1]
    name, tolerance = ("ridge", 1e-6) if type(model) is RidgeClassifier else ("logistic", 5e-3)
    search = GridSearchCV(scaled(model), grid, cv=3)
    assert_matches(search, table, f"grid search over the {name} block solver", tolerance)


@pytest.mark.parametrize("splitter", [KFold(3), TimeSeriesSplit(3)])
def test_the_errors_that_tune_the_penalty_are_ridges(splitter):
    table = case(rows=90, classes=0)
    rows, lines = table.X - table.X.mean(axis=0), table.labels
    for train, test in splitter.split(rows):
        inner = penalty._inner_fold(rows, rows.T @ rows, train, test)
        ours = penalty._squared_errors(lines, rows, lines @ rows, (train, test), inner)
        for alpha, errors in zip(penalty.PENALTIES[::4], ours.T[::4], strict=True):
            predicted = Ridge(alpha).fit(rows[train], lines[:, train].T).predict(rows[test])
            np.testing.assert_allclose(errors, ((predicted.T - lines[:, test]) ** 2).sum(axis=1))


def test_cells_of_number_marks_alone_are_parsed_as_any_others_are():
    for length in range(1, 5):
        spellings = ["".join(marks) for marks in product("1.-+e", repeat=length)]
        numbers, kinds = cells.parse(pa.array([*spellings, "a word"]))
        for at, text in enumerate(spellings):
            np.testing.assert_equal(cells.parse(pa.array([text])), (numbers[[at]], kinds[[at]]), text)


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_long_lines_are_read_as_short_ones_are(delimiter, tmp_path, monkeypatch):
    def read(longest):
        monkeypatch.setattr(delimited, "LONG_LINE", longest)
        return read_table(path)

    header = "name,dose,größe,y"
    lines = [header, *(f"é{row}, {row / 8},{'NA' if row % 7 else ''},{row % 2}" for row in range(200))]
    lines[150:150] = [header, "# a comment", ",,,", '"a b",1,2,0', "x,1,2,1,,"]
    path = tmp_path / "table.txt"
    path.write_text("\n".join([*lines, "Source: ours"]).replace(",", delimiter), encoding="utf-8")
    short, long = read(10**6), read(0)
    pd.testing.assert_frame_equal(long.frame, short.frame)
    assert (len(long.frame), long.notes) == (202, short.notes)
    path.write_text("\n".join([*lines[:140], "x,1", *lines[140:]]).replace(",", delimiter), encoding="utf-8")
    with pytest.raises(UserError, match="line 141: the table has 4 columns, but this row has 2"):
        read(0)
