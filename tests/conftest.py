import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of data sets that the project may not ship."""
    if not os.environ.get("DISSIM_DATA"):
        pytest.skip("DISSIM_DATA does not name a folder with the real data sets")
    return Path(os.environ["DISSIM_DATA"]).resolve()


def pytest_collection_modifyitems(items):
    """Start with the tests that run the workflow, so that no slow file is left until last."""
    items.sort(key=lambda item: item.path.parent.name != "workflow")
