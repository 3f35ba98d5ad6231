from snakemake.utils import min_version

min_version("9.20")


include: "workflow/rules/common.smk"
include: "workflow/rules/settings.smk"
include: "workflow/rules/data.smk"


if "curves" in PARTS:

    include: "workflow/rules/distances.smk"


if "diagnostics" in PARTS:

    include: "workflow/rules/diagnostics.smk"


if "editing" in PARTS:

    include: "workflow/rules/editing.smk"


if "curves" in PARTS:

    include: "workflow/rules/curves.smk"


if "sensitivity" in PARTS:

    include: "workflow/rules/sensitivity.smk"


if "search_costs" in PARTS:

    include: "workflow/rules/multiedit.smk"


if "model" in PARTS:

    include: "workflow/rules/model.smk"


if "accuracy" in PARTS:

    include: "workflow/rules/accuracy.smk"


if "series" in PARTS:

    include: "workflow/rules/series.smk"


include: "workflow/rules/report.smk"


report: "workflow/captions/workflow.rst"


rule all:
    default_target: True
    input:
        rules.publish_results.output,
        ALL_SETTINGS,
