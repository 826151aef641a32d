"""The library is a good guest of other programs and tools."""

import pytest

from support import TESTS
from support.processes import succeeded

HERE = TESTS / "engine"


def test_loaded_locally_by_a_program_that_owns_the_signals(keel):
    program = keel.compile(HERE / "guest.c", mpi=False)
    assert succeeded(keel.job(3, program, keel.lib / "libmpi_abi.so.1")) == "3\n" * 3


def test_a_profiler_sees_only_the_programs_calls(keel):
    assert succeeded(keel.job(2, keel.compile(HERE / "profiled.c"))) == "101\n" * 2


@pytest.mark.parametrize("program", ["p2p/modes", "p2p/cancel"])
def test_valgrind_needs_no_suppression(keel, program):
    if keel.sanitizer_flags:
        pytest.skip("valgrind cannot run a sanitized program")

    valgrind = ["valgrind", "-q", "--error-exitcode=9", "--leak-check=full"]
    valgrind.append("--errors-for-leak-kinds=definite,indirect,possible")
    assert succeeded(keel.job(2, *valgrind, keel.compile(TESTS / f"mpi/{program}.c"))) == ""
