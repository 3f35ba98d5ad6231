EDITING = config["editing"]


rule edit_training_sets:
    """Edit the largest training set of a batch of runs, and select prototypes from it."""
    input:
        data=rules.load_data.output,
        features=features,
        index=rules.index_objects.output,
        shards=shards,
        settings=settings_of("edit_training_sets"),
    output:
        f"{WORK}/edits/{{representation}}/{{batch}}.json",
    log:
        f"{LOGS}/edit_training_sets/{{representation}}.{{batch}}.log",
    conda:
        ENVIRONMENT
    threads: threads_for(costs.editing)
    resources:
        **resources_for(costs.editing),
    params:
        names=lambda wildcards: editing().names,
        representations=edited_representations,
        protocol=editing_protocol,
        counts=lambda wildcards: editing().counts,
        editors=EDITING["editors"],
        selectors=EDITING["selectors"],
        flipped_fraction=EDITING["flipped_fraction"],
    script:
        "../scripts/edit_training_sets.py"


rule evaluate_edits:
    """Train and test the LNC and the NN rule after each editor and selector."""
    input:
        data=rules.load_data.output,
        features=features,
        index=rules.index_objects.output,
        shards=shards,
        edits=rules.edit_training_sets.output,
        settings=settings_of("evaluate_edits"),
    output:
        f"{WORK}/edited_runs/{{representation}}/{{batch}}.json",
    log:
        f"{LOGS}/evaluate_edits/{{representation}}.{{batch}}.log",
    conda:
        ENVIRONMENT
    threads: threads_for(costs.edited_runs)
    resources:
        **resources_for(costs.edited_runs),
    params:
        representations=edited_representations,
        protocol=editing_protocol,
        lnc=config["lnc"],
    script:
        "../scripts/evaluate_edits.py"


rule aggregate_edits:
    """Gather the errors after editing, and count what each editor removed."""
    input:
        edits=each_edit(rules.edit_training_sets.output),
        runs=each_edit(rules.evaluate_edits.output),
        settings=settings_of("aggregate_edits"),
    output:
        curves=f"{WORK}/edited_curves.json",
        summary=f"{WORK}/tables/editing_summary.csv",
        removals=f"{WORK}/tables/removals.csv",
    log:
        f"{LOGS}/aggregate_edits.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(Cost(megabytes=400 + 10 * EDITING["runs"], seconds=60)),
    params:
        batches=lambda wildcards: editing().batches,
    script:
        "../scripts/aggregate_edits.py"


rule draw_editing:
    """Draw the learning curves after each editor and selector."""
    input:
        curves=rules.aggregate_edits.output.curves,
        settings=settings_of("draw_editing"),
    output:
        directory(f"{WORK}/figures/editing"),
    log:
        f"{LOGS}/draw_editing.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(DRAWING),
    params:
        editors=EDITING["editors"],
        selectors=EDITING["selectors"],
    script:
        "../scripts/draw_editing.py"
