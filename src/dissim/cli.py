"""The command line. Each command imports what it needs when it runs, so that --help is instant."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from dissim import __version__
from dissim.base.errors import InputError

READING = [
    click.option(
        "--kind", metavar="NAME", help="Such as photos or matrices, if the files do not say."
    ),
    click.option("--ink", metavar="TONE", help="What is drawn, such as dark or light."),
    click.option("--max-side", type=int, help="Reduce larger images to this many pixels."),
    click.option("--name-column", metavar="NAME", help="The column of the objects' names."),
    click.option("--object-column", metavar="NAME", help="The column of image files or strings."),
    click.option("--ignore-column", "ignore_columns", metavar="NAME", multiple=True),
    click.option("--labels", metavar="FILE", help="The labels, where DATA has none."),
    click.option("--label-column", metavar="NAME", help="The column of labels: a title, 1 or -1."),
    click.option("--match", type=click.Choice(["names", "order"]), help="How files are joined."),
    click.option("--missing", metavar="TEXT", multiple=True, help="Marks a gap, instead of NA."),
    click.option("--transpose", is_flag=True, default=None, help="The objects are columns."),
    click.option("--image-shape", type=(int, int), metavar="H W", help="Each row is an image."),
    click.option(
        "--similarities/--no-similarities", default=None, help="Convert matrices of similarities."
    ),
    click.option("--variable", "variables", metavar="NAME", multiple=True, help="Array or sheet."),
    click.option("--decimal", type=click.Choice([".", ","]), help="A table's decimal mark."),
    click.option("--encoding", metavar="NAME", help="A table's encoding, if not UTF-8."),
]


def reading_options(command: Any) -> Any:
    for option in reversed(READING):
        command = option(command)
    return command


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user typed."""
    return {key: value for key, value in options.items() if value not in (None, (), {})}


def _cores(text: str) -> int:
    return -1 if text == "all" else int(text)


