"""The compiler wrappers, and the build systems that ask them questions."""

import shlex
import shutil
import sys

import pytest

from support import TESTS
from support.processes import output, run, succeeded

SOURCE = TESTS / "tools" / "sum.c"
FORTRAN_SOURCE = SOURCE.with_suffix(".f90")

CMAKE = """\
cmake_minimum_required(VERSION 3.16)
project(sum C CXX)
find_package(MPI 5.0 REQUIRED)
add_executable(sum sum.c)
target_link_libraries(sum MPI::MPI_C)
add_executable(sum-cxx sum.cpp)
target_link_libraries(sum-cxx MPI::MPI_CXX)
set(programs sum sum-cxx)

if(WITH_FORTRAN)
  enable_language(Fortran)
  find_package(MPI 5.0 REQUIRED COMPONENTS Fortran)
  if(NOT (MPI_Fortran_HAVE_F77_HEADER AND MPI_Fortran_HAVE_F90_MODULE
          AND MPI_Fortran_HAVE_F08_MODULE))
    message(FATAL_ERROR "a binding was not found")
  endif()
  add_executable(sum-fortran sum.f90)
  target_link_libraries(sum-fortran MPI::MPI_Fortran)
  list(APPEND programs sum-fortran)
endif()

enable_testing()
foreach(name ${programs})
  add_test(NAME ${name}
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:${name}>)
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "^sum 3")
endforeach()
"""

MESON = """\
project('sum', 'c')
executable('sum', 'sum.c', dependencies: dependency('mpi', language: 'c', method: 'config-tool'))
"""

FORTRAN_MESON = """\
project('sum', 'fortran')
executable('sum', 'sum.f90', dependencies: dependency('mpi', language: 'fortran'))
"""

CTYPES = """\
import ctypes, os, sys
mpi = ctypes.CDLL(sys.argv[1], os.RTLD_LOCAL)
world, integer, add = (ctypes.c_void_p(handle) for handle in (0x101, 0x209, 0x21))
one, total = ctypes.c_int(1), ctypes.c_int()
mpi.MPI_Init(None, None)
mpi.MPI_Allreduce(ctypes.byref(one), ctypes.byref(total), 1, integer, add, world)
os.write(1, b"%d" % total.value)
sys.exit(mpi.MPI_Finalize())
"""


@pytest.fixture(scope="module")
def moved(keel, tmp_path_factory):
    return keel.copy_to(tmp_path_factory.mktemp("moved") / "my keel")


def check_program(keel, program):
    assert succeeded(keel.job(3, program)) == "sum 3\n"
    assert f"libmpi_abi.so.1 => {keel.prefix}/" in output("ldd", program)


@pytest.mark.parametrize("dashes", ["-", "--"])
def test_every_query(moved, dashes):
    flags = moved.sanitizer_flags
    include = f"-I{moved.prefix}/include"
    link = [f"-L{moved.lib}", f"-Wl,-rpath,{moved.lib}", "-Wl,--enable-new-dtags", "-lmpi_abi"]
    answers = {
        "show showme link-info link_info": ["xcc", *flags, include, *link],
        "compile-info compile_info": ["xcc", *flags, include],
        "showme:compile show-compile-info": [*flags, include],
        "showme:link show-link-info": [*flags, *link],
        "showme:incdirs": [f"{moved.prefix}/include"],
        "showme:libdirs": [str(moved.lib)],
        "showme:libs": ["mpi_abi"],
        "showme:command": ["xcc"],
        "showme:version": ["Keel", "MPI", moved.info()["version"]],
    }

    assert moved.lib.is_relative_to(moved.prefix)
    for names, expected in answers.items():
        for name in names.split():
            assert shlex.split(output(moved.mpicc, "-cc=xcc", dashes + name)) == expected, name


def test_a_misspelt_query_is_an_error(keel):
    result = run(keel.mpicc, "-showme:compiel")
    assert result.returncode == 2
    assert "try -showme:compile" in result.stderr


@pytest.mark.parametrize("wrapper, language", [("mpicc", "CC"), ("mpicxx", "CXX")])
def test_choosing_the_compiler(keel, wrapper, language):
    env = {}
    for vendor in ["I_MPI", "MPICH", "OMPI", "KEEL"]:
        env[f"{vendor}_{language}"] = f"ccache {vendor}"
        assert output(keel.bin / wrapper, "-showme:command", env=env) == f"ccache {vendor}\n"

    option = f"-{language.lower()}=other"
    assert output(keel.bin / wrapper, option, "-showme:command", env=env) == "other\n"


def test_a_missing_compiler_is_named(keel):
    result = run(keel.mpicc, SOURCE, env={"KEEL_CC": "absent-cc"})
    assert result.returncode == 127
    assert '"absent-cc"' in result.stderr


def test_naming_the_wrapper_as_its_own_compiler_ends(keel):
    assert output(keel.mpicc, "--version", env={"KEEL_CC": keel.mpicc})


@pytest.mark.parametrize("arguments", ["-c a.c", "-E a.c", "-S a.c", "-MM a.c", "-v", "--version"])
def test_nothing_is_linked_unasked(keel, arguments):
    words = output(keel.mpicc, "-cc=echo", *arguments.split()).split()
    assert words[-1] == arguments.split()[-1]


def test_a_shell_reads_back_what_show_prints(keel):
    arguments = ["", "a b", "-DX=\"$HOME `id` \\ 'y'\"", "-I*;"]
    line = output(keel.mpicc, "-cc=printf", "-show", "-c", *arguments)

    words = output("sh", "-c", line.replace("printf", r"printf '%s\n'", 1)).splitlines()
    assert words[-len(arguments) :] == arguments


