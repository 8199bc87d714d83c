import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real parser outputs and treebanks."""
    folder = os.environ.get("ENSDEP_DATA")
    if not folder:
        pytest.skip("set ENSDEP_DATA to the folder of real data")
    return Path(folder).resolve()
