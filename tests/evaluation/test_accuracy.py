import pytest
from PIL import Image

from dissim import InputError, load_builtin
from dissim.evaluation import accuracy


def test_letters_scores_each_method_on_the_same_half(tmp_path):
    data = load_builtin("digits", classes=[0, 1], per_class=12)
    for k, (image, label) in enumerate(zip(data.objects, data.labels, strict=True)):
        (tmp_path / label).mkdir(exist_ok=True)
        Image.fromarray(image).save(tmp_path / label / f"{k}.png")
    rows = accuracy.score_task("letters", n_jobs=1, path=tmp_path)
    assert len({row["method"] for row in rows}) == 3
    for row in rows:
        assert row["test_size"] == 12
        assert row["low"] <= row["error"] < 0.1 < row["high"]


def test_repeated_halvings_report_the_mean_error(monkeypatch):
    digits = load_builtin("digits", classes=[3, 8], per_class=10)
    monkeypatch.setattr(accuracy, "load_builtin", lambda *_, **__: digits)

    def one_wrong(data, training, test, n_jobs):
        assert not set(training) & set(test)
        return ["?", *data.labels[test[1:]]]

    monkeypatch.setattr(accuracy, "default_model", one_wrong)
    (row,) = accuracy.score_task("nist_3_8")
    assert (row["error"], row["runs"], row["test_size"]) == (pytest.approx(0.1), 25, 10)


@pytest.mark.parametrize(("task", "message"), [("letters", "path"), ("nist", "Unknown task")])
def test_a_task_that_cannot_run_is_explained(task, message):
    with pytest.raises(InputError, match=message):
        accuracy.score_task(task)
