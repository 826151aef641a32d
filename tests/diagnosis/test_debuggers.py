"""gdb drives the MPIR interface, and a real PMIx tool connects, holds and releases."""

import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from support import TESTS
from support.processes import HANG, finish, output, run, start, succeeded

HOST = socket.gethostname()
GDB = ["gdb", "-batch", "-nx", "-iex", "set debuginfod enabled off"]

PRINT_TABLE = r"""
set $rank = 0
while $rank < MPIR_proctable_size
printf "entry %d %s %d %s\n", $rank, MPIR_proctable[$rank].host_name, \
    MPIR_proctable[$rank].pid, MPIR_proctable[$rank].executable_name
set $rank = $rank + 1
end
"""

HOLD = """
break main
run
set var MPIR_being_debugged = 1
break MPIR_Breakpoint
continue
"""


@pytest.fixture
def script(keel, tmp_path):
    """Gives the words that run gdb on some commands."""
    if keel.sanitizer_flags:
        pytest.skip("sanitizers do not run under a debugger")
    if not shutil.which("gdb"):
        pytest.skip("gdb is not installed")

    def write(text):
        path = tmp_path / f"commands{len(list(tmp_path.iterdir()))}"
        path.write_text(text)
        return [*GDB, "-x", path]

    return write


def entries(text, start="entry"):
    return [line.split()[1:] for line in text.splitlines() if line.startswith(start + " ")]


def greeted(text, program, hosts):
    pids = dict(re.findall(r"^(\d+) (\d+)$", text, re.M))
    return [[str(rank), host, pids[str(rank)], str(program)] for rank, host in enumerate(hosts)]


def test_launch_across_hosts(keel, stuck, script, cluster):
    """A second gdb attaches to a held rank, as a parallel debugger's server would."""
    attach = shlex.join([*GDB, "-ex", "backtrace", "-p"])
    gdb = script(
        f"{HOLD}print MPIR_debug_state\nprint &MPIR_i_am_starter\n{PRINT_TABLE}"
        f'eval "shell {attach} %d", MPIR_proctable[1].pid\necho released\\n\ncontinue\n'
    )
    job = [keel.mpiexec, "-H", "n1:2,n2:1", "sh", "-c", '"$0" greets; true', stuck]
    held, released = succeeded(cluster.run(*gdb, "--args", *job), quiet=False).split("released\n")

    assert "$1 = 1\n" in held
    assert re.search(r"MPI_Init_thread .* main ", held, re.S)
    assert entries(held) == greeted(released, stuck, ["n1", "n1", "n2"])
    assert "exited normally" in released


def test_attach(keel, stuck, script):
    job = keel.start_job(2, stuck, "on-cue", stdin=subprocess.PIPE)
    greetings = job.stdout.readline() + job.stdout.readline()
    result = run(*script(PRINT_TABLE), "-p", job.pid)

    if "Operation not permitted" in result.stderr:
        pytest.skip("this user may not attach to processes")
    assert entries(result.stdout) == greeted(greetings, stuck, [HOST, HOST])
    succeeded(finish(job, "\n"))


def test_a_failure_stops_at_the_breakpoint(keel, stuck, script):
    gdb = script(
        f"{HOLD}continue\nprint MPIR_debug_state\nprint MPIR_debug_abort_string\ncontinue\n"
    )
    said = run(*gdb, "--args", keel.mpiexec, "-n", 2, stuck, "crashes").stdout

    assert re.search(r'\$1 = 2\n\$2 = .* "rank 1 on \S+ was killed by SIGSEGV', said)


def test_held_launches_on_a_loaded_machine(keel, stuck, script):
    launches = 1000 if os.environ.get("KEEL_TEST_FULL") else 8
    for _ in range(os.cpu_count()):
        start(sys.executable, "-c", "while True: pass")

    gdb = script(
        f"break main\nbreak MPIR_Breakpoint\nset $count = 0\nwhile $count++ < {launches}\n"
        "run\nset var MPIR_being_debugged = 1\ncontinue\ncontinue\nend\n"
    )
    words = ["-iex", "set auto-solib-add off", "--args", keel.mpiexec, "-n", 3, stuck, "greets"]
    said = succeeded(run(*gdb, *words, timeout=HANG + 4 * launches), quiet=False)

    assert said.count("Breakpoint 2, MPIR_Breakpoint") == launches
    assert said.count("exited normally") == launches


def test_each_rank_under_gdb(keel, stuck, script):
    result = keel.job(2, *script("run\nbacktrace\n"), "--args", stuck, "greets")
    assert result.stdout.count("exited normally") == 2

    result = keel.job(2, *script("run\nbacktrace\n"), "--args", stuck, "crashes")
    assert re.search(r"SIGSEGV.* crashes \(\) at \S*stuck\.c", result.stdout, re.S)


def test_a_rank_at_a_breakpoint_is_no_deadlock(keel, stuck, script):
    """Rank 1 has slept in its wait, and stops there when it is woken."""
    gdb = script(
        "set breakpoint pending on\nbreak sem_destroy\nrun\nshell sleep 0.7\ndelete\ncontinue\n"
    )
    sections = [stuck, "sleeps", ":", "-n", 1, *gdb, "--args", stuck, "sleeps"]
    result = keel.job(1, *sections, settings=["deadlock.delay=100ms"])

    assert re.search(r"Breakpoint 1.*exited normally", result.stdout, re.S)
    assert result.returncode == 0 and "deadlock" not in result.stderr


@pytest.fixture
def tool(keel):
    if not (keel.plugins / "kvs-pmix.ini").exists():
        pytest.skip("the pmix plugin was not built")
    flags = output("pkg-config", "--cflags", "--libs", "pmix").replace("-I", "-isystem").split()
    return keel.compile(TESTS / "diagnosis" / "tool.c", *flags, mpi=False)


def test_a_pmix_tool_releases_held_ranks(keel, stuck, tool, cluster, tmp_path):
    env = {"TMPDIR": tmp_path}
    (tmp_path / "precious").touch()
    job = cluster.start(keel.mpiexec, "--stop-in-init", "-H", "head,n1", stuck, "greets", env=env)

    assert f"held in MPI_Init, until a PMIx tool that connects to process {job.pid}" in (
        job.stderr.readline()
    )
    assert cluster.on("head", keel.bin / "keel-ps", job.pid).count("starting MPI") == 2

    tables = succeeded(cluster.run(tool, job.pid, "release", env=env))
    expected = greeted(succeeded(finish(job)), stuck, ["head", "n1"])
    assert entries(tables, "pmix.qry.ptable") == expected
    assert entries(tables, "pmix.qry.lptable") == expected[:1]
    assert list(tmp_path.iterdir()) == [tmp_path / "precious"]


@pytest.mark.parametrize("options", [["--pmix-tools"], []])
def test_a_pmix_tool_connects_only_on_request(keel, stuck, tool, tmp_path, options):
    env = {"TMPDIR": tmp_path}
    job = keel.start_job(2, *options, stuck, "poses", env=env)
    expected = greeted(job.stdout.readline() + job.stdout.readline(), stuck, [HOST, HOST])

    tables = run(tool, job.pid, env=env).stdout
    assert entries(tables, "pmix.qry.ptable") == (expected if options else [])

    job.terminate()
    assert finish(job).returncode == 128 + signal.SIGTERM


def test_pmix_tools_need_their_plugin(keel, stuck):
    result = keel.job(2, "--pmix-tools", stuck, "greets", settings=["kvs=^pmix"])

    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith('mpiexec: PMIx tools need the kvs plugin "pmix"')
