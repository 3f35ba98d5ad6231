rule compare_multiedit:
    """Count the distances that each of Multiedit's searches computes."""
    input:
        data=rules.load_data.output,
        features=features,
        settings=settings_of("compare_multiedit"),
    output:
        rows=f"{WORK}/search_costs.json",
        table=f"{WORK}/tables/search_costs.csv",
    log:
        f"{LOGS}/compare_multiedit.log",
    conda:
        ENVIRONMENT
    threads: threads_for(costs.searches)
    resources:
        **resources_for(costs.searches),
    params:
        representations=lambda wildcards: design().searched_representations,
        grid=config["search_costs"],
        seed=config["seed"],
    script:
        "../scripts/compare_multiedit.py"


rule draw_searches:
    """Draw the searches' costs."""
    input:
        rows=rules.compare_multiedit.output.rows,
        settings=settings_of("draw_searches"),
    output:
        directory(f"{WORK}/figures/searches"),
    log:
        f"{LOGS}/draw_searches.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(DRAWING),
    script:
        "../scripts/draw_searches.py"
