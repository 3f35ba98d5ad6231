from click.testing import CliRunner

from dissim.cli import main
from dissim.study import launcher


def test_paths_keep_their_meaning_in_another_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    launched = []
    monkeypatch.setattr(launcher, "launch", lambda *given, verbose: launched.extend(given))
    words = ["run", "a.csv", "--test", "b.csv", "--profile", "mine", "--directory", "elsewhere"]
    assert CliRunner().invoke(main, words).exit_code == 0
    settings, _, _, profile = launched
    assert settings["data"] == {
        "path": [str(tmp_path / "a.csv")],
        "options": {"test": (str(tmp_path / "b.csv"),)},
    }
    assert profile == str(tmp_path / "mine")
