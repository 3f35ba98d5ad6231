# What each part gives to the report, which tables it publishes, and which figures it draws.
SECTIONS, PUBLIC, FIGURES = {}, {}, {}
if "curves" in PARTS:
    SECTIONS["curves"] = rules.aggregate_results.output.curves
    SECTIONS["answers"] = rules.aggregate_results.output.answers
    SECTIONS["correlations"] = rules.correlate_distances.output[0]
    PUBLIC["errors"] = rules.tabulate_errors.output[0]
    PUBLIC["summary"] = rules.aggregate_results.output.summary
    PUBLIC["claims"] = rules.aggregate_results.output.claims
    FIGURES[r"headline|figure_\d|other_combiners|single_classifiers"] = rules.draw_curves.output[0]
if "diagnostics" in PARTS:
    SECTIONS["diagnostics"] = rules.diagnose_distances.output.diagnostics
    PUBLIC["diagnostics"] = rules.diagnose_distances.output.table
    FIGURES[r"embedding_\d+"] = rules.draw_diagnostics.output[0]
if "editing" in PARTS:
    SECTIONS["edits"] = each_edit(rules.edit_training_sets.output)
    SECTIONS["edited"] = rules.aggregate_edits.output.curves
    PUBLIC["editing_summary"] = rules.aggregate_edits.output.summary
    PUBLIC["removals"] = rules.aggregate_edits.output.removals
    FIGURES[r"editors_\d+|selectors_\d+"] = rules.draw_editing.output[0]
if "sensitivity" in PARTS:
    SECTIONS["variants"] = rules.tabulate_variants.output.answers
    PUBLIC["sensitivity"] = rules.tabulate_variants.output.table
if "search_costs" in PARTS:
    SECTIONS["searches"] = rules.compare_multiedit.output.rows
    PUBLIC["search_costs"] = rules.compare_multiedit.output.table
    FIGURES[r"searches_by_\w+"] = rules.draw_searches.output[0]
if "model" in PARTS:
    SECTIONS["assessment"] = rules.assess_model.output.assessment
    PUBLIC["held_out"] = rules.assess_model.output.held_out
    PUBLIC["doubtful_labels"] = rules.assess_model.output.doubtful_labels
    PUBLIC["confusion"] = rules.assess_model.output.confusion
    FIGURES["confidence" if ON_RUNS else "confidence|variations"] = rules.draw_model.output[0]
if "model" in PARTS and config["model"]["save"]:
    SECTIONS["saved"] = rules.train_model.output.summary
    PUBLIC["model"] = rules.train_model.output.model
if "accuracy" in PARTS:
    SECTIONS["accuracy"] = rules.score_accuracy.output.rows
    SECTIONS["checksums"] = rules.score_accuracy.output.checksums
    PUBLIC["accuracy"] = rules.score_accuracy.output.table
if "series" in PARTS:
    SECTIONS["archive"] = rules.tabulate_series.output.means
    PUBLIC["series"] = rules.tabulate_series.output.table
    FIGURES["series"] = rules.tabulate_series.output.figures


rule write_report:
    """Write the report and the record of provenance."""
    input:
        **SECTIONS,
        data=rules.load_data.output,
        features=features,
        index=rules.index_objects.output,
        figures=list(FIGURES.values()),
        settings=settings_of("write_report"),
    output:
        report=f"{WORK}/report.html",
        provenance=f"{WORK}/provenance.json",
    log:
        f"{LOGS}/write_report.log",
    conda:
        ENVIRONMENT
    resources:
        **resources_for(costs.report),
    params:
        name=STUDY,
        settings=config,
        representations=lambda wildcards: curves().representations if "curves" in PARTS else {},
    script:
        "../scripts/write_report.py"


PUBLIC |= dict(rules.write_report.output.items())


# Snakemake deletes a job's outputs before it runs. So results are made in work/, and this last
# step copies them: a run that fails leaves the last results as they were.
rule publish_results:
    """Copy the tables, figures, model and report to where users look for them."""
    input:
        files=once_designed(PUBLIC.values()),
        figures=once_designed(FIGURES.values()),
    output:
        **{
            key: report(
                f"{RESULTS}/{Path(file).name}",
                caption=f"../captions/{key}.rst",
                category="Results",
            )
            for key, file in PUBLIC.items()
        },
        # Not figures/ itself, which Snakemake would empty though users keep files there.
        figures=report(
            directory(f"{RESULTS}/.figures"),
            patterns=["{name}.png"],
            caption="../captions/figure.rst",
            category="Figures",
        ),
    log:
        f"{LOGS}/publish_results.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **resources_for(Cost(megabytes=100, seconds=60)),
    params:
        captions=lambda wildcards, input: figure_captions(input.figures),
    script:
        "../scripts/publish_results.py"


rule publish_figure:
    """Copy one figure that is asked for by name, with no need for the rest of the study."""
    input:
        lambda wildcards: [
            folder for names, folder in FIGURES.items() if re.fullmatch(names, wildcards.figure)
        ],
    output:
        f"{RESULTS}/figures/{{figure}}.{{format}}",
    log:
        f"{LOGS}/publish_figure/{{figure}}.{{format}}.log",
    wildcard_constraints:
        figure="|".join(FIGURES) or "(?!)",
        format="png|pdf",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **resources_for(Cost(megabytes=100, seconds=10)),
    script:
        "../scripts/publish_figure.py"
