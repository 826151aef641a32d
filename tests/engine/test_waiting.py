"""Waiting ranks leave the processor to others, and always wake."""

import os
import re
import time
from pathlib import Path

from support import ROOT, TESTS
from support.processes import finish, output, succeeded, wait_until

HERE = TESTS / "engine"


def switches(pid):
    """How often all the threads of a process have been taken off a core."""
    text = "".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/status"))
    running = re.search(r"State:\s+R", text)
    return None if running else sum(map(int, re.findall(r"ctxt_switches:\s+(\d+)", text)))


def test_blocked_ranks_do_not_run(keel):
    job = keel.start_job(4, keel.compile(HERE / "blocked.c"), stdin=-1)
    pids = [int(job.stdout.readline()) for _ in range(4)]

    # ThreadSanitizer's own thread wakes ten times a second.
    def all_rest():
        before = [switches(pid) for pid in pids]
        time.sleep(0.05)
        return None not in before and before == [switches(pid) for pid in pids]

    assert wait_until(all_rest, "every rank to sleep undisturbed")
    succeeded(finish(job))


def test_crowded_ranks_give_way_at_once(keel):
    """A rank that spun would be switched out a few hundred times, by the scheduler's tick."""
    cores = sorted(os.sched_getaffinity(0))[:2]
    program = keel.compile(HERE / "barriers.c")
    result = keel.job(8, program, preexec_fn=lambda: os.sched_setaffinity(0, cores))
    assert sum(map(int, succeeded(result).split())) >= 6 * 10000


def test_doorbells_lose_no_wake_up(keel):
    sources = [ROOT / "libmpi/engine/bell.c", f"-I{ROOT / 'libmpi'}", f"-I{ROOT}/libcore/include"]
    output(keel.compile(HERE / "bell_race.c", *sources, "-lkeel-core", mpi=False))
