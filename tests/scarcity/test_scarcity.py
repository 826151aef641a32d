"""Without memory or descriptors a job still gives right results, or ends and says what it lacks.

KEEL_TEST_FULL=1 fails each allocation in turn, and not a sample of them."""

import os
import random
import re

import pytest

from support import TESTS
from support.processes import succeeded

HERE = TESTS / "scarcity"
SAMPLE = 50
TRANSPORTS = ["shm,tcp", "tcp"]

# The last two are the C library's ways to say it.
LACK_OF_MEMORY = "memory|no room|more than can be had|shared object|temporarily unavailable"

pytestmark = pytest.mark.usefixtures("plain_build")


@pytest.fixture
def tour(keel, tmp_path):
    program = keel.compile(HERE / "tour.c")

    def run(transport, *arguments, **env):
        settings = [f"transport={transport}", "deadlock.action=end", "transport.tcp.outage=1s"]
        return keel.job(2, program, *arguments, settings=settings, env=env, cwd=tmp_path)

    return run


def check_graceful(results, cause):
    def is_graceful(result):
        said = result.stderr
        has_crashed = re.search("killed by SIG|not true|, not -?[0-9]|deadlock", said)
        return result.returncode == 0 or (
            0 < result.returncode < 128 and not has_crashed and re.search(cause, said)
        )

    faults = [f"{key}: {it.stderr!r}" for key, it in results.items() if not is_graceful(it)]
    assert any(result.returncode for result in results.values())
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


@pytest.mark.parametrize("lasts", [0, 10**9], ids=["once", "for good"])
@pytest.mark.parametrize(
    ("victim", "transport"), [*((1, each) for each in TRANSPORTS), ("mpiexec", "shm,tcp")]
)
def test_memory(keel, tour, victim, transport, lasts, tmp_path):
    miser = keel.compile(HERE / "miser.c", "-shared", "-fPIC", mpi=False)
    env = {"LD_PRELOAD": miser, "MISER_VICTIM": victim}
    succeeded(tour(transport, MISER_TALLY=tmp_path / "tally", **env))
    numbers = range(1, (tmp_path / "tally").stat().st_size + 1)
    if not os.environ.get("KEEL_TEST_FULL"):
        numbers = random.Random(lasts).sample(numbers, SAMPLE)

    results = {n: tour(transport, MISER_FIRST=n, MISER_LAST=n + lasts, **env) for n in numbers}
    check_graceful(results, LACK_OF_MEMORY)


@pytest.mark.parametrize("moment", ["early", "late"])
@pytest.mark.parametrize("transport", TRANSPORTS)
def test_descriptors(tour, transport, moment):
    results = {count: tour(transport, moment, count) for count in range(16)}

    succeeded(results[15])
    check_graceful(results, "Too many open files|no descriptor is left")