@pytest.mark.parametrize("wrapper", ["mpicc", "mpicc_abi", "mpicxx", "mpic++"])
def test_a_moved_tree_builds_and_runs(moved, tmp_path, wrapper):
    source = shutil.copy(SOURCE, tmp_path / ("sum.c" if "cc" in wrapper else "sum.cpp"))

    output(moved.bin / wrapper, "-Wall", "-Wextra", "-pedantic", "-c", source, cwd=tmp_path)
    output(moved.bin / wrapper, "sum.o", "-o", "sum", cwd=tmp_path)
    check_program(moved, tmp_path / "sum")
    assert "(RUNPATH)" in output("readelf", "-d", tmp_path / "sum")


def test_a_prefix_with_a_comma_links(keel, tmp_path):
    keel = keel.copy_to(tmp_path / "a,b")
    output(keel.mpicc, SOURCE, "-lmpi", "-o", tmp_path / "sum")
    check_program(keel, tmp_path / "sum")


@pytest.fixture
def project(moved, tmp_path):
    """Runs a build step in a folder that holds a project for each build system."""
    shutil.copy(SOURCE, tmp_path)
    shutil.copy(SOURCE, tmp_path / "sum.cpp")
    shutil.copy(FORTRAN_SOURCE, tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(CMAKE)
    (tmp_path / "meson.build").write_text(MESON)

    flags = " ".join(moved.sanitizer_flags)
    env = {
        "CC": " ".join(moved.query("command")),
        "CXX": output(moved.bin / "mpicxx", "-showme:command").strip(),
        "CFLAGS": flags,
        "CXXFLAGS": flags,
        "LDFLAGS": flags,
        "FFLAGS": flags,
        "MPICC": moved.mpicc,
        "MPIFC": moved.bin / "mpifort",
        "PKG_CONFIG_PATH": moved.lib / "pkgconfig",
    }
    return lambda *command: output(*command, env=env, cwd=tmp_path)


def test_cmake(moved, project, tmp_path):
    has_fortran = (moved.bin / "mpifort").exists()
    options = [f"-DMPI_HOME={moved.prefix}", f"-DWITH_FORTRAN={has_fortran}"]

    project("cmake", "-B", "out", "-G", "Ninja", *options)
    project("ninja", "-C", "out")
    assert f"0 tests failed out of {2 + has_fortran}" in project("ctest", "--test-dir", "out")
    check_program(moved, tmp_path / "out" / "sum")


def test_meson(moved, project, tmp_path):
    project("meson", "setup", "out")
    project("ninja", "-C", "out")
    check_program(moved, tmp_path / "out" / "sum")


@pytest.mark.parametrize("package", ["keel", "mpi", "mpi-c", "mpi-cxx"])
def test_pkg_config(moved, project, tmp_path, package):
    flags = shlex.split(project("pkg-config", "--cflags", "--libs", package))
    project(*moved.query("command"), "sum.c", "-o", "sum", *flags)
    check_program(moved, tmp_path / "sum")


@pytest.mark.parametrize(
    "package, source", [("keel-plugin-api", "sample.c"), ("keel-core", "choose.c")]
)
def test_pkg_config_serves_those_who_extend_keel(moved, project, tmp_path, package, source):
    flags = shlex.split(project("pkg-config", "--cflags", "--libs", package))
    project(*moved.query("command"), "-shared", "-fPIC", TESTS / "plugins" / source, *flags)
    assert (tmp_path / "a.out").exists()


@pytest.fixture
def mpifort(moved):
    if not (moved.bin / "mpifort").exists():
        pytest.skip("this Keel was built without Fortran")
    return moved.bin / "mpifort"


@pytest.mark.parametrize("wrapper", ["mpifort", "mpif90", "mpif77"])
def test_a_moved_tree_builds_fortran(moved, mpifort, tmp_path, wrapper):
    output(mpifort.with_name(wrapper), "-Wall", "-Werror", FORTRAN_SOURCE, "-o", tmp_path / "sum")
    check_program(moved, tmp_path / "sum")


def test_meson_for_fortran(moved, mpifort, project, tmp_path):
    (tmp_path / "meson.build").write_text(FORTRAN_MESON)
    project("meson", "setup", "out")
    project("ninja", "-C", "out")
    check_program(moved, tmp_path / "out" / "sum")


def test_pkg_config_for_fortran(moved, mpifort, project, tmp_path):
    flags = shlex.split(project("pkg-config", "--cflags", "--libs", "mpi-fort"))
    project("gfortran", "sum.f90", "-o", "sum", *flags)
    check_program(moved, tmp_path / "sum")


@pytest.fixture
def plain(keel):
    if keel.sanitizer_flags or keel.is_portable:
        pytest.skip("other languages' runtimes are tested on the plain build")
    return keel


def test_ctypes_with_a_local_scope(plain):
    job = plain.job(3, sys.executable, "-c", CTYPES, plain.lib / "libmpi.so")
    assert succeeded(job).replace("\n", "") == "333"


def test_go_through_cgo_on_two_hosts(plain, cluster, tmp_path):
    """Go's runtime interrupts system calls with signals, and handles those on stacks of its own."""
    if not shutil.which("go"):
        pytest.skip("Go is not installed")

    environment = {"PKG_CONFIG_PATH": plain.lib / "pkgconfig", "CGO_ENABLED": "1", "CC": "cc"}
    environment |= {"GOCACHE": tmp_path / "cache", "GOPROXY": "off", "GOTOOLCHAIN": "local"}
    output("go", "build", "-o", tmp_path / "sum", SOURCE.with_suffix(".go"), env=environment)

    result = cluster.run(plain.mpiexec, "--host", "n1:2,n2:1", "-n", 3, tmp_path / "sum")
    assert succeeded(result) == "sum 3\n"
