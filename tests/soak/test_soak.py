"""Random correct programs, while ranks are stopped and continued and connections are killed.

KEEL_TEST_SOAK is the number of seconds for each test, and KEEL_TEST_SEED picks the programs."""

import contextlib
import os
import random
import signal
import statistics
import time
from collections import defaultdict

import pytest

from support import TESTS
from support.processes import HANG, finish, succeeded

SEED = int(os.environ.get("KEEL_TEST_SEED", "1"))

# Any report of a deadlock would be false, and fails the test by being on stderr.
WATCHFUL = ["--set", "deadlock.delay=50ms"]


@pytest.fixture
def soak(keel):
    first, *others = sorted((TESTS / "soak").glob("*.c"))
    return keel.compile(first, *others)


@pytest.fixture
def seconds(keel):
    is_plain = not keel.sanitizer_flags and not keel.is_portable
    return float(os.environ.get("KEEL_TEST_SOAK", 15 if is_plain else 2))


def footprints(log):
    """For each process, its heap and its shared memory in kB and its descriptors, act by act."""
    series = defaultdict(list)
    for line in log.read_text().splitlines(keepends=True):
        if line.endswith("\n"):
            _, pid, *figures = map(int, line.split())
            series[pid].append(figures)
    return series


def torment(job, log, seconds, kill_connections):
    generator = random.Random(SEED)
    deadline = time.monotonic() + seconds + HANG
    pids = []

    while job.poll() is None and time.monotonic() < deadline:
        time.sleep(generator.uniform(0.02, 0.3))
        pids = pids or list(footprints(log))
        if pids and generator.random() < 0.5:
            victim = generator.choice(pids)
            with contextlib.suppress(ProcessLookupError):
                os.kill(victim, signal.SIGSTOP)
                time.sleep(generator.uniform(0, 0.1))
                os.kill(victim, signal.SIGCONT)
        elif kill_connections:
            kill_connections(generator)
    succeeded(finish(job, timeout=1))


def check_flat(keel, log, ranks):
    """Pools grow to their high-water marks, so the second quarter is compared with the last."""
    series = footprints(log)
    assert len(series) == ranks

    for acts in series.values():
        quarter = len(acts) // 4
        for column, slack in enumerate([4096, 4096, 2 * ranks]):
            if quarter > 0 and (column == 2 or not (keel.sanitizer_flags or keel.is_portable)):
                early, late = acts[quarter : 2 * quarter], acts[-quarter:]
                sizes = [statistics.median(act[column] for act in part) for part in (early, late)]
                assert sizes[1] <= sizes[0] + slack, (column, sizes)


def test_on_one_host(keel, soak, seconds, tmp_path):
    log = tmp_path / "log"
    with open(log, "w") as file:
        job = keel.start_job(3, *WATCHFUL, soak, SEED, seconds, stdout=file, cwd=tmp_path)

    torment(job, log, seconds, None)
    check_flat(keel, log, 3)


def test_on_two_hosts(keel, soak, seconds, cluster, tmp_path):
    log = tmp_path / "log"
    with open(log, "w") as file:
        words = [keel.mpiexec, *WATCHFUL, "-H", "n1:2,n2:2", soak, SEED + 1, seconds]
        job = cluster.start(*words, stdout=file, cwd=tmp_path)

    def kill_connections(generator):
        cluster.run("ss", "-HKt", "state", "established", host=generator.choice(cluster.hosts))

    torment(job, log, seconds, kill_connections)
    check_flat(keel, log, 4)
