# The libraries for `snakemake --sdm conda`. The package itself is taken from src/.
channels:
  - conda-forge
dependencies:
  - python=3.11.17
  - dask-core=2026.8.0
  - distributed=2026.8.0
  - highspy=1.15.1
  - lazy-loader=0.6
  - matplotlib-base=3.11.2
  - numba=0.68.0
  - numpy=2.4.6
  - pandas=3.0.6
  - pip=26.2.1
  - pyarrow=25.0.0
  - scikit-learn=1.9.1
  - scipy=1.17.1
  - threadpoolctl=3.7.0
