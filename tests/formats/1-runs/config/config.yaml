runs:
  path: table.csv
  candidate: model
  baseline: prod
  replicate: seed
  confirmation: {column: phase, values: [confirm]}
decision:
  metric: f1
