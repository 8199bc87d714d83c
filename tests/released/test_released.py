"""What each release offered keeps working, and what it saved keeps opening."""

import json
import pickle
from itertools import takewhile
from pathlib import Path

import pytest
from released import record

import ensdep

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/interface.json"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def recorded(release, section):
    return json.loads((release / "interface.json").read_text()).get(section, {})


def accepts(new, old):
    """Whether every call that fits the old parameters means the same under the new ones."""
    by_position = list(takewhile(lambda each: each != "*", old))
    if new[: len(by_position)] != by_position or not set(old) - {"*"} <= set(new):
        return False
    return all("=" in each or each[0] == "*" for each in set(new) - set(old))


@pytest.mark.parametrize("module", record.MODULES)
def test_names_and_signatures(release, module):
    if extra := {"ensdep.autograd": "torch", "ensdep.plot": "matplotlib"}.get(module):
        pytest.importorskip(extra, reason=f"{extra} is not installed")
    old, new = recorded(release, module), record.describe_module(module)
    assert set(old) - set(new) == set()
    changed = {
        name: (was, new[name])
        for name, was in old.items()
        if (new[name] is None) != (was is None) or (was and not accepts(new[name], was))
    }
    assert changed == {}


@pytest.mark.parametrize("command", record.COMMANDS)
def test_command_flags(release, command):
    new = record.describe_command(command)
    for flag, choices in recorded(release, f"ensdep {command}").items():
        if choices and new[flag]:
            assert set(choices) <= set(new[flag]), flag
        else:
            assert new[flag] is (False if choices is False else None), flag


def test_the_compiled_table_only_grows_at_its_end(release):
    old, new = recorded(release, "compiled"), record.describe_compiled()
    assert new["table"][: len(old["table"])] == old["table"]
    assert set(old["declarations"]) <= set(new["declarations"])


@pytest.mark.parametrize("scheme", record.SCHEMES)
def test_pickled_weights_give_the_same_parse(release, scheme):
    weights = pickle.loads((release / "weights" / f"{scheme}.pickle").read_bytes())
    expected = json.loads((release / "weights" / "outcomes.json").read_text())[scheme]
    found = record.outcome(weights)
    assert weights.scheme == scheme
    assert found["heads"] == expected["heads"]
    assert found["confidence"] == pytest.approx(expected["confidence"], abs=2e-6)


def test_further_pickled_results_give_what_they_gave(release):
    if not (release / "further.pickle").exists():
        pytest.skip("that release had none of them")
    results, expected = pickle.loads((release / "further.pickle").read_bytes())
    assert record.uses(results) == expected


def test_pickled_results_open(release):
    old, new = pickle.loads((release / "results.pickle").read_bytes()), record.results()
    for use in (
        lambda each: ensdep.aggregate(each["aligned"]).to_bytes(),
        lambda each: each["scores"].to_dict(),
        lambda each: each["selection"].indices,
        lambda each: each["analysis"].to_dict(),
        lambda each: each["ensemble"].aggregate(each["aligned"], check=False).to_bytes(),
    ):
        assert use(old) == use(new)
