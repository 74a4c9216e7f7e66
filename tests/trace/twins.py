"""Leaky scripts beside their honest twins.

A line that starts with `-` is in the leaky script only, and one with `+` in the honest one only. `!` marks a
leaky line that may be named. Lines after `# helper.py` go to that module.
"""

START = """\
import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score, f1_score, r2_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
df = pd.read_csv("patients.csv")
cols = [f"x{i}" for i in range(8)]
X, y = df[cols], df["ill"]
model = DecisionTreeClassifier(max_depth=3, random_state=0)
"""
SPLIT = "Xa, Xb, ya, yb = train_test_split(X, y, stratify=y, random_state=1)"
SCORE = "print(accuracy_score(yb, model.fit(Xa, ya).predict(Xb)))"
FRAMES = "print(model.fit(train[cols], train.ill).score(test[cols], test.ill))"

TWINS = {
    "oversampling: SMOTE": f"""
 from imblearn.over_sampling import SMOTE
!X, y = SMOTE().fit_resample(X, y)
 {SPLIT}
+Xa, ya = SMOTE().fit_resample(Xa, ya)
 {SCORE}""",
    "oversampling: by hand, with a split by hand": f"""
!df = pd.concat([df, df[df.ill == 1]], ignore_index=True)
 train = df.sample(frac=0.7)
 test = df.drop(train.index)
+train = pd.concat([train, train[train.ill == 1]])
 {FRAMES}""",
    "oversampling: in a helper, against undersampling": f"""
 from helper import balance
 train, test = train_test_split(balance(df))
 {FRAMES}
 # helper.py
 import pandas as pd
 def balance(frame):
     ill, well = frame[frame.ill == 1], frame[frame.ill == 0]
!    ill = ill.sample(len(well), replace=True)
+    well = well.sample(len(ill))
     return pd.concat([ill, well])""",
    "oversampling: jittered copies": f"""
 X, y = X.to_numpy(), y.to_numpy()
!X = np.vstack([X, X + np.random.default_rng().normal(0, 0.01, X.shape)])
-y = np.tile(y, 2)
 {SPLIT}
+Xa, ya = np.vstack([Xa, Xa + 0.01]), np.tile(ya, 2)
 {SCORE}""",
    "feature_selection: before cross-validation": """
!X = SelectKBest(k=3).fit_transform(X, y)
+model = make_pipeline(SelectKBest(k=3), model)
 print(cross_val_score(model, X, y, cv=3).mean())""",
    "feature_selection: by correlation": f"""
!X = X[X.corrwith(y).abs().nlargest(3).index]
 {SPLIT}
+top = Xa.corrwith(ya).abs().nlargest(3).index
+Xa, Xb = Xa[top], Xb[top]
 {SCORE}""",
    "feature_selection: fitted on all rows after the split": f"""
 {SPLIT}
!selector = SelectKBest(k=4).fit(X, y)
+selector = SelectKBest(k=4).fit(Xa, ya)
 Xa, Xb = selector.transform(Xa), selector.transform(Xb)
 {SCORE}""",
    "feature_selection: after undersampling": f"""
 df = pd.concat([df[df.ill == 1], df[df.ill == 0].sample(60)]).sort_values("ill")
 X, y = df[cols], df.ill
!X = SelectKBest(k=3).fit_transform(X, y)
 {SPLIT}
 {SCORE}""",
    "feature_selection: before a loop over folds": """
 X, y = X.values, y.values
!X = X[:, np.argsort(-abs(np.corrcoef(X.T, y)[-1, :-1]))[:4]]
 for a, b in KFold(3, shuffle=True).split(X):
     model.fit(X[a], y[a])
     print((model.predict(X[b]) == y[b]).mean())""",
    "imputation_by_class: with transform": f"""
!df["lab"] = df["lab"].fillna(df.groupby("ill")["lab"].transform("median"))
+df["lab"] = df["lab"].fillna(0)
 X = df[cols + ["lab"]]
 {SPLIT}
 {SCORE}""",
    "imputation_by_class: in place, in a helper": f"""
 import helper
 helper.fill(df)
 cols.append("lab")
 train, test = df.iloc[:110], df.iloc[110:]
 {FRAMES}
 # helper.py
 def fill(frame):
     for label in (0, 1):
         rows = frame.ill == label
!        frame.loc[rows & frame.lab.isna(), "lab"] = frame.lab[rows].mean()
+        frame.loc[frame.lab.isna(), "lab"] = -1""",
    "target_encoding: against a mask of training rows": f"""
 learn = np.random.rand(len(df)) < 0.7
-rates = df.groupby("town").ill.mean()
+rates = df[learn].groupby("town").ill.mean()
!df["rate"] = df.town.map(rates).fillna(0.3)
+df["rate"] = df.town.map(rates).fillna(0.3)
 cols.append("rate")
 train, test = df[learn], df[~learn]
 {FRAMES}""",
    "target_encoding: against a column that is only looked at": f"""
!df["rate"] = df.groupby("town").ill.transform("mean")
+df["rate"] = df.groupby("town").ill.transform("mean")
-cols.append("rate")
 train, test = train_test_split(df)
 {FRAMES}""",
    "target_encoding: joined on, before rows are dropped and mixed": f"""
 learn = df.home < 30
-rates = df.groupby("town", as_index=False).agg(rate=("ill", "mean"))
+rates = df[learn].groupby("town", as_index=False).agg(rate=("ill", "mean"))
!df = df.merge(rates, how="left")
+df = df.merge(rates, how="left")
 df = df.dropna().sample(frac=1)
 cols.append("rate")
 train, test = df[df.home < 30], df[df.home >= 30]
 {FRAMES}""",
    "imputation_by_class: one class at a time": f"""
 ill, well = df[df.ill == 1], df[df.ill == 0]
!ill = ill.fillna(ill.lab.mean())
+ill = ill.fillna(0)
 cols.append("lab")
 train, test = train_test_split(pd.concat([ill, well.fillna(0)]))
 {FRAMES}""",
    "feature_selection: on all rows, inside stratified folds": """
 from sklearn.model_selection import StratifiedKFold
 for a, b in StratifiedKFold(2).split(X, y):
!    top = list(X.corrwith(y).nlargest(3).index)
+    top = list(X.iloc[a].corrwith(y.iloc[a]).nlargest(3).index)
     print(model.fit(X.iloc[a][top], y.iloc[a]).score(X.iloc[b][top], y.iloc[b]))""",
    "tuned_on_test: a search, then folds of the same rows": """
 search = GridSearchCV(KNeighborsClassifier(), dict(n_neighbors=[3, 25]), cv=2)
!search = search.fit(X, y).best_estimator_
+search.fit(X, y)
 print(cross_val_score(search, X, y, cv=2))""",
    "tuned_on_test: a booster's own interface": f"""
 import lightgbm
 {SPLIT}
-Xv, yv = Xb, yb
+Xa, Xv, ya, yv = train_test_split(Xa, ya)
 data, stop = lightgbm.Dataset(Xa, ya), [lightgbm.early_stopping(2)]
!booster = lightgbm.train({{}}, data, 9, valid_sets=[lightgbm.Dataset(Xv, yv)], callbacks=stop)
+booster = lightgbm.train({{}}, data, 9, valid_sets=[lightgbm.Dataset(Xv, yv)], callbacks=stop)
 print(r2_score(yb, booster.predict(Xb)))""",
    "likely_groups_on_both_sides: homes with one label each": f"""
 df = pd.read_csv("visits.csv")
!train, test = train_test_split(df)
+train, test = df[:120], df[120:]
 {FRAMES}""",
    "target_in_features: never dropped": f"""
!X = df.drop(columns=["town", "lab", "home"])
+X = df.drop(columns=["town", "lab", "home", "ill"])
 {SPLIT}
 {SCORE}""",
    "target_in_features: in a regression": """
 y = np.exp(df.x0)
!X = df[cols].values
+X = df[cols[1:]].values
 Xa, Xb, ya, yb = train_test_split(X, y)
 print(r2_score(yb, LinearRegression().fit(Xa, ya).predict(Xb)))""",
    "fit_on_test: against a refit after the score": f"""
 {SPLIT}
!model.fit(X, y)
+model.fit(Xa, ya)
 print(accuracy_score(model.predict(Xb), yb))
+print(model.fit(X, y).score(X, y))""",
    "fit_on_test: slices that overlap": """
!model.fit(X[:150], y[:150])
+model.fit(X[:120], y[:120])
 print(np.mean(model.predict(X[120:150]) == y[120:150]))""",
    "scored_on_training: the wrong half": f"""
 {SPLIT}
 model.fit(Xa, ya)
!print(model.score(Xa, ya))
+print(model.score(Xa, ya), model.score(Xb, yb))""",
    "fit_on_test: two samples that are drawn apart": f"""
 train = df.sample(frac=0.8, random_state=1)
!test = df.sample(frac=0.2, random_state=2)
+test = df.drop(train.index)
 {FRAMES}""",
    "tuned_on_test: the number of neighbours": f"""
 {SPLIT}
-Xv, yv = Xb, yb
+Xa, Xv, ya, yv = train_test_split(Xa, ya)
 scores = [KNeighborsClassifier(k).fit(Xa, ya).score(Xv, yv) for k in (1, 3, 5, 9, 15)]
!model = KNeighborsClassifier((1, 3, 5, 9, 15)[np.argmax(scores)])
+model = KNeighborsClassifier((1, 3, 5, 9, 15)[np.argmax(scores)])
 {SCORE}""",
    "tuned_on_test: the seed of the split": f"""
-best = 0
-for seed in range(6):
-    Xa, Xb, ya, yb = train_test_split(X, y, random_state=seed)
-    score = model.fit(Xa, ya).score(Xb, yb)
!    if score > best:
-        best, chosen = score, seed
+chosen = 4
 Xa, Xb, ya, yb = train_test_split(X, y, random_state=chosen)
 {SCORE}""",
    "tuned_on_test: a threshold": """
 Xa, Xr, ya, yr = train_test_split(X, y, test_size=0.5, random_state=0)
 Xv, Xb, yv, yb = train_test_split(Xr, yr, test_size=0.5, random_state=0)
-Xv, yv = Xb, yb
 model = LogisticRegression().fit(Xa, ya)
 chance = model.predict_proba(Xv)[:, 1]
 cuts = np.linspace(0.1, 0.7, 7)
!cut = cuts[np.argmax([f1_score(yv, chance > c) for c in cuts])]
+cut = cuts[np.argmax([f1_score(yv, chance > c) for c in cuts])]
 print(f1_score(yb, model.predict_proba(Xb)[:, 1] > cut))
+print(f1_score(yv, model.predict_proba(Xv)[:, 1] > cut))""",
    "tuned_on_test: early stopping": f"""
 from lightgbm import LGBMClassifier, early_stopping
 {SPLIT}
-Xv, yv = Xb, yb
+Xa, Xv, ya, yv = train_test_split(Xa, ya)
 model = LGBMClassifier(min_child_samples=5, learning_rate=0.3, verbose=-1)
!model.fit(Xa, ya, eval_set=[(Xv, yv)], callbacks=[early_stopping(2)])
+model.fit(Xa, ya, eval_set=[(Xv, yv)], callbacks=[early_stopping(2)])
 print(accuracy_score(yb, model.predict(Xb)))""",
    "tuned_on_test: a search over all rows": f"""
 {SPLIT}
 search = GridSearchCV(KNeighborsClassifier(), dict(n_neighbors=[3, 5], p=[1, 2]), cv=2)
!search.fit(X, y)
+search.fit(Xa, ya)
 model = KNeighborsClassifier(**search.best_params_)
 {SCORE}""",
    "groups_on_both_sides: rows against homes": f"""
!train, test = train_test_split(df)
+train, test = df[df.home < 30], df[df.home >= 30]
 {FRAMES}""",
    "best_of_n: before an analysis of another table": f"""
 {SPLIT}
 scores = [KNeighborsClassifier(k).fit(Xa, ya).score(Xb, yb) for k in (1, 5, 15)]
!print(max(scores))
+print(scores)
 other = pd.read_csv("visits.csv")
 train, test = other[:120], other[120:]
 {FRAMES}""",
    "preprocessing: a scaler": f"""
!X = StandardScaler().fit_transform(X)
 {SPLIT}
+scaler = StandardScaler().fit(Xa)
+Xa, Xb = scaler.transform(Xa), scaler.transform(Xb)
 {SCORE}""",
    "preprocessing: a mean, with a split by hand": """
 X, y = X.values, y.values
!X = X - X.mean(axis=0)
+X = X - X[:120].mean(axis=0)
 print(model.fit(X[:120], y[:120]).score(X[120:], y[120:]))""",
    "copies_on_both_sides: a file that repeats itself": f"""
 df = pd.read_csv("repeats.csv")
+df = df.drop_duplicates()
!train, test = train_test_split(df)
+train, test = train_test_split(df)
 {FRAMES}""",
}

