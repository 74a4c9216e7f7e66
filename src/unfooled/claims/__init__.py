"""The kinds of claim that a plan can make. Each folder has a `CLAIM`, which is found by listing.

A claim's `__init__` names its jobs, and imports the rest only to run one, so that Snakemake starts quickly.
"""
