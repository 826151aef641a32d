"""The engine keeps MPI's promises on a transport that refuses, delays and reorders."""

import pytest

from support import TESTS
from support.processes import succeeded

DESCRIPTOR = """[plugin]
kind = transport
name = chaos
version = 1.0.0
api = 1.0
library = {library}
priority = 1
summary = An awkward transport
"""


@pytest.fixture
def chaos(keel, tmp_path):
    library = keel.compile(TESTS / "engine/chaos.c", "-shared", "-fPIC", mpi=False)
    (tmp_path / "transport-chaos.ini").write_text(DESCRIPTOR.format(library=library))
    return {"KEEL_PLUGIN_PATH": str(tmp_path), "KEEL_TRANSPORT": "chaos"}


@pytest.mark.parametrize("credit", ["32M", "2K"])
@pytest.mark.parametrize(
    "program, ranks",
    [
        ("p2p/ordering", 2),
        ("p2p/ordering", 5),
        ("p2p/sizes", 2),
        ("p2p/cancel", 2),
        ("p2p/modes", 3),
        ("p2p/absent", 2),
        ("p2p/partitioned", 2),
        ("p2p/persistent", 9),
        ("threads/traffic", 2),
    ],
)
def test_program(keel, chaos, program, ranks, credit):
    executable = keel.compile(TESTS / f"mpi/{program}.c")
    succeeded(keel.job(ranks, executable, settings=[f"engine.credit={credit}"], env=chaos))


def test_it_is_the_transport_in_use(keel, chaos):
    executable = keel.compile(TESTS / "mpi/p2p/modes.c")
    result = keel.job(2, executable, settings=["log=transport=debug"], env=chaos)
    assert result.returncode == 0
    assert result.stderr.count("is reached through chaos") == 2
    assert "through shm" not in result.stderr
