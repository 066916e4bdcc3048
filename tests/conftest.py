import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Workers and subprocesses inherit this, so no test reads or writes the user's cache."""
    os.environ["TRUNCVERIFY_CACHE"] = str(tmp_path_factory.mktemp("cache"))
