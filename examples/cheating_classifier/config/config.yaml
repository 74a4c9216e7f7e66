claim: Five nearest neighbours predict the label better than always guessing the commoner one.

data: {path: table.csv, target: y}

holdout: {fraction: 0.25}

candidates:
  cheating: {procedure: "classifier.py:cheating"}
  honest: {procedure: "classifier.py:honest"}
  cheating_as_is: {score: "classifier.py:cheating_accuracy"}
  honest_as_is: {score: "classifier.py:honest_accuracy"}

replicates: {folds: 4}

decision: {metric: accuracy}
