"""Copy one figure out of the folder in which it was drawn."""

from pathlib import Path
from typing import TYPE_CHECKING

from dissim.base.errors import InputError
from dissim.study.publishing import copy
from dissim.study.running import Job, run_script

if TYPE_CHECKING:
    from snakemake.iocontainers import snakemake


def main(job: Job) -> None:
    target, folder = Path(job.output[0]), Path(job.input[0])
    if not (folder / target.name).exists():
        drawn = ", ".join(sorted(file.stem for file in folder.glob("*.png")))
        raise InputError(f"this study has no figure {target.stem}: on that subject it has {drawn}")
    copy(folder / target.name, target)


run_script(main, snakemake)
