rule draw_figures:
    """Draw the figures on one subject."""
    input:
        cast=input_named("cast"),
        tables=input_named("tables"),
        described=input_named("described"),
        assessed=input_named("assessed"),
        searches=input_named("searches"),
    output:
        directory(output_of("draw_figures")),
    log:
        log_of("draw_figures"),
    group:
        job_group
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=job_megabytes,
        runtime=job_minutes,
    params:
        settings=job_settings,
    script:
        "../scripts/draw_figures.py"


rule write_report:
    """Write the report and the record of provenance."""
    input:
        data=input_named("data"),
        cast=input_named("cast"),
        figures=input_named("figures"),
        tables=input_named("tables"),
        described=input_named("described"),
        edits=input_named("edits"),
        assessed=input_named("assessed"),
        model=input_named("model"),
        searches=input_named("searches"),
        accuracy=input_named("accuracy"),
    output:
        directory(output_of("write_report")),
    log:
        log_of("write_report"),
    group:
        job_group
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=job_megabytes,
        runtime=job_minutes,
    params:
        settings=job_settings,
    script:
        "../scripts/write_report.py"


rule publish_results:
    """Copy the results of the present settings to where users look for them."""
    input:
        folders=results_to_publish,
    output:
        **{
            key: report(path, caption=f"../captions/{key}.rst", category="Results")
            for key, path in STUDY.files.items()
        },
        # Not figures/ itself: Snakemake empties an output folder, and users keep files there.
        figures=report(
            directory(f"{STUDY.folder}/.figures"),
            patterns=["{name}.png"],
            caption="../captions/figure.rst",
            category="Figures",
        ),
        # Only one such file ever exists, so other settings always find theirs missing.
        stamp=STAMP,
    log:
        f"{STUDY.folder}/logs/publish_results.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=200,
        runtime=5,
    params:
        settings={},
        captions=lambda wildcards, input: figure_captions(input.folders),
    script:
        "../scripts/publish_results.py"


rule require_current:
    """Stand in for the study's other files, which Snakemake would take as current if they exist."""
    input:
        current_only,
    output:
        f"{STUDY.folder}/{{file}}",
    wildcard_constraints:
        file=OTHER_FILES,
