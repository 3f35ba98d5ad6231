# The paper on the raw frames of NIST Special Database 3, which are partitions 0 to 3 of Special
# Database 19 (a 1 GB download). No writer is on both sides of a split, so the halves are not
# exactly equal: 1,100 digits a class leave room for 500 in training.
study: sd19
parts: [curves, diagnostics]
data:
  builtin: sd19
  per_class: 1100
  options:
    partitions: [0, 1, 2, 3]
