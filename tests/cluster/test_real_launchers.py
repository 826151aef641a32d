"""Jobs under the real sshd, Slurm, Grid Engine and Hydra."""

import os
import re
import shlex
import subprocess
from pathlib import Path
from subprocess import CompletedProcess

import pytest

from support.cluster import Cluster
from support.processes import finish, run, succeeded, wait_until

LOG = {"KEEL_LOG": "transport=debug,launcher=debug,kvs=debug"}
TWO_BY_TWO = "n1/2 n1/2 n2/2 n2/2\n"


def check_census(result, expected):
    """Also holds that shared memory serves within each host, and TCP between them."""
    assert succeeded(result, quiet=False) == expected
    hosts = expected.split()
    links = re.findall(r"rank (\d+).*rank (\d+) is reached through (\w+)", result.stderr)

    assert {used for _, _, used in links} == ({"shm", "tcp"} if len(set(hosts)) > 1 else {"shm"})
    for one, other, used in links:
        assert used == ("shm" if hosts[int(one)] == hosts[int(other)] else "tcp")


def started(log):
    return sorted(re.findall(r"starting (\S+) through (\w+)", log))


def test_ssh(keel, census):
    cluster = Cluster(servers="ssh")
    for fanout, logins in (32, [("n1", "ssh"), ("n2", "ssh")]), (1, [("n1", "ssh")]):
        options = ["--set", f"launch.fanout={fanout}", "-H", "root@n1:2,n2:2"]
        result = cluster.run(keel.mpiexec, *options, census, env=LOG)
        check_census(result, TWO_BY_TWO)
        assert started(result.stderr) == logins


def test_ssh_with_only_ipv6(keel, census):
    cluster = Cluster(ipv6=True, servers="ssh")
    result = cluster.run(keel.mpiexec, "-H", "[fd77::1]:2,n2:2", census, env=LOG)
    check_census(result, TWO_BY_TWO)


def test_everything_arrives_over_ssh_byte_for_byte(keel, tmp_path):
    cluster = Cluster(servers="ssh")
    folder = tmp_path / "a b'c\"$d!\\"
    copy = keel.copy_to(folder / "keel")
    words = [b"", b"a b", b"'\"$x `y`", b"\xff\n", b"-n", b"*"]
    show = 'printf "<%s>" "$PWD" "$ODD" "$@"; cat'
    options = {"cwd": folder, "env": {"ODD": "1\n'2 \"$3"}, "text": False}
    data = bytes(range(256)) * 999 + b"\n~.\n"

    result = cluster.run(copy.mpiexec, "-H", "n1", "sh", "-c", show, "sh", *words, input=data,
                         **options)  # fmt: skip
    expected = [bytes(folder), b"1\n'2 \"$3", *words]
    assert succeeded(result) == b"".join(b"<%s>" % word for word in expected) + data

    result = cluster.run(keel.mpiexec, "--prefix", copy.prefix, "-H", "n1", "sh", "-c",
                         "readlink /proc/$PPID/exe")  # fmt: skip
    assert succeeded(result) == f"{copy.mpiexec}\n"


def test_the_secret_is_shared_and_shown_nowhere(keel, member):
    cluster = Cluster(servers="ssh")
    secrets = set()

    for _ in range(2):
        words = ["--set", "log=debug", "-H", "head,n1,n2", member, "secret"]
        job = cluster.start(keel.mpiexec, *words, stdin=subprocess.PIPE)
        (secret,) = {job.stdout.readline().strip() for _ in range(3)}
        secrets.add(secret)

        files = [
            f"/proc/{pid}/{name}" for pid in cluster.strays() for name in ("cmdline", "environ")
        ]
        seen = run("cat", *files, text=False).stdout + finish(job, "").stderr.encode()
        assert b"--keel-daemon" in seen and job.returncode == 0
        assert secret.encode() not in seen.lower() and bytes.fromhex(secret) not in seen
    assert len(secrets) == 2


def test_a_failed_start_names_host_and_cause(keel):
    cluster = Cluster(3, servers="ssh")
    cluster.on("head", "ip", "route", "add", "unreachable", "10.77.0.9")

    for line, host, cause in [
        ("-H n1,10.77.0.9 true", "10.77.0.9", "No route to host"),
        ("-H n1,n3 sleep 999", "n3", "Connection refused"),
        ("-H n1,n3 --set launch.fanout=1 sleep 999", "n3", "Connection refused"),
        ("-H n1,absent sleep 999", "absent", "Could not resolve"),
        ("-H n1,nobody@n2 sleep 999", "n2", "Permission denied"),
        ("-H n2 --prefix /absent true", "n2", "/absent/bin/mpiexec"),
        ("-H n2 -launcher-exec absent-shell true", "n2", 'cannot run "absent-shell"'),
        ("-H n2:2 absent-program", "n2", 'cannot find the program "absent-program"'),
        ("-H n2 -wdir /absent true", "n2", 'cannot enter the folder "/absent"'),
    ]:
        result = cluster.run(keel.mpiexec, *line.split())
        assert (result.returncode != 0, result.stderr.count("\n")) == (True, 1), result.stderr
        assert f"on {host}" in result.stderr and cause in result.stderr
        wait_until(lambda: not cluster.strays(), "the last process to end")