class Commands(click.Group):
    """Shows a user's mistake as one plain message."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="dissim")
def main() -> None:
    """Classify objects by their dissimilarities to prototypes.

    \b
    dissim run                      rerun the two papers on the shipped digits
    dissim run my-shapes/           study your own data, and train a model
    dissim predict results/my-shapes/model.dissim new/ --output predictions.csv
    """


@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, type=click.UNPROCESSED, metavar="[DATA]... [SNAKEMAKE OPTIONS]")
@click.option(
    "--study",
    metavar="NAME",
    help="A ready study (digits, nist, multiedit, sensitivity, accuracy, mnist, sd19, large, "
    "series) or, with DATA, a name for its results.",
)
@click.option("--configfile", "configfiles", metavar="FILE", multiple=True, help="Your settings.")
@click.option(
    "--representation",
    "representations",
    metavar="NAME",
    multiple=True,
    help="Use this preset, matrix, module:function or pretrained:model. May be repeated.",
)
@click.option("--max-prototypes", type=int, metavar="N", help="Keep the model this small.")
@click.option("--published", metavar="FILE", help="For the study series: others' errors.")
@click.option("--test", metavar="PATH", multiple=True, help="A test set, in the form of DATA.")
@click.option(
    "--feature-column",
    "feature_columns",
    metavar="NAME",
    multiple=True,
    help="Use this column, though it looks like an identifier or a label.",
)
@click.option("--group-column", metavar="NAME", help="The column of writers, patients, ...")
@click.option(
    "--symmetrise", is_flag=True, default=None, help="Average each matrix with its transpose."
)
@reading_options
@click.option("--cores", "-c", default="all", metavar="N", help="Cores to use.  [default: all]")
@click.option("--profile", metavar="NAME", help="A Snakemake profile: slurm, or your own folder.")
@click.option(
    "--directory", "-d", type=click.Path(path_type=Path), help="Work, and keep results/, there."
)
@click.option("--dry-run", "-n", is_flag=True, help="List the jobs without running them.")
@click.option("--verbose", "-v", is_flag=True, help="Show Snakemake's own messages.")
def run(
    words: tuple[str, ...],
    study: str | None,
    configfiles: tuple[str, ...],
    representations: tuple[str, ...],
    max_prototypes: int | None,
    published: str | None,
    cores: str,
    profile: str | None,
    directory: Path | None,
    dry_run: bool,
    verbose: bool,
    **reading: Any,
) -> None:
    """Run a study, and leave its report in results/.

    DATA is a folder or zip with one folder of images a class; a table of images, features, series
    or strings; FASTA; or matrices of dissimilarities. Options not listed here go to Snakemake, and
    come after DATA. Finished work is never repeated.
    """
    from dissim.study.launcher import launch, requested_settings

    # DATA ends where Snakemake's options begin.
    count = next((k for k, word in enumerate(words) if word.startswith("-")), len(words))
    data = list(words[:count])
    if directory:
        # Paths mean what they meant where the command was typed.
        data, configfiles = [*map(_absolute, data)], tuple(map(_absolute, configfiles))
        reading["labels"] = reading["labels"] and _absolute(reading["labels"])
        reading["test"] = tuple(map(_absolute, reading["test"]))
        published = published and _absolute(published)
        if profile and profile != "slurm" and Path(profile).is_dir():
            profile = _absolute(profile)
        directory.mkdir(parents=True, exist_ok=True)
        os.chdir(directory)
    changes = {
        "data": given({"options": given(reading)}),
        "model": given({"max_prototypes": max_prototypes}),
        "series": given({"published": published}),
    }
    settings = requested_settings(data, study, configfiles, representations, given(changes))
    options = [*(["--dry-run"] if dry_run else []), *words[count:]]
    sys.exit(launch(settings, options, cores, profile, verbose=verbose or dry_run))


@main.command()
@click.argument("model", type=click.Path(exists=True, dir_okay=False))
@click.argument("data", nargs=-1, required=True)
@click.option("--output", "-o", required=True, metavar="FILE.csv", help="Where to write.")
@click.option(
    "--neighbours", type=click.IntRange(min=1), default=1, metavar="K", help="List the K nearest."
)
@click.option(
    "--measure",
    multiple=True,
    metavar="NAME",
    help="Allow a module:function that MODEL runs, or a download that it needs.",
)
@reading_options
@click.option("--cores", "-c", type=_cores, default="all", metavar="N", help="[default: all]")
def predict(
    model: str,
    data: tuple[str, ...],
    output: str,
    neighbours: int,
    measure: tuple[str, ...],
    cores: int,
    **reading: Any,
) -> None:
    """Classify DATA with MODEL, and write each object's label, confidence and nearest neighbour.

    DATA takes the same forms as in `dissim run`, needs no labels, and may be single images. For
    a model trained on matrices, it holds the distances to the model's prototypes. If DATA has
    labels, the error is printed.
    """
    from dissim.model.model_file import load_model
    from dissim.study import predicting

    predicting.check_output(Path(output), data)
    trained = load_model(model, measure=measure)
    objects = predicting.read_new(trained, data, given(reading), cores)
    found = predicting.write_predictions(trained, objects, output, neighbours, cores)
    for line in predicting.cautions(trained, found):
        click.echo(line, err=True)
    count = len(objects) - len(found.faults)
    click.echo(f"Wrote {count:,} prediction{'s' * (count != 1)} to {output}")
    if score := predicting.score(trained, objects, found):
        click.echo(score)


@main.command()
@click.argument("results", type=click.Path(exists=True, path_type=Path))
@click.argument("reference", type=click.Path(exists=True, path_type=Path), required=False)
@click.option(
    "--tolerance",
    type=click.FloatRange(min=0),
    default=0.001,
    show_default=True,
    metavar="ERROR",
    help="The largest difference allowed, as a fraction.",
)
def compare(results: Path, reference: Path | None, tolerance: float) -> None:
    """Check the mean errors and the claims in RESULTS, such as results/nist, against a reference.

    REFERENCE is another study's folder or summary.csv; by default, the one shipped for that
    study. Shows the largest differences, and fails if one is past the tolerance or if a claim's
    verdict differs.
    """
    from dissim.study.comparison import compare_studies

    agrees, lines = compare_studies(results, reference, tolerance)
    click.echo("\n".join(lines))
    sys.exit(0 if agrees else 1)


def _absolute(path: str) -> str:
    return str(Path(path).absolute())
