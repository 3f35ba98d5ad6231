# Snakemake forgets old params when .snakemake/ is deleted, and never sees the library's code.
# So each rule also takes an empty file that is named by a digest of both; see `settings_of`.
rule record_settings:
    """Make a stage's settings file and remove its last one, in a folder marked as dissim's."""
    output:
        "results/{study}/work/settings/{stage}/{digest}",
    log:
        "results/{study}/logs/record_settings.{stage}.{digest}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        mem_mb=10,
        runtime=1,
    params:
        mark=lambda wildcards: HOME / STUDY / RESULTS_MARK,
    shell:
        'touch {params.mark:q} && rm -f "$(dirname {output:q})"/* && touch {output:q}'


# A module's `prefix` moves results/, and a rule's output shows where it went.
HOME = Path(rules.record_settings.output[0]).parents[4]

with exiting():
    config = complete_settings(config, ROOT)
    STUDY = study_name(config, HOME, ROOT)
    EXPECTED = expected_summary(config["data"])

PARTS = config["parts"]
RESULTS = f"results/{STUDY}"
WORK = f"{RESULTS}/work"
LOGS = f"{RESULTS}/logs"
announce_folder(HOME / STUDY)


wildcard_constraints:
    study=re.escape(STUDY),
    representation="[^/]+",
    variant="[^/]+",
    set="[^/]+",
    batch=r"\d+-\d+",
    shard=r"\d+",


onstart:
    with refusing():
        occupy(HOME / STUDY)
