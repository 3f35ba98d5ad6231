rule compute_distances:
    """Preprocess and measure one shard of one representation."""
    input:
        data=input_named("data"),
        cast=input_named("cast"),
    output:
        output_of("compute_distances"),
    log:
        log_of("compute_distances"),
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
        "../scripts/compute_distances.py"


rule describe_distances:
    """Correlate the representations, and diagnose each."""
    input:
        cast=input_named("cast"),
        shards=input_named("shards"),
    output:
        directory(output_of("describe_distances")),
    log:
        log_of("describe_distances"),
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
        "../scripts/describe_distances.py"
