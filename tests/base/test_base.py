import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dissim.base.files import atomic, write_csv
from dissim.base.sampling import stratified_sample
from dissim.base.threads import thread_map


def test_threads_keep_the_order_and_report_the_first_failure():
    assert thread_map(abs, range(0, -50, -1), 3) == list(range(50))
    second_failed = threading.Event()

    def fail(item):
        second_failed.set() if item else second_failed.wait()
        raise KeyError(item)

    with pytest.raises(KeyError, match="0"):
        thread_map(fail, [0, 1], 2)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a.txt").write_text("old")
    with pytest.raises(ZeroDivisionError), atomic(tmp_path / "a.txt") as scratch:
        scratch.write_text(f"{scratch.write_text('half') / 0}")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    write_csv(tmp_path / "a.csv", ["=h"], [["@x"], ["-1"], ["-1+cmd"], [-0.12345678]])
    assert (tmp_path / "a.csv").read_text().split() == ["'=h", "'@x", "-1", "'-1+cmd", "-0.123457"]


@given(st.lists(st.integers(0, 3), min_size=1, max_size=30), st.integers(0, 5), st.integers(0, 99))
def test_a_stratified_sample_is_the_first_of_each_class(labels, size, seed):
    labels = np.array(labels)
    order = np.random.default_rng(seed).permutation(len(labels))
    expected = [x for k, x in enumerate(order) if np.sum(labels[order[:k]] == labels[x]) < size]
    assert stratified_sample(order, labels, size).tolist() == expected
