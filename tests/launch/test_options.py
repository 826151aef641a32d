"""The command lines that users of other MPIs have."""

import os
import re
import shlex

import pytest

from support.processes import output, run, succeeded

TOPOLOGY = {"HWLOC_SYNTHETIC": "package:2 numa:2 core:2 pu:2"}


@pytest.fixture
def mpiexec(keel, tmp_path):
    def run_line(line, *words, **options):
        return run(keel.bin / "mpirun", *shlex.split(line), *words, cwd=tmp_path, **options)

    return run_line


def lines(result):
    return sorted(succeeded(result).splitlines())


@pytest.mark.parametrize(
    ("line", "size"),
    [
        ("--allow-run-as-root -np 2 -bind-to none -map-by slot -x PATH -mca pml ob1 "
         "-mca btl ^openib", 2),
        ("--np=3 --mca btl self,vader --map-by :OVERSUBSCRIBE --", 3),
        ("-H localhost:2,127.0.0.1,[::1]:2", 5),
        ("-ppn 3 -hosts localhost", 3),
        ("--map-by ppr:3:node", 3),
        ("--pernode", 1),
        ("-f hosts", 5),
    ],
)  # fmt: skip
def test_rank_counts(mpiexec, actor, tmp_path, line, size):
    (tmp_path / "hosts").write_bytes(b"\xef\xbb\xbf# a\r\nlocalhost\tslots=2\r\n\nme@localhost:3")
    assert lines(mpiexec(line, actor)) == [f"{rank} of {size}" for rank in range(size)]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_line_ends_change_nothing(mpiexec, tmp_path, ending):
    good = ["# a", "localhost slots=2 # b", "", "localhost:3"]
    (tmp_path / "good").write_bytes(ending.join(good).encode())
    (tmp_path / "bad").write_bytes(ending.join([*good, "localhost slots=x", ""]).encode())

    assert lines(mpiexec("-f good printenv KEEL_SIZE")) == ["5"] * 5
    assert "bad:5 " in mpiexec("-f bad true").stderr


def test_the_default_is_the_usable_cores(keel, linux_only):
    assert output("taskset", "-c", min(os.sched_getaffinity(0)), keel.mpiexec, "echo") == "\n"


def test_several_programs(mpiexec, member, tmp_path):
    (tmp_path / "programs").write_text(f"# two\n-n 1 '{member}'\n-np 2 {member} # more\n")
    for line in (f"-usize 9 {member} : -n 2 {member}", "-usize 9 --app programs"):
        assert [each[:5] for each in lines(mpiexec(line))] == ["0 0 9", "1 1 9", "2 1 9"]


def test_arguments_arrive_byte_for_byte(keel):
    words = [b"", b"a b", b"'\"$x", b"\xff\n", b"-n"]
    shown = succeeded(keel.job(1, "printf", "<%s>", *words, text=False))
    assert shown == b"".join(b"<%s>" % word for word in words)


def test_environment(mpiexec):
    show = "sh -c 'echo $KEEL_RANK $A $B $C'"
    line = f"-x A=1 -genv B 2 {show} : -env B=3 {show} : -envnone {show} : -envlist C {show}"
    assert lines(mpiexec(line, env={"C": "c"})) == ["0 1 2 c", "1 1 3 c", "2 1 2", "3 1 2 c"]

    names = "KEEL_SIZE KEEL_LOCAL_SIZE OMPI_COMM_WORLD_SIZE OMPI_COMM_WORLD_LOCAL_SIZE"
    assert lines(mpiexec(f"-n 2 printenv {names}")) == ["2"] * 8
    names = "KEEL_LOCAL_RANK OMPI_COMM_WORLD_RANK OMPI_COMM_WORLD_LOCAL_RANK MPI_LOCALRANKID"
    assert lines(mpiexec(f"-n 2 printenv {names}")) == ["0"] * 4 + ["1"] * 4
    assert lines(mpiexec("-n 1 -genvnone --set kvs=hash printenv KEEL_KVS")) == ["hash"]


