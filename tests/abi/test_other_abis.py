"""Programs that were built for MPICH or Open MPI run on Keel, unchanged."""

import gzip
import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import ROOT, TESTS
from support.processes import output, succeeded

WHICH = TESTS / "abi/which.c"
LIBRARIES = {
    "mpich": ("libmpi.so.12", "libmpifort.so.12"),
    "openmpi": ("libmpi.so.40", "libmpi_mpifh.so.40"),
}


@dataclass
class Peer:
    name: str
    prefix: Path
    folder: Path

    def header(self):
        include = self.prefix / "include"
        return output("cc", "-E", "-dD", "-P", f"-I{include}", include / "mpi.h")

    def copy_modules(self):
        """A newer gfortran may have made them, which marks them so, but writes these alike."""
        (self.folder / "own.f90").write_text("module own\nend module")
        output("gfortran", "-c", "own.f90", cwd=self.folder)
        mark = gzip.decompress((self.folder / "own.mod").read_bytes()).partition(b"\n")[0]

        for module in self.prefix.glob("*/*mpi*.mod"):
            rest = gzip.decompress(module.read_bytes()).partition(b"\n")[2]
            (self.folder / module.name).write_bytes(gzip.compress(mark + b"\n" + rest, 1))

    def build(self, *sources, compiler="cc", libraries=1):
        """With an RPATH, and with every symbol bound at the start, as conda-forge builds."""
        program = self.folder / "program"
        link = [self.prefix / "lib" / each for each in LIBRARIES[self.name][:libraries]]
        link += ["-Wl,--allow-shlib-undefined,--disable-new-dtags,-z,now"]
        link += [f"-Wl,-rpath,{self.prefix}/lib"]
        flags = ["-w", f"-I{self.prefix}/include", f"-I{TESTS / 'mpi'}"]
        output(compiler, *flags, *sources, "-o", program, *link, cwd=self.folder)
        return program


@pytest.fixture
def standins(keel):
    if keel.sanitizer_flags or not (keel.lib / "keel/abi").exists():
        pytest.skip("this Keel is sanitized, or was built without the other interfaces")
    return keel.lib / "keel/abi"


@pytest.fixture(params=LIBRARIES)
def peer(request, standins, tmp_path):
    variable = f"KEEL_TEST_{request.param.upper()}"
    prefix = Path(os.environ.get(variable, "/nonexistent"))
    if not (prefix / "include/mpi.h").exists():
        pytest.skip(f"{variable} does not name an installed MPI")
    return Peer(request.param, prefix, tmp_path)


def table(path):
    """The words after each name, on its first line."""
    rows = [line.partition("#")[0].split() for line in reversed(path.read_text().splitlines())]
    return {row[0]: row[1:] for row in rows if row and row[0].startswith("MPI_")}


def exports(library):
    """Each symbol's size, or None for a function."""
    lines = output("nm", "--dynamic", "--defined-only", "--format=posix", library).splitlines()
    rows = [line.split() for line in lines]
    return {row[0]: None if row[1] in "TW" else int(row[-1], 16) for row in rows}


def is_profiled(result, ranks=2):
    return result.returncode == 0 and re.search(
        f"keel: profile of .*: {ranks} ranks", result.stderr
    )


