"""Which rank runs where, and what it is given there."""

import os
import re
import shlex

import pytest

from support.cluster import RIGS, Cluster
from support.processes import succeeded

WHERE = ["sh", "-c", "echo $KEEL_RANK $(hostname)"]

FILES = {
    "slots": "\ufeff# two\r\nn1\tslots=2 max_slots=2\r\n\r\nn2:1",
    "range": "n[1-2] slots=2\n",
    "repeats": "n2\nn1\nn2\n",
    "grid": "n2 2 all.q@n2 UNDEFINED\nn1 1 all.q@n1 0,1\n",
    "programs": "-n 1 -host n2 {0}\n-n 2 -host n1 {0}\n",
}

LAYOUTS = [
    ("-H n1:2,n2:2", {}, "n1 n1 n2 n2"),
    ("-H n1,head,n2", {}, "n1 head n2"),
    ("-n 2 -H n1:2,absent", {}, "n1 n1"),
    ("-n 5 -H n1,n2", {}, "n1 n1 n1 n2 n2"),
    ("-H n1:3,n2:1 --map-by node", {}, "n1 n2 n1 n1"),
    ("-H n[1-2]:2 -rr", {}, "n1 n2 n1 n2"),
    ("-H n1:2,n2:2 --rank-by node", {}, "n1 n2 n1 n2"),
    ("-n 3 -H n1:4,n2:4 --map-by node --rank-by slot", {}, "n1 n1 n2"),
    ("-hosts n1,n2 -ppn 2 -n 6", {}, "n1 n1 n2 n2 n1 n1"),
    ("-f range --pernode", {}, "n1 n2"),
    ("-f range --map-by ppr:3:node", {}, "n1 n1 n1 n2 n2 n2"),
    ("-f range -H n2", {}, "n2 n2"),
    ("-f slots", {}, "n1 n1 n2"),
    ("-f slots -n 5", {}, "n1 n1 n2 n2 n2"),
    ("-f repeats -n 3", {}, "n2 n2 n1"),
    ("-n 1 -host n2 {0} : -n 2 -host n1", {}, "n2 n1 n1"),
    ("-f range -n 3 {0} : -n 1", {}, "n1 n1 n2 n2"),
    ("", {"SLURM_JOB_NODELIST": "n[2,1],head", "SLURM_TASKS_PER_NODE": "1(x2),2"},
     "n2 n1 head head"),
    ("", {"PE_HOSTFILE": "grid"}, "n2 n2 n1"),
    ("", {"PBS_NODEFILE": "repeats"}, "n2 n2 n1"),
    ("", {"LSB_MCPU_HOSTS": "n1 1 n2 2 "}, "n1 n2 n2"),
    ("", {"OMPI_MCA_orte_default_hostfile": "slots"}, "n1 n1 n2"),
    ("", {"HYDRA_HOST_FILE": "range"}, "n1 n1 n2 n2"),
]  # fmt: skip


def hosts_of(result):
    ranks = dict(line.split() for line in succeeded(result).splitlines())
    return " ".join(ranks[str(rank)] for rank in range(len(ranks)))


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def test_layouts(keel, cluster, tmp_path):
    where = shlex.join(WHERE)
    for name, text in FILES.items():
        (tmp_path / name).write_text(text.format(where))

    for line, env, hosts in LAYOUTS:
        words = shlex.split(line.format(where))
        result = cluster.run(keel.mpiexec, *words, *WHERE, cwd=tmp_path, env=env)
        assert hosts_of(result) == hosts, (line, env)
    assert hosts_of(cluster.run(keel.mpiexec, "--app", "programs", cwd=tmp_path)) == "n2 n1 n1"


