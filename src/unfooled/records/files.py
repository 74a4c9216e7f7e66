"""The names of the files that a run leaves for the user."""

JSON = "audit.json"
HTML = "audit.html"
PERFORMANCE = "performance.csv"
PREDICTIONS = "predictions.csv"
METHODS = "methods.md"
CHECKLISTS = "checklists.md"
METRICS = "metrics.csv"
SUBGROUPS = "subgroups.csv"
COHORTS = "cohorts.csv"
CURVES = "curves.csv"
LEARNING_CURVE = "learning_curve.csv"
FEATURES = "features.csv"
EFFECTS = "effects.csv"
FIGURES = "figures"
MODEL = "model.pkl"
EXPLANATION = "explanation.json"
"""Kept with a registered test's look, before which no model may see a real label."""
REPORTS = (
    *(JSON, HTML, PERFORMANCE, PREDICTIONS, METHODS, CHECKLISTS),
    *(METRICS, SUBGROUPS, COHORTS, CURVES, LEARNING_CURVE, FEATURES, EFFECTS, MODEL),
)
"""All but the folder of figures."""
PREDICTION_COLUMNS = (
    "stage",
    "candidate",
    "line",
    "id",
    "unit",
    "seed",
    "fold",
    "truth",
    "prediction",
    "score",
)
