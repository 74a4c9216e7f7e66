# Fails when the verdict is `blocked` or `fail`, or is not in `decision.require`. It never opens the holdout.
name: gate
on: [push, pull_request]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install -r requirements.txt
      # Git ignores resources/. Unless you have added the table to git, fetch it in a step here.
      - run: snakemake -c all gate
