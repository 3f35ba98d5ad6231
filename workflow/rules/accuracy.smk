TASKS, LETTERS = config["accuracy"]["tasks"], config["accuracy"]["letters"]
TASK_DATA = sorted({task.partition("_")[0] for task in TASKS})
SCORING = Cost(megabytes=4000, seconds=1800)
with exiting():
    LETTERS_CONTENT = fingerprint(LETTERS) if LETTERS else None


rule score_accuracy:
    """Score the default model on the standard test sets."""
    input:
        downloads=expand(rules.download_data.output, dataset=TASK_DATA),
        settings=settings_of("score_accuracy"),
    output:
        rows=f"{WORK}/accuracy.json",
        checksums=f"{WORK}/accuracy_checksums.json",
        table=f"{WORK}/tables/accuracy.csv",
    log:
        f"{LOGS}/score_accuracy.log",
    conda:
        ENVIRONMENT
    threads: threads_for(SCORING)
    resources:
        **resources_for(SCORING),
    params:
        tasks=TASKS,
        datasets=TASK_DATA,
        letters=lambda wildcards: LETTERS,
        content=LETTERS_CONTENT,
    script:
        "../scripts/score_accuracy.py"
