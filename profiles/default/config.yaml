# Snakemake loads this by itself, on top of any other profile.

# A killed run is taken up where it stopped.
rerun-incomplete: true
# A file's name holds a digest of its settings, inputs and code, so Snakemake need not track them.
rerun-triggers: [mtime]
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
