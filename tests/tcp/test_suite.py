"""Every program of tests/mpi passes on tcp alone, and on shm with tcp over two hosts."""

import pytest

from support import TESTS
from support.processes import succeeded
from support.programs import directives

PROGRAMS = sorted((TESTS / "mpi").rglob("*.c"))


def ranks_for(program):
    """The most that the program asks for, short of a crowd."""
    counts = [int(count) for line in directives(program, "ranks") for count in line]
    return max((count for count in counts if count <= 9), default=min(counts))


def each_program(test):
    several = [program for program in PROGRAMS if ranks_for(program) > 1]
    names = [str(program.relative_to(TESTS / "mpi")) for program in several]
    return pytest.mark.parametrize("program", several, ids=names)(test)


@each_program
def test_on_tcp_alone(keel, program, tmp_path):
    job = keel.job(
        ranks_for(program), keel.compile(program), settings=["transport=tcp"], cwd=tmp_path
    )
    succeeded(job)


@each_program
def test_on_shm_and_tcp_over_two_hosts(keel, cluster, program, tmp_path):
    if keel.sanitizer_flags:
        pytest.skip("each transport runs these programs sanitized by itself")

    ranks = ranks_for(program)
    hosts = f"n1:{ranks - ranks // 2},n2:{ranks // 2}"
    succeeded(cluster.run(keel.mpiexec, "-H", hosts, keel.compile(program), cwd=tmp_path))


@pytest.mark.parametrize(
    ("name", "ranks"), [("persistent", 64), ("cancel", 2), ("ordering", 5), ("partitioned", 2)]
)
def test_on_tcp_with_the_smallest_buffers(keel, name, ranks):
    program = keel.compile(TESTS / f"mpi/p2p/{name}.c")
    succeeded(keel.job(ranks, program, settings=["transport=tcp", "engine.credit=0"]))


@pytest.mark.parametrize("mapping", ["slot", "node"])
def test_hier_is_used_and_sends_fewer_messages_between_hosts(keel, cluster, mapping):
    command = [keel.mpiexec, "-H", "n1:4,n2:4", "--map-by", mapping]
    command.append(keel.compile(TESTS / "tcp/crossings.c"))

    def crossings(result):
        lines = succeeded(result, quiet=False).splitlines()
        return {name: int(count) for name, count in map(str.split, lines)}

    default = cluster.run(*command, env={"KEEL_LOG": "collective=debug"})
    flat = crossings(cluster.run(*command, env={"KEEL_COLLECTIVE": "p2p"}))

    assert crossings(default) == {"allreduce": 2, "bcast": 1}
    assert flat["bcast"] > 1

    # To give the same bits as hier, p2p too reduces within each host first.
    assert flat["allreduce"] == 2
    for name in flat:
        assert f"{name} of 8 bytes on 8 ranks: hier" in default.stderr
