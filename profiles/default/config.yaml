# Snakemake loads this by itself, on top of any other profile.

# A killed run is taken up where it stopped. Snakemake's lock would outlive it, so the Snakefile
# takes one that ends with the process.
rerun-incomplete: true
nolock: true
# The default scheduler starts a solver for each choice, which takes longer than many a job.
scheduler: greedy
# The only way for a job's error to get from a cluster node to the terminal.
show-failed-logs: true
# All but source-cache, which would need a home folder on every node.
shared-fs-usage:
  - input-output
  - persistence
  - software-deployment
  - software-deployment-cache
  - sources
  - storage-local-copies
