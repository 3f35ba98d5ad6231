import os
import signal
import sys

import pytest

from dissim import InputError
from dissim.base.processes import process_map

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


def test_forks_keep_the_order_and_take_what_cannot_be_pickled():
    items = [lambda k=k: k for k in range(7)]
    found = process_map(lambda item: (item(), os.getpid()), items, 3)
    assert [value for value, _ in found] == list(range(7))
    assert os.getpid() not in {process for _, process in found}


def test_the_first_mistake_comes_back_as_it_is():
    def fail(item):
        raise InputError(f"item {item}")

    with pytest.raises(InputError, match="item 0"):
        process_map(fail, range(4), 2)


def test_a_killed_fork_is_named():
    with pytest.raises(ChildProcessError, match="want of memory"):
        process_map(lambda _: os.kill(os.getpid(), signal.SIGKILL), range(2), 2)
