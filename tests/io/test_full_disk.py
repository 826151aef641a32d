"""A full disk is MPI_ERR_NO_SPACE on each rank that loses data."""

import pytest

from support import TESTS
from support.processes import run, succeeded

PROGRAM = TESTS / "io" / "full.c"


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_device_that_takes_nothing(keel, ranks):
    succeeded(keel.job(ranks, keel.compile(PROGRAM), "/dev/full"))


@pytest.mark.parametrize("ranks", [1, 3])
def test_a_disk_that_fills_up(keel, ranks, tmp_path):
    mount = 'mount -t tmpfs -o size=200k small "$0" && exec "$@"'
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c", mount, tmp_path]
    succeeded(run(*private, keel.mpiexec, "-n", ranks, keel.compile(PROGRAM), tmp_path / "file"))
