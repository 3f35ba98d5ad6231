from snakemake.utils import min_version

min_version("9.20")


# Reads config.yaml, puts the user's settings on top, validates them and plans the jobs.
include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/distances.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/model.smk"
include: "workflow/rules/report.smk"


report: "workflow/captions/workflow.rst"


rule all:
    default_target: True
    input:
        rules.publish_results.output,
