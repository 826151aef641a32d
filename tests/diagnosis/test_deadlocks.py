"""Real deadlocks draw one report, with the right content. Slow but correct programs draw none."""

import os
import signal
import subprocess
import time

import pytest

from support.processes import finish, run, succeeded

HASTY = ["deadlock.delay=100ms", "deadlock.action=end"]
HASTY_OPTIONS = [word for setting in HASTY for word in ("--set", setting)]
WORLD = "on MPI_COMM_WORLD"


def lines_of(result):
    first, *lines, last = result.stderr.splitlines()
    assert first == "mpiexec: deadlock: every rank has waited for 100ms, and nothing is on its way:"
    assert last.startswith('mpiexec: deadlock.action is "end"; ending ')
    assert result.returncode == 1
    return [line.strip() for line in lines]


def receiving(source, tag, call="MPI_Recv"):
    return f"in {call}, waiting for a message from {source} with tag {tag} {WORLD}"


def finalizing(number=1):
    return f"in MPI_Finalize, waiting for collective call {number} (MPI_Finalize) {WORLD}"


CYCLE = [
    f"rank 0: {receiving('rank 1', 7)}",
    f"rank 1: {receiving('rank 2', 7)}",
    f"rank 2: {receiving('rank 0', 7)}",
    "the cycle: rank 0 -> 1 -> 2 -> 0",
]

REPORTS = {
    "cycle": (3, CYCLE),
    "idle-worker": (3, CYCLE),
    "wrong-tag": (
        2,
        [
            f"rank 0: {finalizing()}",
            f"rank 1: {receiving('rank 0', 7)}",
            "the cycle: rank 0 -> 1 -> 0",
            f"at rank 1: an unmatched message of 4 bytes from rank 0 with tag 8 {WORLD} "
            "would fit, but for its tag",
            f"collective call 1 {WORLD}:",
            "rank 0: MPI_Finalize",
            "rank 1: not called yet",
        ],
    ),
    "head-to-head": (
        2,
        [
            f"rank 0: in MPI_Send, waiting for rank 1 to receive 1048576 bytes with tag 5 {WORLD}",
            f"rank 1: in MPI_Send, waiting for rank 0 to receive 1048576 bytes with tag 5 {WORLD}",
            "the cycle: rank 0 -> 1 -> 0",
        ],
    ),
    "finalized": (
        4,
        [
            f"ranks 0,2-3: {finalizing()}",
            f"rank 1: in MPI_Recv, waiting for a message from any rank with any tag {WORLD}",
            f"collective call 1 {WORLD}:",
            "ranks 0,2-3: MPI_Finalize",
            "rank 1: not called yet",
        ],
    ),
    "locks": (
        2,
        [
            "rank 0: in MPI_Win_lock, waiting for the lock of rank 1 on halo",
            "rank 1: in MPI_Win_lock, waiting for the lock of rank 0 on an unnamed window of 2",
        ],
    ),
    "partitioned": (
        2,
        [
            f"rank 0: {receiving('rank 1', 6, 'MPI_Wait')}",
            f"rank 1: {receiving('rank 0', 6, 'MPI_Wait')}",
            "the cycle: rank 0 -> 1 -> 0",
        ],
    ),
    "bridge-tags-differ": (
        2,
        [
            "rank 0: in MPI_Intercomm_create, waiting for rank 1",
            "rank 1: in MPI_Intercomm_create, waiting for rank 0",
            "the cycle: rank 0 -> 1 -> 0",
        ],
    ),
    "one-skips": (
        4,
        [
            "ranks 0-1,3: in MPI_Wait, waiting for collective call 1 (MPI_Iallreduce) on an "
            "unnamed communicator of 4",
            "rank 2: in MPI_Recv, waiting for a message from rank 0 with tag 1 on an unnamed "
            "communicator of 4",
            "the cycle: rank 0 -> 2 -> 0",
            "collective call 1 on an unnamed communicator of 4:",
            "ranks 0-1,3: MPI_Iallreduce of 8 bytes",
            "rank 2: not called yet",
        ],
    ),
}

# Where the rest of the report depends on the algorithm, or on the order of a hash table.
EXCERPTS = {
    "wrong-comm": (
        2,
        [
            "rank 1: in MPI_Probe, waiting for a message from rank 0 with tag 7 on rows?[2J%s",
            f"from rank 0 with tag 7 {WORLD} would fit, but for its communicator",
        ],
    ),
    "wrong-destination": (3, ["at rank 2: an unmatched", "would fit the receive of rank 1"]),
    "requests": (2, [receiving("rank 1", 1, "MPI_Waitall"), ", or for another request"]),
    "replace": (2, [receiving("rank 1", 2, "MPI_Sendrecv_replace"), "but for its tag"]),
    "barrier-against-bcast": (
        4,
        [
            f"the ranks differ in collective call 2 {WORLD}:",
            "rank 0: MPI_Barrier\nranks 1-3: MPI_Bcast of 8 bytes with root 0",
        ],
    ),
    "roots-differ": (2, ["differ", "rank 0: MPI_Bcast of 8 bytes with root 1"]),
    "barrier-against-finalize": (3, ["differ", "rank 0: MPI_Finalize\nranks 1-2: MPI_Barrier"]),
    "ended": (3, ["rank 0: ended\nranks 1-2: in MPI_Barrier", "rank 0: ended, so this call"]),
    "own-tags": (9, [f"ranks 0-8: in MPI_Recv (rank 0: {receiving('rank 1', 0)})"]),
}


