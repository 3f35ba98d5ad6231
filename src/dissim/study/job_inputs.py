"""Opening the inputs that several rules share."""

from dissim.datasets.store import open_store
from dissim.evaluation.design import ObjectIndex, Protocol, needed_distances
from dissim.evaluation.distances import StudyDistances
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