@pytest.mark.parametrize(
    ("line", "cpus"),
    [
        ("--map-by slot:PE=4", "n1=0-7 n1=8-15 n2=0-7"),
        ("--map-by ppr:1:socket", "n1=0-7 n1=8-15 n2=0-7"),
        ("--map-by ppr:1:numa --bind-to core", "n1=0-1 n1=4-5 n1=8-9 n1=12-13 n2=0-1 n2=4-5"),
        ("-n 1 --bind-to core", "n1=0-1"),
    ],
)
def test_each_host_is_counted_by_its_own_topology(keel, cluster, tmp_path, line, cpus):
    (tmp_path / "hosts").write_text("n1\nn2\n")
    shell = script(
        tmp_path / "shell",
        '[ "$1" = n1 ] && packages=2 || packages=1\n'
        f"exec '{RIGS}/remote-shell' $1 "
        "\"export HWLOC_SYNTHETIC='package:$packages numa:2 core:2 pu:2'; $2\"",
    )
    options = ["-launcher-exec", shell, "-f", tmp_path / "hosts", "--report-bindings"]
    result = cluster.run(keel.mpiexec, *options, *line.split(), "true")

    found = re.findall(r"rank (\d+) on (\S+) is bound to CPUs (.*)", result.stderr)
    assert (result.returncode, [f"{h}={c}" for _, h, c in sorted(found)]) == (0, cpus.split())


def test_what_belongs_to_a_host_stays_there(keel, cluster):
    env = {"DISPLAY": ":7", "SSH_AUTH_SOCK": "/here", "HOSTNAME": "head", "OTHER": "kept"}
    show = "echo $KEEL_RANK:$DISPLAY:$SSH_AUTH_SOCK:$OTHER:$KEEL_LOCAL_RANK/$KEEL_LOCAL_SIZE"
    result = cluster.run(keel.mpiexec, "-H", "head,n1:2", "-x", "SSH_AUTH_SOCK", "sh", "-c", show,
                         env=env)  # fmt: skip
    assert sorted(succeeded(result).split()) == [
        "0::7:/here:kept:0/1",
        "1::/here:kept:0/2",
        "2::/here:kept:1/2",
    ]


def test_the_remote_shell_is_called_as_others_call_it(keel, cluster, tmp_path):
    log = tmp_path / "log"
    shell = script(
        tmp_path / "my shell",
        f"printf '%s|' \"$@\" >'{log}'; echo a greeting; echo a warning >&2\n"
        f"shift $(($# - 2)); exec '{RIGS}/remote-shell' \"$@\"",
    )
    (tmp_path / "hosts").write_text("me@n1 slots=1 port=2222\n")
    env = {"KEEL_LAUNCHER_SSH_SHELL": None, "OMPI_MCA_plm_rsh_args": "-o 'A B'"}
    options = ["--mca", "plm_rsh_agent", f"'{shell}' -q : rsh", "-f", tmp_path / "hosts"]

    assert hosts_of(cluster.run(keel.mpiexec, *options, *WHERE, env=env)) == "n1"
    command = f"exec '{keel.mpiexec}' '--keel-daemon'"
    assert log.read_text() == f"-q|-o|A B|-p|2222|-l|me|n1|{command}|"


@pytest.mark.parametrize("fanout", [1, 2, 32])
def test_values_and_streams_cross_a_tree(keel, member, fanout):
    cluster = Cluster(5)
    mpiexec = [keel.mpiexec, "--set", f"launch.fanout={fanout}", "-H", "n[1-2],head,n[3-5]:2"]

    result = cluster.run(*mpiexec, "sh", "-c", '"$0" check && "$0"', member)
    assert sorted(line[0] for line in succeeded(result).splitlines()) == sorted("012345678" * 2)

    # The first reader leaves early, and the others must still get all.
    data = os.urandom(300_000).hex() + "\n"
    copy = "[ $KEEL_RANK = 0 ] || cat"
    result = cluster.run(*mpiexec, "--stdin", "all", "sh", "-c", copy, input=data)
    assert len(succeeded(result)) == 8 * len(data)
    assert cluster.strays() == []
