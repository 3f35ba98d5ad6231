import os

import numpy as np

from dissim.base.files import read_json
from dissim.datasets.store import open_store
from dissim.evaluation.design import ObjectIndex, Protocol, draw_trials
from dissim.study.settings import merge, read_settings
from tests.datasets.archives import build_sd19, serve
from tests.workflow.running import ROOT, TINY, snakemake, table


def test_sd19_outlasts_truncated_downloads_and_keeps_writers_apart(tmp_path):
    served, cached = tmp_path / "served/sd19/by_class.zip", tmp_path / "cache/sd19/by_class.zip"
    md5 = build_sd19(served, per_partition=20, per_writer=4)
    cached.parent.mkdir(parents=True)
    cached.write_bytes(served.read_bytes()[:5000])
    study = merge(read_settings(ROOT / "workflow/studies/sd19.yaml"), TINY)
    study = merge(study, {"data": {"per_class": 70, "options": {"md5": md5}}})
    with serve(tmp_path / "served", faults=["truncated"]) as server:
        variables = {"DISSIM_MIRROR": server.url, "DISSIM_DATA": str(tmp_path / "cache")}
        snakemake(tmp_path, study, env=os.environ | variables)
    assert server.requests == ["/sd19/by_class.zip"] * 2
    assert list(cached.parent.iterdir()) == [cached]

    results = tmp_path / "results" / "sd19"
    assert md5 in str(read_json(results / "provenance.json")["data_checksums"])
    assert {row["run"] for row in table(results / "errors.csv")} == {"0", "1", "2"}
    data = open_store(results / "work/data")
    assert data.objects[0].shape == (128, 128)
    # Five writers in each of the four partitions of Special Database 3.
    assert len(set(data.groups)) == 20
    index = ObjectIndex.load(results / "work/index.npz")
    protocol = Protocol(seed=0, test_fraction=0.5, grid=[(10, [1, 5]), (20, [2, 10])])
    for run in range(3):
        for trial in draw_trials(index, protocol, run):
            assert len(trial.train) >= 20
            assert len(trial.test) >= 50
            assert not np.isin(data.groups[trial.train], data.groups[trial.test]).any()
