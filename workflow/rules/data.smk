DATA = config["data"]
PATHS = data_paths(config)
DOWNLOADED = [] if PATHS or DATA["builtin"] == "digits" else [DATA["builtin"]]
with exiting():
    CONTENT = fingerprint(PATHS, **DATA["options"]) if PATHS else None
LOADING = costs.loading(data_megabytes(PATHS) if PATHS else 100)


rule download_data:
    """Fetch or verify a built-in data set, on the machine that submits the jobs."""
    input:
        settings=settings_of("download_data"),
    output:
        f"{WORK}/downloads/{{dataset}}.json",
    log:
        f"{LOGS}/download_data/{{dataset}}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **resources_for(Cost(megabytes=300, seconds=1800)),
    params:
        sd19_md5=DATA["options"].get("md5"),
    script:
        "../scripts/download_data.py"


rule load_data:
    """Read the data into a store that later jobs map into memory."""
    input:
        downloads=expand(rules.download_data.output, dataset=DOWNLOADED),
        settings=settings_of("load_data"),
    output:
        directory(f"{WORK}/data"),
    log:
        f"{LOGS}/load_data.log",
    conda:
        ENVIRONMENT
    threads: threads_for(LOADING)
    resources:
        **resources_for(LOADING),
    params:
        data=DATA,
        content=CONTENT,
        # Snakemake would read braces in a plain string as wildcards.
        paths=lambda wildcards: PATHS,
        source=lambda wildcards: data_source(config),
        seed=None if PATHS else config["seed"],
    script:
        "../scripts/load_data.py"


checkpoint summarise_data:
    """Note the kind and sizes of data that the settings do not describe. The graph waits for it."""
    input:
        data=rules.load_data.output,
    output:
        f"{WORK}/data_summary.json",
    log:
        f"{LOGS}/summarise_data.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **resources_for(Cost(megabytes=300, seconds=10)),
    script:
        "../scripts/summarise_data.py"


rule index_objects:
    """Number classes and groups, find copies, and sample the objects for the curves."""
    input:
        data=rules.load_data.output,
        settings=settings_of("index_objects"),
    output:
        f"{WORK}/index.npz",
    log:
        f"{LOGS}/index_objects.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(costs.indexing),
    params:
        sample=lambda wildcards: design().sample,
        # The built-in digits are known to have no copies in other formats.
        near_copies=bool(PATHS),
        # The seed matters only where it picks a sample, so that a new one repeats no distances.
        seed=lambda wildcards: 0 if design().sample == design().summary.strata else config["seed"],
    script:
        "../scripts/index_objects.py"


rule describe_objects:
    """Compute one representation's costly features, such as a network's embeddings, just once."""
    input:
        data=rules.load_data.output,
        settings=settings_of(
            "describe_objects", each=("representation", lambda: design().described)
        ),
    output:
        directory(f"{WORK}/features/{{representation}}"),
    log:
        f"{LOGS}/describe_objects/{{representation}}.log",
    conda:
        ENVIRONMENT
    threads: threads_for(costs.describing)
    resources:
        **resources_for(costs.describing),
    params:
        definition=lambda wildcards: design().described[wildcards["representation"]],
        weights=lambda wildcards: local_weights(design().described[wildcards["representation"]]),
    script:
        "../scripts/describe_objects.py"