def test_the_constants_are_those_of_its_headers(keel, peer):
    native = table(ROOT / "libmpi/api/table/constants.txt")
    own = table(ROOT / "libmpi/abi" / peer.name / "constants.txt")
    header = peer.header()
    fortran = "".join(path.read_text() for path in peer.prefix.glob("include/mpif-*.h"))

    # Callbacks, and MPICH's three variables, are symbols; the versions are those of the header.
    skipped = r".*(_FN|_FN_NULL_C|VERSION)$|MPI_[LU]B$|.*_INTEGER$(?<!MPI_INTEGER)(?<!2INTEGER)"
    if peer.name == "mpich":
        skipped += "|MPI_(UNWEIGHTED|WEIGHTS_EMPTY|T_PVAR_ALL_HANDLES)"

    checks = []
    for name in native:
        value, *rest = own.get(name, native[name][:1])
        if re.match(skipped, name) or not re.search(rf"\b{name}\b", header):
            continue
        if rest:
            assert f"({name}={value})" in fortran
        expected = f"&{rest[0]}" if rest else f"(int){value}"
        checks.append(f'if ((long){name} != (long){expected}) puts("{name}");')

    source = peer.folder / "agree.c"
    source.write_text(f"#include <mpi.h>\n#include <stdio.h>\nint main() {{{''.join(checks)}}}")
    assert len(checks) > 300
    assert succeeded(keel.job(1, peer.build(source))) == ""


def test_all_its_public_symbols_are_there(peer, standins):
    """Objects must have the same sizes too, since executables copy them."""
    header = peer.header()
    public = re.compile(
        r"P?MPIX?_[A-Z][a-z]\w*(?<!_f)(?<!_f08)|P?MPI_T_\w+|p?mpi_(?!\w*_(f08|f90|cptr))\w+[a-z0-9]_"
        r"|mpipriv._|mpifcmb._|__mpi_sizeofs_MOD_\w+|__mpi_constants_MOD_(?!stream)[a-z]+eq"
    )
    theirs, ours = {}, {}
    for name in LIBRARIES[peer.name]:
        theirs |= exports(peer.prefix / "lib" / name)
        ours |= exports(standins / name)

    named = set(re.findall(r"\w+", header))
    wanted = {name for name in theirs if public.fullmatch(name) or name in named}
    wanted -= {
        name for name in wanted if re.match(r"pmpi_\w+_fn_|QMPI_|PMPIX_(Query|GPU|Comm_is)", name)
    }

    assert len(wanted) > 1500
    assert sorted(wanted - ours.keys()) == []
    assert {name: ours[name] for name in wanted if ours[name] != theirs[name]} == {}


@pytest.mark.parametrize("flags", [["-pie", "-fPIC"], ["-no-pie", "-fno-pic"]], ids=lambda f: f[0])
def test_values_are_translated(keel, peer, flags):
    program = peer.build(TESTS / "abi/translated.c", *flags)
    result = keel.job(2, program, cwd=peer.folder)

    assert result.returncode == 0, result.stderr
    assert len(result.stderr.splitlines()) == 1  # of the spawn that fails


def test_fortran(keel, peer):
    if not shutil.which("gfortran"):
        pytest.skip("gfortran is not installed")

    sources = [TESTS / "fortran/checks.f90", TESTS / "fortran/classic.F90"]
    flags = ["-fallow-argument-mismatch", f"-D{peer.name.upper()}"]
    program = peer.build(*sources, *flags, compiler="gfortran", libraries=2)

    succeeded(keel.job(3, program))
    assert is_profiled(keel.job(3, "--profile", program), ranks=3)


@pytest.mark.parametrize("flag", ["-UF08", "-DF08"], ids=["mpi", "mpi_f08"])
def test_fortran_modules(keel, peer, flag):
    if not shutil.which("gfortran"):
        pytest.skip("gfortran is not installed")
    if (peer.name, flag) == ("mpich", "-DF08"):
        pytest.skip("MPICH's mpi_f08 is not replaced")

    sources = [TESTS / "fortran/checks.f90", TESTS / "abi/modules.F90"]
    others = sorted(peer.prefix.glob("lib/libmpi_usempi*.so.40"))
    flags = [flag, "-Wl,--no-as-needed", *others]
    peer.copy_modules()
    succeeded(keel.job(2, peer.build(*sources, *flags, compiler="gfortran", libraries=2)))


