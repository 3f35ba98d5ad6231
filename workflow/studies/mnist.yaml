# All 70,000 MNIST digits, ten classes, three measures and 2,000 prototypes (an 11 MB download).
study: mnist
parts: [curves]
data:
  builtin: mnist
  classes: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
  per_class: null
representations: [blurred, modified_hausdorff, hamming]
experiment:
  runs: 1
  train_sizes: [all]
  prototype_fractions: []
  prototype_counts: [10, 20, 50, 100, 200]
combining:
  rules: [mean, product]
  more_fusions: []