@pytest.mark.parametrize("transport", ["shm", "tcp"])
@pytest.mark.parametrize("part", [*REPORTS, *EXCERPTS])
def test_report(keel, stuck, part, transport):
    ranks, expected = {**REPORTS, **EXCERPTS}[part]
    lines = lines_of(keel.job(ranks, stuck, part, settings=[*HASTY, f"transport={transport}"]))

    if part in REPORTS:
        assert lines == expected
    for excerpt in expected:
        assert excerpt in "\n".join(lines)


@pytest.fixture
def visible_threads(keel):
    if keel.is_portable or "-fsanitize=thread" in keel.sanitizer_flags:
        pytest.skip("this build cannot tell what the program's threads are doing")


@pytest.mark.usefixtures("visible_threads")
def test_other_threads_parked(keel, stuck):
    assert lines_of(keel.job(3, stuck, "threads-parked", settings=HASTY)) == CYCLE


@pytest.mark.usefixtures("visible_threads")
def test_every_thread_blocked(keel, stuck):
    first, *_ = lines_of(keel.job(2, stuck, "threads-blocked", settings=HASTY))

    assert sorted(first.removeprefix("rank 0: ").split("; another thread ")) == [
        receiving("rank 1", 7),
        receiving("rank 1", 8),
    ]


def test_many_ranks_take_few_lines(keel, stuck):
    ranks = 24 if keel.sanitizer_flags else 500

    assert lines_of(keel.job(ranks, stuck, "cycle", settings=HASTY)) == [
        f"ranks 0-{ranks - 1}: {receiving('rank+1', 7)}",
        "the cycle: rank 0 -> 1 -> 2 -> 3 -> 4 -> 5 -> 6 -> 7 -> ... -> "
        f"{ranks - 1} -> 0 ({ranks} ranks)",
    ]


def test_across_hosts(keel, stuck, cluster):
    words = [keel.mpiexec, *HASTY_OPTIONS, "--set", "launch.fanout=1", "-H", "head,n1,n2"]

    assert lines_of(cluster.run(*words, stuck, "cycle")) == CYCLE


@pytest.mark.usefixtures("plain_build")
def test_by_default_the_job_goes_on_waiting(keel, stuck):
    job = keel.start_job(3, stuck, "cycle")
    lines = [job.stderr.readline().strip() for _ in range(len(CYCLE) + 2)]

    assert lines[0].startswith("mpiexec: deadlock: every rank has waited for 5s")
    assert lines[1:-1] == CYCLE
    assert f'goes on waiting; "keel-ps --stack {job.pid}"' in lines[-1]
    assert f"{job.pid} 3 1 " in " ".join(run(keel.bin / "keel-ps").stdout.split())

    job.terminate()
    assert finish(job).returncode == 128 + signal.SIGTERM


def test_reported_once_or_never(keel, stuck):
    for delay, count in [("20ms", 1), ("0", 0)]:
        words = ["--timeout", 1, stuck, "cycle"]
        result = keel.job(2, *words, settings=[f"deadlock.delay={delay}"])

        assert result.returncode == 124
        assert result.stderr.count("mpiexec: deadlock") <= count


@pytest.mark.parametrize(
    "part", ["sleeps", "computes", "threads-late", "threads-time-out", "callback"]
)
def test_slow_programs_draw_none(keel, stuck, part):
    succeeded(keel.job(3, stuck, part, settings=HASTY))


def test_waiting_for_another_job_draws_none(keel, stuck):
    server = keel.start_job(2, stuck, "accepts", settings=HASTY)
    port = server.stdout.readline().strip()

    succeeded(keel.job(1, stuck, "connects", env={"PORT": port}, settings=HASTY))
    succeeded(finish(server))


def await_cue(job):
    """Gives rank 1's process, once that has been asleep for a while."""
    pids = dict(job.stdout.readline().split() for _ in range(2))
    time.sleep(0.05)
    return int(pids["1"])


def test_a_stopped_rank_draws_none(keel, stuck):
    job = keel.start_job(2, stuck, "on-cue", settings=HASTY, stdin=subprocess.PIPE)
    receiver = await_cue(job)

    os.kill(receiver, signal.SIGSTOP)
    print(file=job.stdin, flush=True)
    time.sleep(0.7)
    os.kill(receiver, signal.SIGCONT)
    succeeded(finish(job))


def test_a_message_on_its_way_draws_none(keel, stuck, cluster):
    """Only the ranks' own network is down: the remote shell needs none."""
    words = [keel.mpiexec, *HASTY_OPTIONS, "-H", "n1,n2", stuck, "on-cue"]
    job = cluster.start(*words, stdin=subprocess.PIPE)
    await_cue(job)

    cluster.unplug("n2")
    print(file=job.stdin, flush=True)
    time.sleep(0.7)
    cluster.plug("n2")
    succeeded(finish(job))