def test_folders(mpiexec, tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner/where").write_text("#!/bin/sh\npwd\n")
    (tmp_path / "inner/where").chmod(0o755)

    shown = lines(mpiexec("-wdir inner where : -path inner where"))
    assert shown == [str(tmp_path), str(tmp_path / "inner")]


@pytest.mark.parametrize(
    ("line", "cpus"),
    [
        ("-n 3 --bind-to core", "0-1 2-3 4-5"),
        ("-n 2 --bind-to hwthread", "0 1"),
        ("-n 3 --bind-to socket", "0-7 8-15 0-7"),
        ("-n 3 --map-by socket --bind-to core", "0-1 8-9 2-3"),
        ("-n 3 --map-by core --bind-to numa", "0-3 0-3 4-7"),
        ("-n 2 --map-by core --bind-to hwthread", "0 2"),
        ("-n 2 --map-by slot:PE=3", "0-5 6-11"),
        ("--map-by ppr:2:socket --bind-to core", "0-1 2-3 8-9 10-11"),
        ("-n 4 --map-by socket --bind-to core --rank-by core", "0-1 2-3 8-9 10-11"),
        ("--map-by ppr:2:socket --bind-to core --rank-by socket", "0-1 8-9 2-3 10-11"),
        ("-n 5 --bind-to core --rank-by numa", "0-1 4-5 8-9 2-3 6-7"),
        ("--cpu-set 1,6", "2-3,12-13 2-3,12-13"),
        ("-n 3 --cpu-set 1,6 --bind-to core", "2-3 12-13 2-3"),
    ],
)
def test_binding(mpiexec, line, cpus):
    result = mpiexec(f"{line} --report-bindings true", env=TOPOLOGY)
    assert (result.returncode, re.findall(r"CPUs (.*)", result.stderr)) == (0, cpus.split())


def test_binding_is_real(mpiexec):
    shown = lines(mpiexec("-n 2 --bind-to hwthread grep Cpus_allowed_list /proc/self/status"))
    assert all(line.split()[1].isdigit() for line in shown)
    assert len(set(shown)) == min(2, len(os.sched_getaffinity(0)))


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("", "no program to run"),
        ("true :", "no program to run"),
        ("-n", "-n needs N"),
        ("-n 0 true", 'not "0"'),
        ("-n 99999 true", "at most 16384 ranks"),
        ("--hostfil x true", "did you mean --hostfile?"),
        ("--bind-to cor true", 'did you mean "core"?'),
        ("--cpu-set 0- true", "--cpu-set needs"),
        ("-n 1 --cpu-set 8000 true", "does not exist"),
        ("-launcher fork -H localhost,n1 true", 'no installed launcher reaches the host "n1"'),
        ("-H -oProxyCommand=x true", "is not the name of a host"),
        ("-H 'n1;x' true", "is not the name of a host"),
        ("-H n[1-99999] true", "at most 16384 hosts"),
        ("-H n[3-1] true", 'not "1"'),
        ("-H n[1 true", "no closing bracket"),
        ("-H localhost:2 -n 3 --map-by :nooversubscribe true", "more than its slots"),
        ("-f bad true", "bad:2"),
        ("-f missing true", "No such file"),
        ("-n 2 --stdin 2 true", "--stdin names rank 2"),
        ("--mca btl bogus true", "bogus"),
        ("--set launch.grac=1s true", 'did you mean "launch.grace"?'),
    ],
)
def test_refusals(mpiexec, tmp_path, line, text):
    (tmp_path / "bad").write_text("localhost\nlocalhost slots=many\n")
    result = mpiexec(line)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert text in result.stderr


def test_help_and_version(mpiexec):
    assert "--bind-to LEVEL" in succeeded(mpiexec("--help"))
    assert re.fullmatch(r"mpiexec \(Keel MPI\) \d+\.\d+\.\d+\n", succeeded(mpiexec("--version")))
