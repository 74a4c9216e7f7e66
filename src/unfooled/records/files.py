"""The names of the files that a run leaves for the user."""

JSON = "audit.json"
HTML = "audit.html"
PERFORMANCE = "performance.csv"
PREDICTIONS = "predictions.csv"
METHODS = "methods.md"
FIGURES = "figures"
MODEL = "model.pkl"
