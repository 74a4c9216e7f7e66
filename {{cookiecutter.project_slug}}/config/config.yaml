{% if cookiecutter._plan -%}
{{ cookiecutter._plan }}
{% else -%}
# The plan. It runs as it is, and `unfooled check` previews it. README.md, in this folder, has every key.
# Lines that start with # are examples: remove the # from those that you need.

# claim: What you expect to be true, in one sentence.

data:
  path: {{ cookiecutter.__table | in_study | yaml_text }}
  target: {{ cookiecutter.target | yaml_text }}
{%- if cookiecutter._data_lines %}
{{ cookiecutter._data_lines }}
{%- endif %}
{% if not cookiecutter._claim_lines %}
  # event: COLUMN         # the target is a length of follow-up, and this says whether it ended in the event
  {%- endif %}
  # Declare whatever makes rows depend on each other, so that the split can honour it.
  # group: COLUMN         # several rows from one subject, family or batch
  # site: COLUMN          # clinics, scanners, laboratories
  {%- if not cookiecutter._claim_lines %}
  # time: COLUMN          # the claim is about later rows
  # horizon: 1            # with time: the steps until a row's label is known
  {%- endif %}
  # id: COLUMN            # names each row once
  # confounds: [COLUMN]   # known already: a gain, or an effect, must go beyond these
  # exclude: [COLUMN]     # not known at the moment of prediction

# A small study can test for signal on all its rows, blind, instead of sealing half. Decide before the first run.
{{ '' if cookiecutter._holdout else '# ' }}holdout: none

{% if cookiecutter._claim_lines -%}
{{ cookiecutter._claim_lines }}
{%- else -%}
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
{%- endif %}
{% endif -%}
