"""Programs move between Keel and MPICH's build of the standard ABI, unchanged."""

import os
import re
from pathlib import Path

import pytest

from support import ROOT, TESTS
from support.processes import output, run, succeeded

HEAT = ROOT / "docs/examples/heat.c"
RESULT = "3 ranks, 24800 steps: the centre is at 25.00 degrees\n"


@pytest.fixture(scope="module")
def mpich(keel):
    prefix = Path(os.environ.get("KEEL_TEST_MPICH", "/nonexistent"))
    if not (prefix / "include/mpi_abi.h").exists():
        pytest.skip("KEEL_TEST_MPICH does not name an installed MPICH 5")
    if keel.sanitizer_flags:
        pytest.skip("a sanitized library and a plain one cannot take each other's place")
    return prefix


@pytest.fixture
def mpich_header(mpich, tmp_path):
    (tmp_path / "mpi.h").symlink_to(mpich / "include/mpi_abi.h")
    return f"-I{tmp_path}"


def loaded_library(program, folder):
    listing = output("ldd", program, env={"LD_LIBRARY_PATH": str(folder)})
    return Path(re.search(r"libmpi_abi\.so\.1 => (\S+)", listing)[1]).parent.resolve()


@pytest.mark.parametrize("source", [TESTS / "mpi/p2p/modes.c", HEAT], ids=["modes", "heat"])
def test_built_for_mpich_runs_on_keel(keel, mpich, mpich_header, source, tmp_path):
    program = tmp_path / "program"
    link = [f"-L{mpich}/lib", "-lmpi_abi", "-lm", "-Wl,--allow-shlib-undefined,-z,now"]
    output("cc", "-O2", "-w", mpich_header, f"-I{TESTS / 'mpi'}", source, "-o", program, *link)

    assert loaded_library(program, keel.lib) == keel.lib.resolve()
    printed = succeeded(keel.job(3, program, env={"LD_LIBRARY_PATH": str(keel.lib)}))
    assert printed == (RESULT if source == HEAT else "")


def test_built_by_keel_runs_on_mpich(keel, mpich):
    program = keel.compile(HEAT)
    assert loaded_library(program, mpich / "lib") == (mpich / "lib").resolve()

    # One rank, then a short job of two: MPICH spins, and other tests share the cores.
    environment = {"LD_LIBRARY_PATH": str(mpich / "lib")}
    assert succeeded(run(program, env=environment)) == RESULT.replace("3 ranks", "1 ranks")
    summer = keel.compile(TESTS / "engine/profiled.c")
    assert output(mpich / "bin/mpiexec", "-n", 2, summer, env=environment) == "101\n" * 2


def test_constants_and_prototypes_agree(keel, mpich, mpich_header, tmp_path):
    """MPICH departs from the Forum's header in the count of the two partitioned calls."""
    header = (keel.prefix / "include/mpi.h").read_text()
    prototypes = re.findall(r"^\w+ MPI_(?!Psend_init|Precv_init)\w+\(.*;$", header, re.MULTILINE)
    constants = re.findall(r"^#define (MPI_\w+) (.*\d\)*)$", header, re.MULTILINE)
    assert len(prototypes) > 100 and len(constants) > 300

    checks = "".join(f'if ({name} != {value}) puts("{name}");\n' for name, value in constants)
    source = tmp_path / "agree.c"
    source.write_text(
        "\n".join(["#include <mpi.h>", "#include <stdio.h>", *prototypes])
        + f"\nint main(void) {{\n{checks}return sizeof(MPI_Status) != 32;}}\n"
    )
    output("cc", "-w", mpich_header, source, "-o", tmp_path / "agree")
    assert output(tmp_path / "agree") == ""


def test_the_example_gives_one_answer_on_any_number_of_ranks(keel):
    for ranks in (1, 4):
        printed = succeeded(keel.job(ranks, keel.compile(HEAT)))
        assert printed == RESULT.replace("3 ranks", f"{ranks} ranks")
