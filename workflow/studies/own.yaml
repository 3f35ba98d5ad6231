# What changes when data.path names your own data. Your config file comes on top of this.
parts: [curves, diagnostics, model]
representations: auto
experiment:
  runs: 10
  objects: 3000
  train_sizes: [all]
  prototype_fractions: [0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5]
lnc:
  always_regularise: true
combining:
  rules: [mean, product]
  more_fusions: []
jobs:
  runs_per_job: 5
model:
  assess_on: folds
  save: true
