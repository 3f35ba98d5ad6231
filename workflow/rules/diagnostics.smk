rule diagnose_distances:
    """Tell how Euclidean each representation is, and embed a sample of it."""
    input:
        data=rules.load_data.output,
        features=features,
        index=rules.index_objects.output,
        shards=shards,
        settings=settings_of("diagnose_distances"),
    output:
        diagnostics=f"{WORK}/diagnostics.json",
        table=f"{WORK}/tables/diagnostics.csv",
    log:
        f"{LOGS}/diagnose_distances.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(Cost(megabytes=900, seconds=30)),
    params:
        representations=representations,
        protocol=protocol,
    script:
        "../scripts/diagnose_distances.py"


rule draw_diagnostics:
    """Draw each representation's map and spectrum."""
    input:
        index=rules.index_objects.output,
        diagnostics=rules.diagnose_distances.output.diagnostics,
        settings=settings_of("draw_diagnostics"),
    output:
        directory(f"{WORK}/figures/diagnostics"),
    log:
        f"{LOGS}/draw_diagnostics.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(DRAWING),
    script:
        "../scripts/draw_diagnostics.py"
