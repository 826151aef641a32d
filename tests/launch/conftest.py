from pathlib import Path

import pytest

from support.processes import run

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def actor(keel):
    return keel.compile(HERE / "actor.c")


@pytest.fixture(scope="session")
def member(keel):
    return keel.compile(HERE / "member.c", "-lkeel-runtime", mpi=False)


@pytest.fixture(scope="session")
def linux_only(keel):
    """Skips a test of what the portable build cannot promise."""
    if keel.is_portable:
        pytest.skip("the portable build makes no Linux-only calls")


@pytest.fixture(scope="session")
def private_host():
    """Runs a shell line and then a command, with mounts, a name and a network of their own."""
    unshare = ["unshare", "--map-root-user", "--mount", "--uts", "--net"]
    if run(*unshare, "true").returncode != 0:
        pytest.skip("this system allows no namespaces")

    def run_there(prepare, *command, **options):
        return run(*unshare, "sh", "-ec", f'{prepare}; exec "$@"', "sh", *command, **options)

    return run_there
