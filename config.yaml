# Every setting, with its default: the study `digits`.
# A file given with --configfile holds only what it changes. Mappings merge and lists are replaced.

# The folder under results/. `auto` names it after the data.
study: auto
# Decides every random draw.
seed: 0

# What to do. `sensitivity`, `accuracy` and `series` are the other parts; see the studies of those names.
parts: [curves, diagnostics, editing, search_costs, model]

data:
  # digits (shipped), or nist, mnist or sd19 (downloaded).
  builtin: digits
  # The classes of a built-in data set: any two or more digits.
  classes: [3, 8]
  # How many objects of each of those classes to take; null for all.
  per_class: 1000
  # Your own data instead: a file or folder, or a list of them.
  # Setting it also brings in workflow/studies/own.yaml, on top of this file.
  path: null
  # Options of the reader, such as `ink: dark`. See docs/formats.md and docs/builtin-data.md.
  options: {}

# Presets (docs/measures.md), names from `definitions`, a measure of your own as module:function,
# or the names of given matrices. `auto` takes the defaults of the kind of data.
representations: [blurred, modified_hausdorff, hamming, hausdorff]
# Representations of your own: `name: {measure: ..., preprocess: [...]}`. See docs/measures.md.
definitions: {}

# The learning curves. Sizes are per class.
experiment:
  runs: 25
  # The curves use a random sample of about this many objects; null for all.
  objects: null
  # Each run tests on this share of the objects, and draws its training sets from the rest.
  test_fraction: 0.5
  # `all` is everything that is not tested on.
  train_sizes: [50, 100, 300, 500]
  # Numbers of prototypes, as shares of each training size and as plain counts.
  prototype_fractions: [0.02, 0.04, 0.07, 0.1, 0.15, 0.2, 0.25, 0.3, 0.33, 0.36, 0.4, 0.45, 0.5]
  prototype_counts: []

# The LNC of the learning curves. The default model chooses its own regularisation.
lnc:
  # The covariance G becomes (1 - r) G + r diag(G) ...
  regularisation: 0.01
  # ... only where it is singular, as in the paper, or always, which removes the peak of the error.
  # With a regularisation of 0, a singular G gets its pseudo-inverse.
  always_regularise: false

combining:
  # Lists of representations to combine. `auto` is the paper's sets, then all together.
  combinations: auto
  # Fixed rules, each applied to the LNCs, to the NN rules, and to both.
  rules: [mean, product, max, min, median, vote]
  # Ways of making one representation for a single LNC ...
  fusions: [sum, extended]
  # ... and more of them, tried on the first combination only. One more is weighted_sum.
  more_fusions: [sum_equal_means, sum_per_prototype, max_distance, median_distance]
  # For weighted_sum, by representation; 1 where none is given.
  weights: {}

# Editing and prototype selection, on the largest training set of the first runs.
editing:
  runs: 10
  # `auto` is the first representation.
  representations: auto
  # Also: repeated_wilson, all_knn, tomek.
  editors: [multiedit, wilson, condense, multiedit_condense]
  selectors: [farthest_first, k_centres, k_medoids, mode_seeking, forward]
  prototype_fractions: [0.01, 0.02, 0.04, 0.1, 0.2, 1]
  # Everything is repeated with this share of the training labels made wrong; 0 for not.
  flipped_fraction: 0.1

# The Multiedit paper's comparison of distances computed, on the data and on Gaussians. The first
# value of each list makes the base setting, from which one list at a time is varied.
search_costs:
  # `auto` is the first representation.
  representations: auto
  # One list varies at a time; the others stay at their first value.
  objects: [400, 200, 800]
  # Of the Gaussians.
  dimensions: [4, 2, 8, 16]
  base_prototypes: [30, 5, 12, 60]
  estimators: [g1, g2, g3]
  base_methods: [BP-1, BP, BP-n]
  # Base prototypes are far apart by their smallest distance or by the sum; `sum` is the other.
  spreads: [minimum]
  # A bound rule to switch off: none, prototype, class or definitive.
  rules_off: [none]
  # On these, M, M1 and M2 would take many minutes, so they read a matrix and their time is estimated.
  replayed: [hausdorff, modified_hausdorff]

# The default model, which chooses its representations, combiner and regularisation itself.
model:
  # Its error is measured on the first `count` runs of the curves, or on `count` folds of all data.
  # With `folds` the report opens with the model. A given test set takes the place of the folds.
  assess_on: runs
  count: 5
  # Whether to train it on all the data and leave it as model.dissim.
  save: false
  # Select at most this many prototypes, for a small model that predicts fast; null for all.
  max_prototypes: null
  # What it may choose from, named as in `representations`. `auto` is the kind's defaults.
  representations: auto

# For the part `sensitivity`: `variant: {representation: definition, ...}`.
variants: {}

# For the part `accuracy`.
accuracy:
  tasks: [nist_3_8, nist_all, mnist]
  # A folder or zip of labelled images, for one more task: the model against an SVC on HOG features.
  letters: null

# For the part `series`.
series:
  # A folder with files such as Beef_TRAIN.tsv and Beef_TEST.tsv, at any depth.
  folder: null
  # A table of others' errors, with a row a set and a column a method.
  published: null

# How work is cut into jobs. No result depends on these.
jobs:
  # The most threads that one job asks for.
  threads: 8
  runs_per_job: 7
  # Rows of a distance matrix in one job; a multiple of 1024.
  shard_rows: 32768
  # A study with a job that is expected to need more memory is refused before it starts.
  max_memory_gb: 16
