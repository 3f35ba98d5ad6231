"""Compute one representation's costly features for all objects."""

from typing import TYPE_CHECKING

import numpy as np

from dissim.base.errors import naming
from dissim.base.threads import blocks
from dissim.datasets.store import open_store
from dissim.measures.features import extract, get_features
from dissim.measures.recall import content_digests, save_features
from dissim.measures.representation import Representation
from dissim.study.messages import announce_step
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    data, definition = open_store(job.input.data[0]), job.params.definition
    representation, name = Representation.from_dict(definition), definition["features"]
    representation.check_suits(data.kind)
    learn = get_features(name).learn
    state = learn((), None) if learn else {}
    keys, vectors = [], []
    for part in blocks(len(data), 64 * job.threads):
        announce_step(f"{representation.name}: {part.start:,} of {len(data):,} objects")
        with naming(data.names[part]):
            objects = representation.apply(data.objects[part], job.threads)
            vectors.append(extract(name, objects, job.threads, state=state))
        keys += content_digests(objects)
    announce_step("")
    save_features(
        job.output[0], name, keys, np.concatenate(vectors), str(state.get("revision", ""))
    )


run_script(main, snakemake)