def test_mpiexec_in_a_slurm_allocation(keel, census, actor, tmp_path):
    cluster = Cluster(servers="slurm")
    shape = ["--nodes=2", "--ntasks-per-node=2", "--quiet"]

    result = cluster.run("salloc", *shape, keel.mpiexec, census, env=LOG)
    check_census(result, TWO_BY_TWO)
    assert started(result.stderr) == [("n1", "slurm"), ("n2", "slurm")]

    data = bytes(range(256)) * 999
    result = cluster.run("salloc", *shape, keel.mpiexec, "-n", 1, "cat", input=data, text=False)
    assert succeeded(result) == data

    result = cluster.run("salloc", *shape, keel.mpiexec, actor, "fail", "signal", 9)
    assert (result.returncode, "rank 1 on n1 was killed" in result.stderr) == (137, True)

    line = shlex.join([str(keel.mpiexec), "--map-by", "node", str(census)])
    cluster.run("sbatch", *shape, "-o", "out", "-e", "log", "--wrap", f"{line}; touch done",
                cwd=tmp_path, env=LOG)  # fmt: skip
    wait_until((tmp_path / "done").exists, "the batch job")
    assert (tmp_path / "out").read_text() == "n1/2 n2/2 n1/2 n2/2\n"
    assert started((tmp_path / "log").read_text()) == [("n1", "local"), ("n2", "slurm")]


def check_direct_start(keel, launch, plugin, census, member, actor):
    """`launch` runs a command as two ranks on n1 and then two on n2."""
    result = launch(census, env=LOG)
    check_census(result, TWO_BY_TWO)
    assert result.stderr.count(f'has joined through "{plugin}"') == 4

    one_cpu = ["taskset", "-c", min(os.sched_getaffinity(0))]
    members = sorted(
        line.split() for line in succeeded(launch(*one_cpu, member, "check")).splitlines()
    )
    assert [words[0] for words in members] == list("0123")
    assert {words[3] for words in members} == {"cores"} or keel.is_portable

    secrets = re.findall("[0-9a-f]{64}", succeeded(launch(member, "secret")))
    assert len(secrets) == 4 and len(set(secrets)) == 1 and int(secrets[0], 16)

    # A rank's own child is a job of one.
    assert succeeded(launch(actor, "nest", actor)).count("0 of 1") == 4

    for how, text in [("abort", "MPI_Abort"), ("return", "rank 1 exited without calling MPI_Fin")]:
        result = launch(actor, "fail", how, 7)
        assert (result.returncode != 0, text in result.stderr) == (True, True), result.stderr


@pytest.mark.parametrize(("mode", "plugin"), [("pmi2", "pmi"), ("pmix", "pmix")])
def test_srun(keel, census, member, actor, mode, plugin):
    if not (keel.plugins / f"kvs-{plugin}.so").exists():
        pytest.skip(f"Keel was built without {plugin}")
    cluster = Cluster(servers="slurm")
    leaks = Path(__file__).with_name("libpmix.supp")
    cluster.env["LSAN_OPTIONS"] = f"suppressions='{leaks}':print_suppressions=0"

    def launch(*command, **options):
        shape = ["--nodes=2", "--ntasks-per-node=2", "--quiet"]
        return cluster.run("srun", f"--mpi={mode}", *shape, *command, **options)

    check_census(launch("--distribution=cyclic", census, env=LOG), "n1/2 n2/2 n1/2 n2/2\n")
    check_direct_start(keel, launch, plugin, census, member, actor)

    result = launch("--mpi=none", census)
    assert (result.returncode != 0, result.stdout, result.stderr.count("keel:")) == (True, "", 1)


@pytest.fixture
def hydra():
    prefix = os.environ.get("KEEL_TEST_MPICH")
    if not prefix:
        pytest.skip("KEEL_TEST_MPICH does not name an installed MPICH")
    return Path(prefix, "bin", "mpiexec")


def test_hydra_on_one_host(hydra, census, member):
    result = run(hydra, "-n", 3, census, env=LOG)
    check_census(result, " ".join([f"{os.uname().nodename}/3"] * 3) + "\n")

    result = run(hydra, "-usize", 9, "-n", 1, member, ":", "-n", 1, member)
    assert sorted(line[:5] for line in succeeded(result).splitlines()) == ["0 0 9", "1 1 9"]


def test_hydra_over_ssh(keel, hydra, census, member, actor):
    cluster = Cluster(servers="ssh")

    def launch(*command, **options):
        return cluster.run(hydra, "-hosts", "n1:2,n2:2", "-n", 4, *command, **options)

    check_direct_start(keel, launch, "pmi", census, member, actor)


@pytest.mark.usefixtures("plain_build")
def test_grid_engine(keel, census, tmp_path):
    cluster = Cluster(servers="sge")
    line = shlex.join([str(keel.mpiexec), str(census)])
    (tmp_path / "job").write_text(f"{line} >out 2>log; echo $? >status.new; mv status.new status\n")

    cluster.run("qsub", "-cwd", "-V", "-pe", "mpi", 4, "job", cwd=tmp_path, env=LOG)
    wait_until((tmp_path / "status").exists, "the job")
    status, out, log = ((tmp_path / name).read_text() for name in ("status", "out", "log"))

    first, second = ("n1", "n2") if out.startswith("n1") else ("n2", "n1")
    result = CompletedProcess([line], int(status), out, log)
    check_census(result, f"{first}/2 {first}/2 {second}/2 {second}/2\n")
    assert started(log) == sorted([(first, "local"), (second, "sge")])
