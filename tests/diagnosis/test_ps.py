"""keel-ps, the table at a time limit, and the report of a crash."""

import os
import re
import shutil
import signal
import socket
import sys
from pathlib import Path

import pytest

from support.processes import finish, output, run, wait_until

HOST = socket.gethostname()
HEADING = ["RANK", "HOST", "PID", "RECEIVES", "SENDS", "UNEXPECTED", "STATE"]
WAITING = "in MPI_Recv, waiting for a message from rank 1 with tag 6 on MPI_COMM_WORLD"


def rows_of(table):
    heading, *rows = (line.split(None, len(HEADING) - 1) for line in table.splitlines())
    assert heading == HEADING
    return rows


def posed(pids, hosts=(HOST, HOST)):
    return [
        ["0", hosts[0], pids["0"], "2", "1", "3", WAITING],
        ["1", hosts[1], pids["1"], "0", "0", "1", "running; its latest call is MPI_Send"],
    ]


def pids_of(job):
    return dict(job.stdout.readline().split() for _ in range(2))


@pytest.fixture
def ps(keel):
    return keel.bin / "keel-ps"


@pytest.fixture
def posing(keel, stuck, ps):
    """A job whose ranks run behind a wrapper, and their process ids."""
    job = keel.start_job(2, "sh", "-c", '"$0" poses; true', stuck)
    pids = pids_of(job)
    wait_until(
        lambda: rows_of(output(ps, job.pid)) == posed(pids), "the ranks to strike their pose"
    )
    return job, pids


def summary_of(ps, job):
    rows = (line.split(None, 5) for line in output(ps).splitlines())
    return next((row for row in rows if row[0] == str(job.pid)), None)


def test_jobs_come_and_go(ps, stuck, posing):
    job, _ = posing
    _, ranks, hosts, age, state, command = summary_of(ps, job)

    assert (ranks, hosts, state) == ("2", "1", "running")
    assert re.fullmatch(r"0:\d\d:\d\d", age)
    assert command == f'sh -c "$0" poses; true {stuck}'

    job.terminate()
    finish(job)
    assert summary_of(ps, job) is None
    assert f"no job of yours runs here as {job.pid}" in run(ps, job.pid).stderr


def test_what_is_stopped(keel, ps, posing):
    job, pids = posing
    os.kill(int(pids["0"]), signal.SIGSTOP)
    state = "does not answer" if keel.is_portable else "stopped"
    expected = ["-", "-", "-", f"{state}; its latest call is MPI_Recv"]
    wait_until(lambda: rows_of(output(ps, job.pid))[0][3:] == expected)

    job.send_signal(signal.SIGSTOP)
    wait_until(lambda: summary_of(ps, job)[4] == "stopped")


def test_ranks_outside_mpi(keel, ps, stuck):
    job = keel.start_job(1, stuck, "greets", ":", "-n", 1, "sleep", 1000)
    expected = [
        "starting MPI, waiting for the other ranks or a debugger",
        "running; has not called MPI_Init",
    ]

    wait_until(lambda: summary_of(ps, job))
    wait_until(lambda: [row[-1] for row in rows_of(output(ps, job.pid))] == expected)


def test_stacks(ps, posing):
    if not shutil.which("eu-stack"):
        pytest.skip("eu-stack is not installed")
    job, pids = posing

    table, *stacks = output(ps, "--stack", job.pid).split("\n\nThe stack of rank ")
    assert rows_of(table) == posed(pids)
    assert re.search(r"^0:.*MPI_Recv.* poses\b.*stuck\.c:\d+", stacks[0], re.S)
    assert re.search(r"^1:.*pause.* poses\b", stacks[1], re.S)

    assert re.findall(r"stack of rank (\d+)", output(ps, "--stack", job.pid, 1)) == ["1"]


def test_across_hosts(keel, ps, stuck, cluster):
    job = cluster.start(keel.mpiexec, "--set", "launch.fanout=1", "-H", "n1,n2", stuck, "poses")
    expected = posed(pids_of(job), ["n1", "n2"])

    wait_until(lambda: rows_of(cluster.on("head", ps, job.pid)) == expected)
    assert "poses" in cluster.on("head", ps, "--stack", job.pid, 1)


def test_only_the_owner_can_ask(keel, posing):
    if os.geteuid() != 0:
        pytest.skip("only root can become another user")
    job, _ = posing
    start = f"keel-ps-0-{job.pid}-"

    if keel.is_portable:
        (address,) = map(str, Path("/tmp").glob(start + "*"))
    else:
        address = "\0" + re.search(start + r"\w+", Path("/proc/net/unix").read_text())[0]

    # This asks for the summary, as keel-ps does.
    script = f"""
import os, socket, sys
os.setuid(int(sys.argv[1]))
try:
    counter = socket.socket(socket.AF_UNIX)
    counter.connect({address!r})
    counter.sendall(bytes([0, 0, 0, 0, 0, 0, 0, 1]))
    print(b"poses" in counter.recv(4096))
except OSError:
    print(False)
"""
    assert output(sys.executable, "-c", script, 0) == "True\n"
    assert output(sys.executable, "-c", script, 65534) == "False\n"


def test_bad_usage(ps, posing):
    job, _ = posing

    for words, status, text in [
        (["--stack"], 2, "name one job"),
        ([job.pid, 0], 2, "ranks only after --stack"),
        (["first"], 2, '"first" is not the number of a job'),
        (["--stack", job.pid, 2], 1, "there is no rank 2; the job has 2"),
    ]:
        result = run(ps, *words)
        assert (result.returncode, result.stdout) == (status, "")
        assert text in result.stderr


def test_a_time_limit_shows_the_same(keel, stuck):
    def is_posed():
        job = keel.start_job(2, "--timeout", 1, stuck, "poses")
        result = finish(job)
        first, _, table = result.stderr.split("\n", 2)
        pids = dict(map(str.split, result.stdout.splitlines()))

        assert (result.returncode, first) == (
            124,
            "mpiexec: the time limit of 1 s is up; ending 2 ranks",
        )
        return len(pids) == 2 and rows_of(table) == posed(pids)

    # On a busy machine, the time may be up before they are ready.
    wait_until(is_posed)


def test_a_time_limit_on_a_program_without_mpi(keel):
    result = keel.job(3, "sleep", 1000, env={"MPIEXEC_TIMEOUT": 1})

    assert result.returncode == 124
    assert result.stderr.count("has not called MPI_Init") == 3


@pytest.mark.parametrize("wrapper", [[], ["sh", "-c", '"$0" "$1"; exit 9']])
def test_a_crash_names_the_last_call(keel, stuck, wrapper):
    result = keel.job(3, *wrapper, stuck, "crashes")
    fate = (
        "exited with status 9, without calling MPI_Finalize" if wrapper else "was killed by SIGSEGV"
    )

    assert result.returncode == (9 if wrapper else 128 + signal.SIGSEGV)
    assert f"mpiexec: rank 1 on {HOST} {fate}; its last MPI call was MPI_Allreduce" in result.stderr