def test_its_other_libraries_load(keel, peer):
    """Programs link them without using them."""
    others = [*peer.prefix.glob("lib/libmpicxx.so.12"), *peer.prefix.glob("lib/libmpi_use*.so.40")]
    program = peer.build(WHICH, "-Wl,--no-as-needed", *others)

    assert others
    assert succeeded(keel.job(2, program, env={"LD_BIND_NOW": "1"})) == "2 Keel\n"


def python_that_loads(library, then="pass"):
    script = f"import ctypes as c; m = c.CDLL('{library}'); m.MPI_Init(0, 0); m.MPI_Finalize()"
    return [sys.executable, "-c", f"{script}; {then}"]


def test_every_way_of_starting_finds_keel(keel, peer):
    program = peer.build(WHICH)
    library = peer.prefix / "lib" / LIBRARIES[peer.name][0]
    python = python_that_loads(library, "print('keel/abi' in open('/proc/self/maps').read())")

    assert succeeded(keel.job(3, program)) == "3 Keel\n"
    assert succeeded(keel.job(3, "sh", "-c", '"$0"; true', program)) == "3 Keel\n"
    assert succeeded(keel.job(3, "--abi", peer.name, program)) == "3 Keel\n"
    assert succeeded(keel.job(2, *python)) == "True\nTrue\n"


def test_every_way_of_starting_is_profiled(keel, peer):
    program = peer.build(WHICH)
    library = peer.prefix / "lib" / LIBRARIES[peer.name][0]

    assert is_profiled(keel.job(2, "--profile", program))
    assert is_profiled(keel.job(2, "--profile", "--abi", peer.name, program))
    assert is_profiled(keel.job(2, "--profile", *python_that_loads(library)))


def test_the_standard_abi_is_profiled_past_an_rpath(keel, standins, tmp_path):
    program = tmp_path / "program"
    link = [keel.lib / "libmpi_abi.so.1", f"-Wl,--disable-new-dtags,-rpath,{keel.lib}"]
    output("cc", f"-I{keel.prefix}/include", WHICH, "-o", program, *link)

    assert "(RPATH)" in output("readelf", "--dynamic", program)
    assert is_profiled(keel.job(2, "--profile", program))


def test_the_standard_abi_is_replaced_in_spite_of_a_full_path(keel, standins, tmp_path):
    library = tmp_path / "libmpi_abi.so.1"
    (tmp_path / "other.c").write_text("int nothing;")
    output("cc", "-shared", "other.c", "-o", library, cwd=tmp_path)

    succeeded(keel.job(2, *python_that_loads(library)))
    assert is_profiled(keel.job(2, "--profile", *python_that_loads(library)))
    succeeded(keel.job(2, *python_that_loads(library.rename(tmp_path / "libmpi_abi.so"))))


def test_another_standard_abi_on_the_search_path_is_passed_over(keel, standins, tmp_path):
    (tmp_path / "other.c").write_text("int nothing;")
    output("cc", "-shared", "other.c", "-o", "libmpi_abi.so.1", cwd=tmp_path)
    result = keel.job(2, "-x", f"LD_LIBRARY_PATH=/nowhere:{tmp_path}", keel.compile(WHICH))

    assert succeeded(result) == "2 Keel\n"


def test_checkers_find_nothing_wrong(keel, peer):
    """Neither of them can bear an auditor."""
    program = peer.build(WHICH, "-fsanitize=leak")
    assert succeeded(keel.job(2, "env", "LSAN_OPTIONS=detect_leaks=0", program)) == "2 Keel\n"

    if shutil.which("valgrind"):
        succeeded(keel.job(1, "valgrind", "--quiet", "--error-exitcode=1", "true"))


def test_a_library_with_thread_local_data_loads(keel, standins, tmp_path):
    data = '__thread char data[4000] __attribute__((tls_model("initial-exec")));'
    (tmp_path / "data.c").write_text(data + "int first(void) { return data[0]; }")
    (tmp_path / "main.c").write_text("int first(void); int main() { return first(); }")
    output("cc", "-shared", "-fPIC", "data.c", "-o", "data.so", cwd=tmp_path)
    output("cc", "main.c", tmp_path / "data.so", "-o", "program", cwd=tmp_path)
    succeeded(keel.job(1, tmp_path / "program"))


