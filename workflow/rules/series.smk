with exiting():
    SETS = {
        folder_name(name): (name, files)
        for name, files in find_sets(config["series"]["folder"]).items()
    }
    PUBLISHED = config["series"]["published"]
    PUBLISHED_CONTENT = fingerprint(PUBLISHED) if PUBLISHED else None


@cache
def content_of(train, test):
    return fingerprint(train, test=test)


def set_cost(wildcards):
    return costs.archive_set(data_megabytes(SETS[wildcards["set"]][1]), len(SETS))


rule score_series:
    """Train the default model on one set of the archive, and test it on that set's test file."""
    input:
        settings=settings_of("score_series", each=("set", lambda: SETS)),
    output:
        f"{WORK}/series/{{set}}.json",
    log:
        f"{LOGS}/score_series/{{set}}.log",
    conda:
        ENVIRONMENT
    threads: lambda wildcards: set_cost(wildcards).threads(config["jobs"]["threads"], workflow.cores)
    resources:
        mem_mb=lambda wildcards, attempt: attempt * set_cost(wildcards).memory,
        runtime=lambda wildcards, attempt: attempt * set_cost(wildcards).minutes,
    params:
        name=lambda wildcards: SETS[wildcards["set"]][0],
        files=lambda wildcards: SETS[wildcards["set"]][1],
        content=lambda wildcards: content_of(*SETS[wildcards["set"]][1]),
        seed=config["seed"],
    script:
        "../scripts/score_series.py"


rule tabulate_series:
    """Put the sets' errors in a table and a figure, beside any published ones."""
    input:
        sets=expand(rules.score_series.output, set=list(SETS)),
        settings=settings_of("tabulate_series"),
    output:
        table=f"{WORK}/tables/series.csv",
        means=f"{WORK}/series.json",
        figures=directory(f"{WORK}/figures/series"),
    log:
        f"{LOGS}/tabulate_series.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(DRAWING),
    params:
        sets=list(SETS),
        published=lambda wildcards: PUBLISHED,
        content=PUBLISHED_CONTENT,
    script:
        "../scripts/tabulate_series.py"
