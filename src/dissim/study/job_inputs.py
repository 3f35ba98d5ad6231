"""Opening the inputs that several rules share."""

from typing import Any

from dissim.datasets.store import open_store
from dissim.evaluation.design import ObjectIndex, Protocol, needed_distances
from dissim.evaluation.distances import StudyDistances
from dissim.measures.representation import Representation
from dissim.study.running import Job


def open_distances(job: Job, run: int = 0, only: str | None = None) -> StudyDistances:
    """The distances that `run` needs, of all the job's representations or `only` of one.

    The rule has the inputs `data`, `index` and `shards`, and the params `protocol` and
    `representations`. A variant's rule has the param `variants` too.
    """
    variant = job.wildcards.get("variant")
    definitions = job.params.variants[variant] if variant else job.params.representations
    if only is not None:
        definitions = {only: definitions[only]}
    index = ObjectIndex.load(job.input.index[0])
    rows, columns = needed_distances(index, Protocol(**job.params.protocol), run)
    data, shards = open_store(job.input.data[0]), list(job.input.get("shards") or ())
    return StudyDistances(data, index, definitions, shards, rows, columns)


def training_options(job: Job) -> dict[str, Any]:
    """The keywords of `train`, from the params `representations`, `max_prototypes` and `seed`."""
    representations = job.params.representations
    if representations != "auto":
        # The names of matrices stay as they are.
        representations = [
            each if isinstance(each, str) else Representation.from_dict(each)
            for each in representations
        ]
    return {
        "representations": representations,
        "max_prototypes": job.params.max_prototypes,
        "random_state": job.params.seed,
        "n_jobs": job.threads,
    }