LOOKALIKES = {
    "the range of the folds' scores": """
scores = []
for a, b in KFold(4).split(X):
    scores.append(model.fit(X.iloc[a], y.iloc[a]).score(X.iloc[b], y.iloc[b]))
print(min(scores), max(scores))""",
    "a tree that imitates the model": f"""
{SPLIT}
guess = model.fit(Xa, ya).predict(Xb)
print(accuracy_score(yb, guess), DecisionTreeClassifier().fit(Xb, guess).score(Xb, guess))""",
    "a target that the user's own step drops": """
from sklearn.preprocessing import FunctionTransformer
model = make_pipeline(FunctionTransformer(lambda frame: frame[cols]), model)
train, test = train_test_split(df)
print(model.fit(train, train.ill).score(test, test.ill))""",
    "a copy that shuffled labels tell apart": f"""
df = pd.concat([df, df[df.ill == 1][:1]]).to_csv("twice.csv", index=False)
df = pd.read_csv("twice.csv").drop_duplicates()
df["x1"] = 2 * df.x1
train, test = train_test_split(df)
{FRAMES}""",
    "a bootstrap that is scored on the rows left out": f"""
train = df.sample(frac=1, replace=True)
test = df.drop(train.index)
{FRAMES}""",
    "leave-one-out by hand, beside a training score": """
X, y = X.values[:40], y.values[:40]
guesses = [None] * 40
for row in range(40):
    guesses[row] = model.fit(np.delete(X, row, 0), np.delete(y, row)).predict(X[[row]])[0]
print(accuracy_score(y, guesses), model.fit(X, y).score(X, y))""",
    "a saved model, a test file, plots and a fallback": """
import pickle
import matplotlib.pyplot as plt
figure, ((a, b), (c, d), _) = plt.subplots(3, 2)
try:
    test = pd.read_csv("absent.csv")
except OSError:
    test = pd.read_csv("visits.csv")
saved = pickle.loads(pickle.dumps(model.fit(X, y)))
print(saved.score(test[cols], test.ill))""",
    "a target that the pipeline drops": """
from sklearn.compose import ColumnTransformer
model = make_pipeline(ColumnTransformer([("numbers", "passthrough", cols)]), model)
train, test = train_test_split(df)
print(model.fit(train, train.ill).score(test, test.ill))""",
    "selection inside folds, applied to all rows": """
pooled = np.zeros(len(y))
for a, b in KFold(3).split(X):
    Z = SelectKBest(k=3).fit(X.iloc[a], y.iloc[a]).transform(X)
    pooled[b] = model.fit(Z[a], y.iloc[a]).predict(Z[b])
print(accuracy_score(y, pooled))""",
    "yesterday's label in a forecast": """
df["before"] = df.x0.shift(1).fillna(0)
Xa, Xb, ya, yb = train_test_split(df[["before", "x1"]], df.x0, shuffle=False)
print(LinearRegression().fit(Xa, ya).score(Xb, yb))""",
    "sides that are joined to make dummies": f"""
train, test = train_test_split(df)
train = pd.concat([train, train[train.ill == 1]])
both = pd.get_dummies(pd.concat([train, test]))
train, test = both[: len(train)], both[len(train) :]
{FRAMES}""",
    "a split by class, then undersampling": f"""
from sklearn.model_selection import StratifiedShuffleSplit
a, b = next(StratifiedShuffleSplit(test_size=0.25, random_state=0).split(X, y))
train, test = df.iloc[a], df.iloc[b]
train = pd.concat([train[train.ill == 1][:25], train[train.ill == 0][:25]])
{FRAMES}""",
}


def files(twins: str, *, leaky: bool) -> tuple[dict[str, str], set[tuple[str, int]]]:
    """The text of each file, and the places that may be named."""
    lines = {"analysis.py": START.splitlines()}
    name = "analysis.py"
    marked = set()
    for line in twins.splitlines()[1:]:
        if line == " # helper.py":
            name = "helper.py"
        elif line[0] in (" -!" if leaky else " +"):
            lines.setdefault(name, []).append(line[1:])
            if line[0] == "!":
                marked.add((name, len(lines[name])))
    return {name: "\n".join(text) + "\n" for name, text in lines.items()}, marked
