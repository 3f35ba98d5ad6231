rule download_data:
    """Fetch or verify a built-in data set, on the machine that submits the jobs."""
    output:
        output_of("download_data"),
    log:
        log_of("download_data"),
    localrule: True
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=job_megabytes,
        runtime=job_minutes,
    params:
        settings=job_settings,
    script:
        "../scripts/download_data.py"


checkpoint load_data:
    """Read the data into a store that later jobs map into memory."""
    input:
        downloads=input_named("downloads"),
    output:
        directory(output_of("load_data")),
    log:
        log_of("load_data"),
    conda:
        ENVIRONMENT
    threads: job_threads
    resources:
        mem_mb=job_megabytes,
        runtime=job_minutes,
    params:
        settings=job_settings,
    script:
        "../scripts/load_data.py"


# A study that is already planned needs no checkpoint. Snakemake would replace the jobs that follow
# it, and on a cluster their groups would keep the old ones.
rules.load_data.rule.is_checkpoint = STUDY.results is None


rule cast_objects:
    """Number classes and groups, find duplicates, and sample the objects for the curves."""
    input:
        data=input_named("data"),
    output:
        output_of("cast_objects"),
    log:
        log_of("cast_objects"),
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
        "../scripts/cast_objects.py"