def test_on_two_hosts_from_a_moved_tree(keel, peer, cluster, tmp_path):
    moved = keel.copy_to(tmp_path / "my keel")
    result = cluster.run(moved.mpiexec, "--host", "n1,n2", "-n", 2, peer.build(WHICH))
    assert succeeded(result) == "2 Keel\n"


def test_an_mpi_that_cannot_be_replaced_ends_the_job(keel, standins, tmp_path):
    (tmp_path / "other.c").write_text("int PMPI_Init(void) { return 0; }")
    (tmp_path / "main.c").write_text("int PMPI_Init(void); int main() { return PMPI_Init(); }")
    library = tmp_path / "libmpi.so.20"
    output("cc", "-shared", "other.c", "-o", library, f"-Wl,-soname,{library.name}", cwd=tmp_path)
    output("cc", "main.c", library, f"-Wl,-rpath,{tmp_path}", "-o", "shared", cwd=tmp_path)
    output("cc", "main.c", "other.c", "-o", "static", cwd=tmp_path)

    for program, cause in [("shared", str(library)), ("static", "another MPI linked into it")]:
        result = keel.job(2, tmp_path / program)
        assert result.returncode == 1
        assert cause in result.stderr
        succeeded(keel.job(2, "--abi", "none", tmp_path / program))


def test_a_program_with_damaged_section_headers_runs(keel, tmp_path):
    whole = Path(shutil.which("true")).read_bytes()
    for damaged in (whole[:40] + b"\xf8" + b"\xff" * 7 + whole[48:], whole[:-100]):
        (tmp_path / "program").write_bytes(damaged)
        (tmp_path / "program").chmod(0o755)
        succeeded(keel.job(2, tmp_path / "program"))


def test_a_program_of_keels_own_is_left_alone(keel, standins, tmp_path):
    source = tmp_path / "audited.c"
    source.write_text(
        "#include <mpi.h>\n#include <stdlib.h>\n"
        'int main(void) { return MPI_Wtick() < 0 || getenv("LD_AUDIT"); }\n'
    )
    succeeded(keel.job(1, keel.compile(source)))


@pytest.fixture
def packaged(standins):
    """Finds one of Debian's programs. Only Keel writes the log that the tests look for."""

    def find(name):
        program = Path(os.environ.get("KEEL_TEST_PACKAGES", "/nonexistent"), "usr/bin", name)
        if not program.exists():
            pytest.skip(f"KEEL_TEST_PACKAGES names no folder in which Debian's {name} is unpacked")
        return program

    return find


def test_debians_netpipe_for_mpich(keel, packaged, tmp_path):
    command = [packaged("NPmpich2"), "-i", "-n", 3, "-u", 300000]
    result = keel.job(2, *command, cwd=tmp_path, env={"KEEL_LOG": "debug"})

    assert result.returncode == 0
    assert "keel: rank 1" in result.stderr
    assert result.stderr.count("Integrity check passed") > 20


def test_debians_hpcc_for_open_mpi(keel, packaged, tmp_path):
    program = packaged("hpcc")
    example = (program.parents[1] / "share/doc/hpcc/examples/_hpccinf.txt").read_text()
    (tmp_path / "hpccinf.txt").write_text(re.sub(r"1000 +Ns", "100 Ns", example))
    result = keel.job(4, program, cwd=tmp_path, env={"KEEL_LOG": "debug"})
    report = (tmp_path / "hpccoutf.txt").read_text()

    assert result.returncode == 0
    assert "keel: rank 3" in result.stderr
    assert "Success=1" in report and "CommWorldProcs=4" in report and "FAILED" not in report
