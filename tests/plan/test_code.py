from pathlib import Path

import pytest

from unfooled.claims.batches import batches
from unfooled.plan.code import local_code

CODE = '''
import helper

def build(seed, depth=0, *names):
    """Says what it does."""
    return helper.make(f"{names[0]['k']:>{depth}}é", (seed, None, [], ""))
'''


@pytest.fixture
def digests(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def digests(code, helper="make = print"):
        Path("model.py").write_text(code)
        Path("helper.py").write_text(helper)
        return {path.name: digest for path, digest in local_code(["model.py"]).items()}

    return digests


def test_wording_is_no_part_of_code_but_values_and_helpers_are(digests):
    first = digests(CODE)
    assert (
        digests("# A note.\n" + CODE.replace("Says", "Tells").replace("(seed, None", "( seed,\n None"))
        == first
    )
    assert digests(CODE, "make = len") != first
    edits = [("depth=0", "depth=False"), ("depth=0", "depth=None"), ("None, []", "[], None"), ('"")', '" ")')]
    assert len({digests(CODE.replace(*edit))["model.py"] for edit in edits} | {first["model.py"]}) == 5


def test_the_digest_is_the_same_on_every_python(digests):
    """Jobs in conda environments, and frozen plans in old ledgers, rely on this very value."""
    assert digests(CODE)["model.py"].startswith("561e9a4ffdb77066")


def test_finished_batches_are_kept_whatever_their_size():
    finished = [Path(f"{name}.json") for name in ("0-9", "0-19", "40-49", "50-500")]
    planned = batches(finished, 80, 25)
    assert planned == [(0, 19), (20, 39), (40, 49), (50, 74), (75, 80)]
    assert batches([*finished, *(Path(f"{first}-{last}.json") for first, last in planned)], 80, 25) == planned
