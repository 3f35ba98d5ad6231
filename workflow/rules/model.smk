MODEL = config["model"]
ON_RUNS = MODEL["assess_on"] == "runs"


rule assess_model:
    """Test the default model on objects that it was neither chosen nor trained on."""
    input:
        data=rules.load_data.output,
        features=features,
        index=rules.index_objects.output,
        settings=settings_of("assess_model"),
    output:
        assessment=f"{WORK}/model/assessment.json",
        held_out=f"{WORK}/tables/held_out.csv",
        doubtful_labels=f"{WORK}/tables/doubtful_labels.csv",
        confusion=f"{WORK}/tables/confusion.csv",
        kept=directory(f"{WORK}/model/tested"),
    log:
        f"{LOGS}/assess_model.log",
    # This is often the longest job, so it starts first.
    priority: 2
    conda:
        ENVIRONMENT
    threads: threads_for(costs.assessment)
    resources:
        **resources_for(costs.assessment),
    params:
        representations=model_representations,
        max_prototypes=MODEL["max_prototypes"],
        seed=config["seed"],
        splits=min(MODEL["count"], config["experiment"]["runs"]) if ON_RUNS else MODEL["count"],
        protocol=protocol if ON_RUNS else None,
        variations=not ON_RUNS,
        keep=is_saved_model_tested,
    script:
        "../scripts/assess_model.py"


rule train_model:
    """Choose and train the default model on all the data outside a given test set."""
    input:
        data=rules.load_data.output,
        features=features,
        # Indexing refuses data that cannot be tested, which spares the training.
        index=rules.index_objects.output,
        tested=lambda wildcards: (
            [rules.assess_model.output.kept] if is_saved_model_tested(wildcards) else []
        ),
        settings=settings_of("train_model"),
    output:
        model=f"{WORK}/model/model.dissim",
        summary=f"{WORK}/model/summary.json",
    log:
        f"{LOGS}/train_model.log",
    conda:
        ENVIRONMENT
    threads: threads_for(costs.model)
    resources:
        **resources_for(costs.model),
    params:
        representations=model_representations,
        max_prototypes=MODEL["max_prototypes"],
        seed=config["seed"],
    script:
        "../scripts/train_model.py"


rule draw_model:
    """Draw the model's variations, and how far its confidences can be trusted."""
    input:
        index=rules.index_objects.output,
        assessment=rules.assess_model.output.assessment,
        settings=settings_of("draw_model"),
    output:
        directory(f"{WORK}/figures/model"),
    log:
        f"{LOGS}/draw_model.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(DRAWING),
    script:
        "../scripts/draw_model.py"
