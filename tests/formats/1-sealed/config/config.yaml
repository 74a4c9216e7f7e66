# The plan. It runs as it is, and `unfooled check` previews it. README.md, in this folder, has every key.
# Lines that start with # are examples: remove the # from those that you need.

# claim: What you expect to be true, in one sentence.

data:
  path: resources/table.csv
  target: outcome

  # Recall, precision and their kin need to know which class is the positive one.
  # positive: ill
  # positive: well

  # Declare whatever makes rows depend on each other, so that the split can honour it.
  # group: COLUMN         # several rows from one subject, family or batch
  # site: COLUMN          # clinics, scanners, laboratories
  # time: COLUMN          # the claim is about later rows
  # id: COLUMN            # names each row once
  # confounds: [COLUMN]   # known already: the baseline gets these alone
  # exclude: [COLUMN]     # not known at the moment of prediction

# What the candidates must beat. The default is the confounds alone, or else a constant.
# baseline: {model: linear, features: [COLUMN]}

# The defaults are `linear` and `knn`. The ledger counts every candidate that you try.
# candidates:
#   linear: {model: linear}
#   forest: {model: forest}
#   mine: {model: "scripts/models.py:build"}

# Settle these before you look at a result.
# decision:
#   minimum_gain: 0.02    # the least gain over the baseline that would matter
#   prior_odds: 0.25      # how plausible the claim was before these data
