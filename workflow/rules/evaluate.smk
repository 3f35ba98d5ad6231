rule edit_training_sets:
    """Edit the training sets of some runs, and select prototypes from them."""
    input:
        cast=input_named("cast"),
        shards=input_named("shards"),
    output:
        output_of("edit_training_sets"),
    log:
        log_of("edit_training_sets"),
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
        "../scripts/edit_training_sets.py"


rule evaluate_runs:
    """Train and test every method in some runs."""
    input:
        cast=input_named("cast"),
        shards=input_named("shards"),
        edits=input_named("edits"),
    output:
        output_of("evaluate_runs"),
    log:
        log_of("evaluate_runs"),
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
        "../scripts/evaluate_runs.py"


rule aggregate_results:
    """Gather the runs into tables, and judge the claims."""
    input:
        measurements=input_named("measurements"),
        described=input_named("described"),
        edits=input_named("edits"),
        edited=input_named("edited"),
        variant_measurements=input_named("variant_measurements"),
        variants_described=input_named("variants_described"),
    output:
        directory(output_of("aggregate_results")),
    log:
        log_of("aggregate_results"),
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
        "../scripts/aggregate_results.py"


rule count_searches:
    """Count the distances that each Multiedit algorithm computes."""
    input:
        data=input_named("data"),
    output:
        directory(output_of("count_searches")),
    log:
        log_of("count_searches"),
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
        "../scripts/count_searches.py"
