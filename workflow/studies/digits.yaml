# The default study: both papers on MNIST digits that stand in for NIST's. See config.yaml.
study: digits
