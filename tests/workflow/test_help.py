import sys

from tests.workflow.running import call


def test_help_imports_nothing_heavy(tmp_path):
    code = "import sys, dissim.cli; print(*sys.modules)"
    imported = set(call([sys.executable, "-c", code], tmp_path).stdout.split())
    assert "click" in imported
    assert not imported & {"numpy", "scipy", "numba", "sklearn", "snakemake", "matplotlib"}
