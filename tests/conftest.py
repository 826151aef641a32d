"""The tests run against the installed Keel that KEEL_TEST_PREFIX names. tests/run makes one."""

import os
from pathlib import Path

import pytest

from support import processes, programs
from support.cluster import Cluster
from support.installation import Keel

# Whatever would make a job behave otherwise than it does for a new user.
FOREIGN = ("KEEL_", "OMPI_", "MPICH_", "I_MPI_", "HYDRA_", "MPIEXEC_", "PMI", "SLURM_", "PBS_")
FOREIGN += ("PRTE_", "PE_HOSTFILE", "LSB_", "SGE_")

SANITIZER_OPTIONS = {
    "UBSAN_OPTIONS": "halt_on_error=1:print_stacktrace=1",
    "ASAN_OPTIONS": "allocator_may_return_null=1",
    "TSAN_OPTIONS": "halt_on_error=1",
}


def pytest_collect_file(file_path, parent):
    return programs.collector(file_path, parent)


def pytest_terminal_summary(terminalreporter):
    """Adds this run's numbers to those that tests/run sums up."""
    tally = os.environ.get("KEEL_TEST_TALLY")
    if tally and "PYTEST_XDIST_WORKER" not in os.environ:
        passed, failed, errors = (
            len(terminalreporter.stats.get(outcome, []))
            for outcome in ("passed", "failed", "error")
        )
        with open(tally, "a") as file:
            print(passed, failed + errors, file=file)


@pytest.fixture(scope="session", autouse=True)
def _clean_environment(tmp_path_factory):
    for name in list(os.environ):
        if name.startswith(FOREIGN) and not name.startswith("KEEL_TEST_"):
            del os.environ[name]

    os.environ["XDG_CONFIG_HOME"] = str(tmp_path_factory.mktemp("config"))
    for name, options in SANITIZER_OPTIONS.items():
        os.environ.setdefault(name, options)
    processes.adopt_orphans()


@pytest.fixture(autouse=True)
def _nothing_left_behind():
    yield
    processes.end_descendants()


@pytest.fixture(scope="session")
def keel(tmp_path_factory):
    """The installation under test."""
    prefix = os.environ.get("KEEL_TEST_PREFIX")
    if not prefix or not Path(prefix, "bin", "mpicc").exists():
        pytest.fail("use tests/run, or set KEEL_TEST_PREFIX to an installed Keel", pytrace=False)

    # Parallel workers have their folders side by side, and share what they compile.
    folder = tmp_path_factory.getbasetemp()
    cache = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "programs"
    cache.mkdir(exist_ok=True)
    return Keel(prefix, cache)


@pytest.fixture(scope="session")
def prefix(keel):
    return keel.prefix


@pytest.fixture
def plain_build(keel):
    """For slow tests that would show nothing more on another build."""
    if keel.sanitizer_flags or keel.is_portable:
        pytest.skip("the plain build covers this")


@pytest.fixture
def cluster():
    """The hosts head, n1 and n2. Make a support.cluster.Cluster for any other shape."""
    return Cluster()
