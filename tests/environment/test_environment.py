"""What needs a prepared environment, or ends the job."""

import os

import pytest

from support import TESTS
from support.processes import succeeded

HERE = TESTS / "environment"


def test_splits_follow_the_hardware(keel):
    if not {0, 1} <= os.sched_getaffinity(0):
        pytest.skip("it binds ranks to processors 0 and 1")

    machine = {"HWLOC_SYNTHETIC": "numa:1 package:2 core:1 pu:1", "HWLOC_THISSYSTEM": "1"}
    program = keel.compile(HERE / "hardware.c")
    printed = succeeded(keel.job(4, program, env=machine))
    assert sorted(printed.splitlines()) == [
        "0: true 2 hwloc://Package, 2 4 4 0",
        "1: true 1 hwloc://Package, 1 4 4 0",
        "2: true 2 hwloc://Package, 2 4 4 0",
        "3: false 0 none, 0 4 4 0",
    ]

    # Ranks that share no memory are each a node, and every level lies within a node.
    printed = succeeded(keel.job(4, program, env=machine, settings=["transport=tcp"]))
    assert "0: true 1 mpi_shared_memory, 1 1 1 0" in printed.splitlines()


@pytest.mark.parametrize(
    "mistake, status, message",
    [
        ("rank", 6, "keel: rank 1: MPI_Send: dest is 7, but MPI_COMM_WORLD has 4 ranks\n"),
        ("early", 5, "MPI_Barrier: comm is MPI_COMM_WORLD, but MPI_Init has not been called\n"),
        ("late", 5, "MPI_Comm_size: comm is MPI_COMM_WORLD, but MPI_Finalize has been called\n"),
    ],
)
def test_a_fatal_error_is_told_once(keel, mistake, status, message):
    result = keel.job(4, keel.compile(HERE / "misuse.c"), mistake)
    assert (result.returncode, result.stderr.count(message)) == (status, 1), result.stderr
