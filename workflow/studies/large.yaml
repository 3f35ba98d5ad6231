# A test of scale: 400,000 images of 128×128, which are 40 perturbed copies of each shipped digit,
# against 1,000 prototypes. The copies of a digit stay on one side of the split.
study: large
parts: [curves]
data:
  classes: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
  options:
    copies: 40
representations: [blurred, modified_hausdorff, hamming]
experiment:
  runs: 1
  train_sizes: [all]
  prototype_fractions: []
  prototype_counts: [10, 20, 50, 100]
combining:
  rules: [mean, product]
  fusions: [sum]
  more_fusions: []
