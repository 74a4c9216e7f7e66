# Every job's environment under `--sdm conda`. For a candidate that needs more, copy this file and add to it.
channels:
  - conda-forge
dependencies:
  - python=3.13
  - charset-normalizer=3.5.2
  - cloudpickle=3.1.2
  - jinja2=3.1.6
  - joblib=1.6.0
  - matplotlib-base=3.11.2
  - numba=0.68.0
  - numpy=2.4.6
  - pandas=3.0.6
  - pyarrow=25.0.0
  - pydantic=2.13.4
  - python-calamine=0.6.1
  - pyyaml=6.0.3
  - scikit-learn=1.9.1
  - scipy=1.17.1
  - threadpoolctl=3.7.0
