"""The library exports all of the standard's functions, and the test programs call each of them."""

import re

from support import ROOT, TESTS
from support.processes import output

FUNCTIONS_IN_MPI_5 = 664
PROTOTYPE = re.compile(r"^\w+ (P?MPI_\w+)\(.*;$", re.MULTILINE)

# The folders whose C files run as MPI programs.
PROGRAMS = ["mpi", "dynamic", "engine", "environment"]


def declared(keel):
    return set(PROTOTYPE.findall((keel.prefix / "include/mpi.h").read_text()))


def test_all_functions_are_declared_and_exported(keel):
    symbols = output("nm", "--dynamic", "--defined-only", keel.lib / "libmpi_abi.so.1")
    exported = set(re.findall(r" (P?MPI_\w+)", symbols))
    plain = {name for name in exported if name.startswith("MPI_")}

    assert len(plain) == FUNCTIONS_IN_MPI_5
    assert exported == declared(keel) == plain | {f"P{name}" for name in plain}


def test_the_tests_call_every_function(keel):
    """After the preprocessor, so that pasted names count and comments do not."""
    sources = [source for folder in PROGRAMS for source in (TESTS / folder).rglob("*.c")]
    includes = [f"-I{TESTS / 'mpi'}", f"-I{ROOT / 'libmpi'}"]
    text = output(keel.mpicc, "-E", "-P", "-D_GNU_SOURCE", *includes, *sources)
    code = re.sub(r'"(?:[^"\\\n]|\\.)*"', "", PROTOTYPE.sub("", text))
    called = set(re.findall(r"\bMPI_\w+", code))

    assert sorted(name for name in declared(keel) - called if name.startswith("MPI_")) == []
