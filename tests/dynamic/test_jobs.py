"""Jobs start, find and outlive each other, and no failure among them hangs or leaves a process."""

import os
import signal
import socket

import pytest

from support import TESTS
from support.processes import descendants, finish, output, start, succeeded, wait_until


@pytest.fixture
def roles(keel, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return keel.compile(TESTS / "dynamic/roles.c")


def line_of(process):
    return process.stdout.readline().strip()


def test_a_program_spawns_without_mpiexec(roles):
    assert len(output(roles, "spawn", "mix").split()) == 2


def test_without_mpiexec_the_universe_is_the_allowed_cpus(roles):
    assert int(output(roles, "universe")) == len(os.sched_getaffinity(0))


def test_spawning_onto_other_hosts(keel, roles, cluster, tmp_path):
    command = [keel.mpiexec, "-H", "head:1,n1:2", roles, "spawn", "mix", "n2,n1"]
    assert sorted(succeeded(cluster.run(*command, cwd=tmp_path)).split()) == ["n1", "n2"]


def test_rounds_of_spawning_leave_no_descriptor_or_thread(roles):
    assert output(roles, "loop", 40) == ""


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_launch_and_its_names_last_as_long_as_its_spawned_jobs(keel, roles, ranks):
    launcher = [keel.mpiexec, "-n", ranks] if ranks else []
    assert output(*launcher, roles, "spawn", "linger") == "still here\n"


@pytest.mark.parametrize(
    "command, reason",
    [
        ("no-such-program", "was not found"),
        ("/dev/null", "cannot be run"),
        ("true", "ended without calling MPI_Init"),
        ("false", "did not start (status 1)"),
    ],
)
def test_a_spawn_that_fails_is_an_error_on_all_parents(keel, roles, command, reason):
    said = succeeded(keel.job(2, roles, "try", command), quiet=False)
    assert f'"{command}" {reason}' in said


def test_spawning_says_that_it_needs_a_network_transport(keel, roles):
    said = succeeded(keel.job(2, roles, "try", roles, settings=["transport=shm"]))
    assert "KEEL_TRANSPORT" in said


def test_a_childs_crash_fails_the_launch(keel, roles):
    result = keel.job(2, roles, "spawn", "crash")
    assert result.returncode == 128 + signal.SIGKILL
    assert "SIGKILL" in result.stderr and "a job that it spawned has failed" in result.stderr


def test_a_childs_abort_ends_the_parents(keel, roles):
    assert keel.job(2, roles, "spawn", "abort").returncode == 7


# Two launchers, two daemons, one parent and two children.
@pytest.mark.parametrize("victim", range(7))
def test_killing_any_process_ends_them_all(keel, roles, victim):
    if keel.is_portable:
        pytest.skip("a portable build cannot tie a child's life to its parent's")

    job = keel.start_job(1, roles, "spawn", "wait")
    assert [line_of(job), line_of(job)] == ["waiting"] * 2

    processes = sorted(descendants())
    assert len(processes) == 7
    os.kill(processes[victim], signal.SIGKILL)

    assert finish(job).returncode != 0
    wait_until(lambda: not descendants(), "the jobs to end")


def test_separate_jobs_connect_by_the_ports_name(keel, roles):
    server = keel.start_job(2, roles, "serve", "mix")
    port = line_of(server)
    assert succeeded(keel.job(3, roles, "call", port + "\n", "mix")) == ""
    succeeded(finish(server))

    assert "it has ended" in succeeded(keel.job(2, roles, "call", port, "mix"))


def test_jobs_of_different_shapes_connect_across_hosts(keel, roles, cluster, tmp_path):
    server = cluster.start(keel.mpiexec, "-H", "n1:2,n2:2", roles, "serve", "mix", cwd=tmp_path)
    assert succeeded(cluster.run(roles, "call", line_of(server), "mix", cwd=tmp_path)) == ""
    succeeded(finish(server))


def test_the_death_of_a_connected_job_ends_the_other(keel, roles):
    server = start(roles, "serve", "wait")
    client = keel.start_job(2, roles, "call", line_of(server), "wait")
    assert line_of(server) == line_of(client) == "waiting"
    server.kill()

    result = finish(client)
    assert result.returncode != 0
    assert "lost contact with rank 0 of a connected job" in result.stderr


def test_joining_over_a_socket(roles):
    one, other = socket.socketpair()
    with one, other:
        first = start(roles, "join", one.fileno(), pass_fds=[one.fileno()])
        output(roles, "join", other.fileno(), "high", pass_fds=[other.fileno()])
    succeeded(finish(first))
