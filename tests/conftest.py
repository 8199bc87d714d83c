import os
from pathlib import Path

import pytest

import ensdep


@pytest.fixture(scope="session")
def data():
    """The folder of real parser outputs and treebanks."""
    folder = os.environ.get("ENSDEP_DATA")
    if not folder:
        pytest.skip("set ENSDEP_DATA to the folder of real data")
    return Path(folder).resolve()


@pytest.fixture(params=ensdep.simd_available())
def simd(request):
    """Run the test once on each instruction set that this machine has."""
    before = ensdep.simd()
    ensdep._decoders._core.use_simd(request.param)
    yield request.param
    ensdep._decoders._core.use_simd(before)


def pytest_addoption(parser):
    parser.addoption(
        "--remaining",
        action="store_true",
        help="leave out the tests that passed in the last run, as after installing torch",
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("remaining"):
        passed = set(config.cache.get("ensdep/passed", []))
        config.hook.pytest_deselected(items=[item for item in items if item.nodeid in passed])
        items[:] = [item for item in items if item.nodeid not in passed]


def pytest_terminal_summary(terminalreporter, config):
    if hasattr(config, "cache") and not config.getoption("remaining"):
        passed = terminalreporter.stats.get("passed", [])
        config.cache.set("ensdep/passed", [report.nodeid for report in passed])
