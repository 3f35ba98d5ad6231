# For `--sdm conda`. The libraries that results depend on are pinned, since this file names the
# results. dissim and Snakemake themselves come from the installation that starts the workflow.
name: dissim
channels:
  - conda-forge
dependencies:
  - python=3.13
  - click>=8.1
  - contourpy=1.4.0
  - h5py>=3.11
  - jinja2>=3.1
  - joblib>=1.4
  - jsonschema>=4.20
  - kmedoids=0.5.4
  - lazy-loader>=0.4
  - matplotlib-base=3.11.2
  - numba=0.68.0
  - numpy=2.5.4
  - pandas=3.0.6
  - pillow=12.3.0
  - platformdirs>=4.0
  - pooch>=1.8
  - pyyaml>=6.0
  - rapidfuzz>=3.9
  - requests>=2.31
  - scikit-image=0.26.0
  - scikit-learn=1.9.1
  - scipy=1.18.1
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - pip
  - pip:
      - python-calamine>=0.12
variables:
  # Packages under ~/.local would otherwise come before the environment's.
  PYTHONNOUSERSITE: "1"
