"""The first failure decides the status, and nothing outlives a job."""

import os
import signal
from pathlib import Path

import pytest

from support.processes import descendants, finish, succeeded, wait_until


def assert_one_message(result, status, *texts):
    assert (result.returncode, result.stderr.count("\n")) == (status, 1), result.stderr
    assert all(text in result.stderr for text in texts), result.stderr
    assert not descendants()


@pytest.mark.parametrize(
    ("how", "number", "status", "text"),
    [
        ("exit", 3, 3, "exited with status 3"),
        ("exit", 0, 1, "without calling MPI_Finalize"),
        ("signal", 9, 137, "was killed by SIGKILL"),
    ],
)
def test_a_failing_rank_ends_the_job(keel, actor, how, number, status, text):
    result = keel.job(4, actor, "fail", how, number)
    assert_one_message(result, status, "rank 1 on", text, "; ending the other 3 ranks")


@pytest.mark.parametrize(("code", "status"), [(5, 5), (0, 0), (256, 1), (-1, 255)])
def test_only_the_first_abort_shows(keel, actor, code, status):
    assert_one_message(keel.job(6, actor, "fail", "abort", code), status, "MPI_Abort")


def test_a_failure_after_finalize_lets_the_others_finish(keel, actor):
    result = keel.job(2, actor, "late")
    assert_one_message(result, 3, "rank 1 on")
    assert result.stdout == "0 went on\n"


def test_a_rank_that_never_calls_init(keel, actor):
    result = keel.job(2, actor, ":", "true")
    assert_one_message(result, 1, "rank 2 on", "without calling MPI_Init")


def test_a_second_program_on_one_rank_only(keel, actor):
    result = keel.job(1, "sh", "-c", '"$0"; "$0"', actor, ":", actor)
    assert_one_message(result, 1, "rank 1 on", "without calling MPI_Init")


def test_a_wrapper_cannot_hide_a_crash(keel, actor):
    result = keel.job(2, "sh", "-c", '"$0" fail exit 3; exec sleep 1000', actor)
    assert_one_message(result, 1, "rank 1 on", "without calling MPI_Finalize")


@pytest.mark.parametrize(
    ("command", "status", "text"),
    [
        (["no-such-program"], 127, '"no-such-program"'),
        (["/dev/null"], 126, "Permission denied"),
        (["--wdir", "/missing", "true"], 1, '"/missing"'),
    ],
)
def test_a_job_that_cannot_run_or_finish(keel, command, status, text):
    assert_one_message(keel.job(3, *command), status, text)


@pytest.mark.parametrize("victim", ["mpiexec", "daemon", "rank"])
@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP", "SIGKILL"])
def test_nothing_is_left(keel, actor, linux_only, victim, name):
    script = 'trap "" TERM; setsid sleep 1000 & sleep 1000 & exec "$0" hang'
    job = keel.start_job(3, "sh", "-c", script, actor, settings=["launch.grace=50ms"])
    rank, daemon = [job.stdout.readline() for _ in range(3)][0].split()

    number = getattr(signal, name)
    os.kill({"mpiexec": job.pid, "daemon": int(daemon), "rank": int(rank)}[victim], number)

    killed = (victim, name) == ("mpiexec", "SIGKILL")
    assert finish(job).returncode == (-number if killed else 128 + number)
    wait_until(lambda: not descendants(), "every process to end")


@pytest.mark.parametrize("victim", ["mpiexec", "daemon"])
def test_ranks_end_on_any_system(keel, actor, victim):
    job = keel.start_job(1, "sh", "-c", 'echo "$KEEL_JOB"; exec "$0" hang', actor)
    address = job.stdout.readline().strip()
    daemon = int(job.stdout.readline().split()[1])

    os.kill(daemon if victim == "daemon" else job.pid, signal.SIGKILL)
    assert finish(job).returncode != 0
    wait_until(lambda: not descendants(), "every process to end")
    assert not Path("/tmp", address).exists()


def test_a_successful_job_leaves_no_child(keel):
    script = "sleep 1000 & (sleep 0.05; echo late) &"
    result = keel.job(1, "sh", "-c", script, settings=["launch.grace=2s"])
    assert succeeded(result) == "late\n"
    wait_until(lambda: not descendants(), "every process to end")


def test_signals_reach_the_ranks_and_grace_lets_them_finish(keel):
    script = (
        "trap 'echo usr1' USR1; trap 'sleep 0.7; echo saved; exit' TERM; echo ready; "
        "while :; do sleep 0.05; done 2>/dev/null"
    )
    job = keel.start_job(1, "sh", "-c", script, settings=["launch.grace=100s"])
    assert job.stdout.readline() == "ready\n"

    job.send_signal(signal.SIGUSR1)
    assert job.stdout.readline() == "usr1\n"
    job.terminate()
    result = finish(job)
    assert (result.returncode, result.stdout) == (143, "saved\n")


def test_suspending_mpiexec_suspends_the_ranks(keel, actor):
    job = keel.start_job(1, actor, "hang")
    status = Path(f"/proc/{job.stdout.readline().split()[0]}/status")
    own_status = Path(f"/proc/{job.pid}/status")

    job.send_signal(signal.SIGTSTP)
    wait_until(lambda: all("(stopped)" in path.read_text() for path in (status, own_status)))
    job.send_signal(signal.SIGCONT)
    wait_until(lambda: "(stopped)" not in status.read_text())
    job.terminate()
    assert finish(job).returncode == 143


def test_a_failure_does_not_queue_behind_output(keel):
    job = keel.start_job(1, "yes", ":", "sh", "-c", "sleep 0.2; exit 4")
    assert "exited with status 4" in job.stderr.readline()
    assert finish(job).returncode == 4


def test_a_reader_that_leaves_ends_the_job(keel):
    job = keel.start_job(2, "yes")
    job.stdout.close()
    assert (job.stderr.read(), job.wait()) == ("", 128 + signal.SIGPIPE)
