rule compute_distances:
    """Preprocess and measure one shard of rows of one representation."""
    input:
        data=rules.load_data.output,
        features=features,
        index=rules.index_objects.output,
        settings=settings_of(
            "compute_distances", each=("representation", lambda: curves().definitions)
        ),
    output:
        f"{WORK}/distances/{{representation}}/{{shard}}.npy",
    log:
        f"{LOGS}/compute_distances/{{representation}}.{{shard}}.log",
    conda:
        ENVIRONMENT
    threads: threads_for(costs.shard, "representation")
    resources:
        **resources_for(costs.shard, "representation"),
    params:
        definition=lambda wildcards: curves().definition(wildcards["representation"]),
        shard_rows=lambda wildcards: curves().shard_shape[0],
        # A matrix of all pairs does not depend on how the runs draw their objects.
        protocol=lambda wildcards: None if curves().protocol.all_pairs else protocol(wildcards),
    script:
        "../scripts/compute_distances.py"


rule correlate_distances:
    """Correlate each pair of representations."""
    input:
        data=rules.load_data.output,
        features=features,
        index=rules.index_objects.output,
        shards=shards,
        settings=settings_of("correlate_distances"),
    output:
        f"{WORK}/correlations.json",
    log:
        f"{LOGS}/correlate_distances.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(Cost(megabytes=900, seconds=30)),
    params:
        representations=representations,
        protocol=protocol,
    script:
        "../scripts/correlate_distances.py"
