"""Whatever dies, wherever and whenever, the job ends on every host and says why."""

import contextlib
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.cluster import Cluster
from support.processes import alive, finish, succeeded, wait_until

OUTAGE = ["--set", "transport.tcp.outage=2s"]


def name_of(pid):
    try:
        return Path(f"/proc/{pid}/comm").read_text().strip()
    except OSError:
        return ""


def processes(cluster, name, host):
    network = os.readlink(f"/proc/{cluster.pids[host]}/ns/net")
    named = [pid for pid in cluster.strays() if name_of(pid) == name]
    return [pid for pid in named if os.readlink(f"/proc/{pid}/ns/net") == network]


def start_waiting(cluster, keel, *words, ranks):
    job = cluster.start(keel.mpiexec, "-n", ranks, *words)
    for _ in range(ranks):
        assert job.stdout.readline()
    return job


def all_gone(cluster):
    wait_until(lambda: not cluster.strays(), "the job's last process to end")


@pytest.mark.parametrize("servers", [None, "ssh"])
def test_each_kind_of_process_killed(keel, actor, servers):
    cluster = Cluster(servers=servers)
    words = ["--set", "launch.fanout=1", "-H", "head,n1,n2", "sh", "-c"]
    words += ['sleep 999 & exec "$0" hang', actor]
    victims = [("actor", "n2"), ("mpiexec", "head")]
    if not keel.is_portable:
        victims += [("keel-daemon", host) for host in ("head", "n1", "n2")]
        victims += [("keel-relay", "n1"), ("keel-relay", "n2")]
    victims += [("ssh", "head"), ("ssh", "n1")] if servers else []

    for name, host in victims:
        job = start_waiting(cluster, keel, *words, ranks=3)
        (victim,) = [job.pid] if name == "mpiexec" else processes(cluster, name, host)
        os.kill(victim, signal.SIGKILL)
        result = finish(job)

        blamed = {"head": "n1", "n1": "n2"}[host] if name == "ssh" else host
        assert result.returncode != 0
        if name != "mpiexec":
            assert result.stderr.count("\n") == 1 and f"on {blamed}" in result.stderr, (name, host)
        all_gone(cluster)


@pytest.mark.usefixtures("plain_build")
def test_any_process_killed_at_any_moment(keel, actor):
    cluster = Cluster(4)
    generator = random.Random(5)
    words = ["--set", "launch.fanout=2", "-H", "head,n[1-4]:2", actor, "hang"]

    for _ in range(40):
        job = cluster.start(keel.mpiexec, *words)
        time.sleep(generator.random() ** 2 * 0.06)
        with contextlib.suppress(ProcessLookupError):
            os.kill(generator.choice(cluster.strays()), signal.SIGKILL)

        assert finish(job).returncode != 0
        all_gone(cluster)


def test_signals_and_failures_cross_hosts(keel, cluster, actor):
    hosts = ["-H", "n1,n2"]
    job = start_waiting(cluster, keel, *hosts, actor, "hang", ranks=2)
    job.send_signal(signal.SIGINT)
    assert finish(job).returncode == 130

    for words, status, text in [
        ([actor, "fail", "signal", 11], 139, "rank 1 on n2 was killed by SIGSEGV"),
        ([actor, "fail", "abort", 7], 7, "MPI_Abort"),
        ([actor, "late"], 3, "rank 1 on n2 exited with status 3"),
        ([actor, ":", "true"], 1, "rank 1 on n2 exited without calling MPI_Init"),
    ]:
        env = {"ASAN_OPTIONS": "handle_segv=0"}
        result = cluster.run(keel.mpiexec, *hosts, *words, env=env)
        assert (result.returncode, result.stderr.count("\n")) == (status, 1), result.stderr
        assert text in result.stderr
        assert cluster.strays() == []


@pytest.fixture
def watched(keel):
    if keel.is_portable:
        pytest.skip("the portable build cannot ask the kernel about another process's connection")
    return Cluster(servers="ssh")


def test_an_unplugged_host_ends_the_job_on_both_sides(keel, watched, actor):
    job = start_waiting(watched, keel, *OUTAGE, "-H", "n1,n2", actor, "hang", ranks=2)
    watched.unplug("n2")

    result = finish(job)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "the host n2 has not answered" in result.stderr

    # sshd keeps its end for as long as TCP does.
    wait_until(lambda: {name_of(pid) for pid in watched.strays()} <= {"sshd"}, "n2's side to end")


def test_a_short_outage_is_survived(keel, watched):
    words = ["-H", "n1,n2", "--stdin", "all", "sh", "-c", "echo; cat"]
    job = watched.start(keel.mpiexec, *words, stdin=subprocess.PIPE)
    assert job.stdout.readline() == job.stdout.readline() == "\n"

    watched.unplug("n2")
    print("sent in the dark", file=job.stdin, flush=True)
    time.sleep(2)
    watched.plug("n2")
    assert succeeded(finish(job, "")) == "sent in the dark\n" * 2


@pytest.mark.usefixtures("plain_build")
def test_a_stopped_process_is_not_a_dead_host(keel, watched, actor):
    words = [*OUTAGE, "--set", "deadlock.delay=0", "-H"]
    jobs = [start_waiting(watched, keel, *words, at, actor, "hang", ranks=1) for at in ("n1", "n2")]
    stopped = [jobs[0].pid, *processes(watched, "keel-relay", "n2")]
    everybody = watched.strays()

    for number, pause in (signal.SIGSTOP, 5), (signal.SIGCONT, 0.3):
        for pid in stopped:
            os.kill(pid, number)
        time.sleep(pause)
    assert all(map(alive, everybody))

    for job in jobs:
        job.terminate()
        assert finish(job).stderr == "mpiexec: received SIGTERM; ending 1 rank\n"
