"""mpif.h and the two modules."""

import re

import pytest

from support import TESTS
from support.processes import output, succeeded

HERE = TESTS / "fortran"


@pytest.fixture
def build(keel, tmp_path):
    if not (keel.bin / "mpifort").exists():
        pytest.skip("this Keel was built without Fortran")

    def build(source, *flags):
        sources = [HERE / "checks.f90", HERE / source]
        output(keel.bin / "mpifort", "-w", *sources, *flags, "-o", "program", cwd=tmp_path)
        return tmp_path / "program"

    return build


@pytest.mark.parametrize("flags", [["-std=f2008"], ["-DMODULE", "-O2"]], ids=["mpif.h", "mpi"])
def test_every_kind_of_argument(keel, build, flags):
    succeeded(keel.job(3, build("classic.F90", *flags)))


def test_fixed_form_needs_no_flag(keel, build):
    assert succeeded(keel.job(2, build("fixed.f"))) == "2.5 8 1 8\n"


def test_the_profile_counts_each_call_once(keel, build):
    result = keel.job(2, "--profile", build("fixed.f", "-Wl,--as-needed"))

    assert succeeded(result, quiet=False) == "2.5 8 1 8\n"
    assert re.search(r"^  MPI_Bcast +4 ", result.stderr, re.MULTILINE)


def test_array_sections(keel, build):
    succeeded(keel.job(2, build("sections.f90", "-O1")))


def test_a_profiler_in_fortran(keel, build):
    succeeded(keel.job(1, build("profiler.f90")))


def test_flags_that_would_lose_the_sentinels_fail_to_link(build):
    with pytest.raises(pytest.fail.Exception, match="undefined reference"):
        build("fixed.f", "-fno-underscoring")


def test_mpi_f08_together_with_c(keel, build, tmp_path):
    part = keel.compile(HERE / "modern.c", "-c")
    succeeded(keel.job(2, build("modern.f90", part), cwd=tmp_path))


def test_every_c_function_has_all_its_fortran_names(keel, build):
    symbols = output("nm", "--dynamic", "--defined-only", keel.lib / "libkeel-fortran.so.1").lower()
    exported = set(symbols.split())
    header = (keel.prefix / "include/mpi.h").read_text().lower()
    names = re.findall(r"^\w+ (p?mpi_(?!t_|\w+_toint|\w+_fromint)\w+)\(", header, re.MULTILINE)
    deprecated = re.compile(r"p?mpi_(attr|keyval)_")

    assert len(names) > 1100
    assert [name for name in names if not name.endswith("_c") and f"{name}_" not in exported] == []
    assert [
        name
        for name in names
        if not deprecated.match(name)
        and not exported & {f"{name}_f08_", f"{name}_f08ts_", f"{name}_f08ts"}
    ] == []
