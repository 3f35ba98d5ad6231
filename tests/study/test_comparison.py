import pytest
from click.testing import CliRunner

from dissim.cli import main
from dissim.study import comparison

TABLES = {
    "summary.csv": """\
train_size,prototypes,editing,classifier,representations,combiner,runs,error,error_sd,balanced_error
50,5,none,lnc,blurred,none,25,0.02,0.005,0.02
50,5,none,nn,blurred,none,25,0.04,0.01,0.04
""",
    "claims.csv": """\
claim,verdict,ours,low,high
The LNC wins,confirmed,2.5,1.5,3.5
""",
}


@pytest.mark.parametrize(
    ("old", "new", "code", "message"),
    [
        ("", "", 0, "of 6 values, 0 differ"),
        ("25,0.04", "25,0.041", 0, "1 differ, and 0 by more than 0.001"),
        (
            "25,0.04",
            "25,0.042",
            1,
            "0.002000  error 0.042 against 0.04: train_size=50 prototypes=5",
        ),
        ("0.005", "nan", 1, "1 by more than"),
        (",25,", ",24,", 1, "not made with the same settings"),
        ("50,5,none,nn,blurred,none,25,0.04,0.01,0.04\n", "", 1, "1 rows are only in"),
        ("0.01,0.04\n", "0.0", 1, "is damaged"),
        ("2.5,", "2.6,", 0, "1 differ, and 0 by more than 0.1"),
        ("2.5,", "2.7,", 1, "ours 2.7 against 2.5: claim=The LNC wins"),
        ("confirmed", "likely", 1, "verdict likely against confirmed"),
        ("LNC wins", "LNC loses", 1, "1 rows are only in"),
    ],
)
def test_compare_judges_against_the_shipped_reference(
    old, new, code, message, tmp_path, monkeypatch
):
    monkeypatch.setattr(comparison, "ROOT", tmp_path)
    reference, results = tmp_path / "results/reference/nist", tmp_path / "nist"
    reference.mkdir(parents=True)
    results.mkdir()
    for name, text in TABLES.items():
        (reference / name).write_text(text)
        (results / name).write_text(text.replace(old, new))
    done = CliRunner().invoke(main, ["compare", str(results)])
    assert done.exit_code == code
    assert message in done.output
