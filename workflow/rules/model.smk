rule assess_model:
    """Test the default model on objects that it was neither chosen nor trained on."""
    input:
        data=input_named("data"),
        cast=input_named("cast"),
    output:
        directory(output_of("assess_model")),
    log:
        log_of("assess_model"),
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
        "../scripts/assess_model.py"


rule train_model:
    """Choose and train the default model on all the data."""
    input:
        data=input_named("data"),
        cast=input_named("cast"),
    output:
        directory(output_of("train_model")),
    log:
        log_of("train_model"),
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
        "../scripts/train_model.py"


rule score_accuracy:
    """Score the default model on the standard test sets."""
    input:
        downloads=input_named("downloads"),
    output:
        directory(output_of("score_accuracy")),
    log:
        log_of("score_accuracy"),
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
        "../scripts/score_accuracy.py"
