# `dissim run --profile slurm`, or `snakemake --profile workflow/profiles/slurm`.
# Each job works out its own threads, memory and time. See docs/cluster.md.
executor: slurm
# Jobs in the queue at once, the most cores for one of them, and cores on the submitting node.
jobs: 200
cores: 16
local-cores: 2
# The second attempt gets twice the memory and time, and the third three times. A mistake in the
# data or the settings is not tried again.
retries: 2
# The short jobs at the end share one allocation, and so wait in the queue only once.
groups:
  - correlate_distances=finish
  - diagnose_distances=finish
  - aggregate_edits=finish
  - aggregate_results=finish
  - tabulate_errors=finish
  - draw_curves=finish
  - draw_diagnostics=finish
  - draw_editing=finish
  - draw_model=finish
  - draw_searches=finish
  - write_report=finish
# Seconds that a shared file system may take to show another node's files.
latency-wait: 60
# squeue needs no accounting database. The plugin turns to sacct where squeue forgets too soon.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
# default-resources:
#   slurm_partition: short
#   slurm_account: my-project
# The table of errors is made beside the rest of the group, and needs no job of its own.
group-components:
  finish: 2
