# A variant repeats the curves with some representations defined otherwise, and shares the rest.
VARIANT = f"{WORK}/variants/{{variant}}"


use rule correlate_distances as correlate_variant with:
    input:
        data=rules.load_data.output,
        features=features,
        index=rules.index_objects.output,
        shards=shards,
        settings=settings_of("correlate_variant"),
    output:
        f"{VARIANT}/correlations.json",
    log:
        f"{LOGS}/correlate_variant/{{variant}}.log",
    params:
        variants=lambda wildcards: curves().variants,


use rule evaluate_runs as evaluate_variant with:
    input:
        data=rules.load_data.output,
        features=features,
        index=rules.index_objects.output,
        shards=shards,
        settings=settings_of("evaluate_variant"),
    output:
        f"{VARIANT}/runs/{{batch}}.json",
    log:
        f"{LOGS}/evaluate_variant/{{variant}}.{{batch}}.log",
    params:
        variants=lambda wildcards: curves().variants,


use rule aggregate_results as aggregate_variant with:
    input:
        runs=each_batch(rules.evaluate_variant.output),
        correlations=rules.correlate_variant.output,
        settings=settings_of("aggregate_variant"),
    output:
        curves=f"{VARIANT}/curves.json",
        answers=f"{VARIANT}/answers.json",
        summary=f"{VARIANT}/summary.csv",
        claims=f"{VARIANT}/claims.csv",
    log:
        f"{LOGS}/aggregate_variant/{{variant}}.log",


rule tabulate_variants:
    """Set the claims of all variants side by side."""
    input:
        answers=expand(rules.aggregate_variant.output.answers, variant=list(config["variants"])),
        settings=settings_of("tabulate_variants"),
    output:
        answers=f"{WORK}/variants.json",
        table=f"{WORK}/tables/sensitivity.csv",
    log:
        f"{LOGS}/tabulate_variants.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(TABULATING),
    params:
        variants=list(config["variants"]),
    script:
        "../scripts/tabulate_variants.py"
