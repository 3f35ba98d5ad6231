TABULATING = Cost(megabytes=400 + 10 * config["experiment"]["runs"], seconds=60)


rule evaluate_runs:
    """Train and test every classifier and combination in a batch of runs."""
    input:
        data=rules.load_data.output,
        features=features,
        index=rules.index_objects.output,
        shards=shards,
        settings=settings_of("evaluate_runs"),
    output:
        f"{WORK}/runs/{{batch}}.json",
    log:
        f"{LOGS}/evaluate_runs/{{batch}}.log",
    # These are the longest jobs, so they start first and the short ones fill the gaps.
    priority: 1
    conda:
        ENVIRONMENT
    threads: threads_for(costs.runs)
    resources:
        **resources_for(costs.runs),
    params:
        representations=representations,
        protocol=protocol,
        lnc=config["lnc"],
        combining=config["combining"],
        combinations=combinations,
    script:
        "../scripts/evaluate_runs.py"


rule aggregate_results:
    """Gather the runs into curves, answer the study's questions, and judge the paper's claims."""
    input:
        runs=each_batch(rules.evaluate_runs.output),
        correlations=rules.correlate_distances.output,
        settings=settings_of("aggregate_results"),
    output:
        curves=f"{WORK}/curves.json",
        answers=f"{WORK}/answers.json",
        summary=f"{WORK}/tables/summary.csv",
        claims=f"{WORK}/tables/claims.csv",
    log:
        f"{LOGS}/aggregate_results.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(TABULATING),
    params:
        runs=config["experiment"]["runs"],
        protocol=protocol,
        combinations=combinations,
        class_sizes=lambda wildcards: design().summary.counts,
    script:
        "../scripts/aggregate_results.py"


rule tabulate_errors:
    """List every measurement, those after editing too."""
    input:
        runs=each_batch(rules.evaluate_runs.output),
        edited=each_edit(rules.evaluate_edits.output) if "editing" in PARTS else [],
        settings=settings_of("tabulate_errors"),
    output:
        f"{WORK}/tables/errors.csv",
    log:
        f"{LOGS}/tabulate_errors.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(TABULATING),
    params:
        # These repeat the job when it has fewer inputs than before, and none that is newer.
        runs=config["experiment"]["runs"],
        edited=lambda wildcards: "editing" in PARTS and editing().batches,
    script:
        "../scripts/tabulate_errors.py"


rule draw_curves:
    """Draw the learning curves, as the paper's figures if the study covers the paper."""
    input:
        curves=rules.aggregate_results.output.curves,
        answers=rules.aggregate_results.output.answers,
        correlations=rules.correlate_distances.output,
        settings=settings_of("draw_curves"),
    output:
        directory(f"{WORK}/figures/curves"),
    log:
        f"{LOGS}/draw_curves.log",
    conda:
        ENVIRONMENT
    threads: threads_for(costs.figures)
    resources:
        **resources_for(costs.figures),
    script:
        "../scripts/draw_curves.py"
