"""The p2p plugin's own schedules, simulated for more ranks than any test can start."""

import math

import pytest

from support import ROOT, TESTS
from support.processes import output

# In the order of enum keel_collective.
KINDS = (
    "barrier bcast gather scatter allgather alltoall neighbours "
    "reduce allreduce reduce_scatter scan exscan"
).split()

# Powers of two, and the sizes that are hardest on algorithms which like those.
SIZES = [1023, 1024, 1025, 32769, 65536]

MEGABYTE = 1 << 20

# For the schedule itself, with a logarithmic number of steps.
SCHEDULE_MEMORY = 48 << 10


@pytest.fixture(scope="module")
def simulate(keel):
    plugins = ROOT / "plugins" / "collective"
    sources = [*sorted((plugins / "p2p").glob("*.c")), plugins / "common" / "levels.c"]
    program = keel.compile(TESTS / "collective" / "simulate.c", *sources, "-O2", mpi=False)

    def run(kind, ranks, size, which):
        if keel.sanitizer_flags and ranks > 2000:
            pytest.skip("so many sanitized ranks take too long")
        return map(int, output(program, KINDS.index(kind), ranks, size, which).split())

    return run


# The bounds: steps for each doubling of the ranks, and the bytes that a rank sends and receives and
# the bytes that it holds, both in multiples of `size`, given the ranks and their logarithm.
@pytest.mark.parametrize("ranks", SIZES)
@pytest.mark.parametrize(
    ("kind", "size", "steps_each", "moved", "held"),
    [
        ("barrier", 0, 1, lambda p, log: 0, lambda p: 0),
        ("bcast", 8, 1, lambda p, log: log, lambda p: 0),
        ("bcast", 64 * MEGABYTE, 3, lambda p, log: 3, lambda p: 0),
        ("gather", 8, 1, lambda p, log: p, lambda p: p),
        ("scatter", 8, 1, lambda p, log: p, lambda p: p),
        ("allgather", 8, 2, lambda p, log: 2 * p, lambda p: 0),
        ("alltoall", 8, 1, lambda p, log: p * log, lambda p: 2 * p),
        ("reduce", 8, 1, lambda p, log: log, lambda p: 2),
        ("reduce", 64 * MEGABYTE, 3, lambda p, log: 6, lambda p: 2),
        ("allreduce", 8, 2, lambda p, log: 3 * log, lambda p: 1),
        ("allreduce", 64 * MEGABYTE, 3, lambda p, log: 7, lambda p: 1),
        ("reduce_scatter", 8, 2, lambda p, log: 4 * p, lambda p: 2 * p),
        ("scan", 8, 1, lambda p, log: 2 * log, lambda p: 2),
    ],
)
def test_steps_grow_with_the_logarithm(simulate, ranks, kind, size, steps_each, moved, held):
    log = math.ceil(math.log2(ranks))
    steps, traffic, memory = simulate(kind, ranks, size, "all")

    assert 0 < steps <= steps_each * log + 1
    assert traffic <= moved(ranks, log) * size * 1.01
    assert memory <= held(ranks) * size + SCHEDULE_MEMORY


@pytest.mark.parametrize("ranks", [1024, 65536])
@pytest.mark.parametrize(
    ("kind", "directions"), [("gather", 1), ("scatter", 1), ("allgather", 2), ("alltoall", 2)]
)
def test_long_blocks_move_once_and_are_never_copied(simulate, ranks, kind, directions):
    messages, traffic, memory = simulate(kind, ranks, MEGABYTE, "some")

    assert messages == directions * (ranks - 1)
    assert traffic == messages * MEGABYTE
    assert memory <= 1024 * ranks
