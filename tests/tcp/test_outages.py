"""Connections find their way, survive what can be survived, and otherwise say why not."""

import os
import random
import re
import signal
import socket
import subprocess
import time

import pytest

from support import TESTS
from support.cluster import Cluster
from support.processes import descendants, finish, succeeded, wait_until

TCP = ["transport=tcp"]


@pytest.fixture
def severed(keel):
    return keel.compile(TESTS / "tcp/severed.c")


@pytest.fixture
def modes(keel):
    return keel.compile(TESTS / "mpi/p2p/modes.c")


def across(keel, *settings, hosts="n1,n2"):
    options = [word for setting in settings for word in ("--set", f"transport.tcp.{setting}")]
    return [keel.mpiexec, "-H", hosts, *options]


def goes_on(job):
    """Requires traffic that is newer than any line that has been waiting in the pipe."""
    os.set_blocking(job.stdout.fileno(), False)
    job.stdout.buffer.read()
    os.set_blocking(job.stdout.fileno(), True)
    for _ in range(2):
        assert job.stdout.buffer.readline(), job.stderr.read()


def firewall(cluster, host, rule):
    chain = "add table inet keel; add chain inet keel in { type filter hook input priority 0; }"
    cluster.on(host, "nft", f"{chain}; add rule inet keel in {rule}")


def test_nothing_is_lost_when_connections_are_reset_1000_times(keel, severed):
    result = keel.job(3, severed, 1000, settings=[*TCP, "log=transport.tcp=info"])
    assert result.returncode == 0, result.stderr
    assert result.stderr.count("broke") >= 300


def test_connections_killed_from_outside_resume(keel, cluster, severed):
    command = [*across(keel, hosts="n1:2,n2"), severed, "forever"]
    job = cluster.start(*command, stdin=subprocess.PIPE)
    for host in ["n1", "n2"] * 3:
        goes_on(job)
        cluster.on(host, "ss", "-HKt", "state", "established")
    goes_on(job)
    succeeded(finish(job))


def test_a_firewall_that_forgets_its_state(keel, cluster, severed):
    """Packets of the old connection vanish for good, but a new one gets through."""
    job = cluster.start(*across(keel, "outage=4s"), severed, "forever", stdin=subprocess.PIPE)
    goes_on(job)

    own, peer = re.findall(r":(\d+)", cluster.on("n2", "ss", "-Htn", "state", "established"))[:2]
    firewall(cluster, "n2", f"tcp sport {peer} tcp dport {own} drop")
    goes_on(job)
    succeeded(finish(job))


def test_a_short_outage_is_survived(keel, cluster, severed):
    job = cluster.start(*across(keel, "outage=7s"), severed, "forever", stdin=subprocess.PIPE)
    goes_on(job)
    cluster.unplug("n2")
    time.sleep(2)
    cluster.plug("n2")
    goes_on(job)
    succeeded(finish(job))


def test_a_lasting_outage_ends_the_job_and_names_the_host(keel, cluster, severed):
    job = cluster.start(*across(keel, "outage=1s"), severed, "forever", stdin=subprocess.PIPE)
    goes_on(job)
    cluster.unplug("n2")

    job.wait(timeout=60)
    result = finish(job)
    assert result.returncode != 0
    assert re.search(r"n1 could not reach n2|n2 could not reach n1", result.stderr)
    wait_until(lambda: not cluster.strays(), "every process to end")


def test_a_stopped_rank_is_no_outage(keel, severed):
    settings = [*TCP, "transport.tcp.outage=300ms"]
    job = keel.start_job(2, severed, "forever", settings=settings, stdin=subprocess.PIPE)
    goes_on(job)

    rank = next(pid for pid in descendants() if os.readlink(f"/proc/{pid}/exe") == str(severed))
    os.kill(rank, signal.SIGSTOP)
    time.sleep(2.5)
    os.kill(rank, signal.SIGCONT)
    goes_on(job)
    succeeded(finish(job))


@pytest.mark.parametrize(
    "verdict, cause",
    [
        ("drop", "Connection timed out"),
        ("reject", "Connection refused"),
        ("reject with icmp type host-prohibited", "No route to host"),
    ],
)
def test_a_blocked_path_is_named(keel, cluster, modes, verdict, cause):
    for host in cluster.hosts:
        firewall(cluster, host, f"tcp dport != 50000-50001 ct state new {verdict}")

    succeeded(cluster.run(*across(keel, "ports=50000-50001", hosts="n1:2,n2:2"), modes))

    result = cluster.run(*across(keel, "ports=50100", "outage=500ms"), modes)
    assert result.returncode == 1
    message = rf"n\d could not reach n(\d), port 50100, for 0.5 s: 10.77.0.\1: {cause}"
    assert len(re.findall(message, result.stderr)) == 1, result.stderr


def test_the_address_that_works_is_found(keel, modes):
    """Every host has the same docker0, and an address on a network that swallows packets."""
    cluster = Cluster(addresses={"docker0": "172.17.0.1/16"})
    for number, host in enumerate(cluster.hosts, 1):
        cluster.add_address(host, "dead0", f"10.1.0.{number}/24")
        cluster.on(host, "ip", "address", "del", f"10.77.0.{number}/24", "dev", "eth0")
        cluster.on(host, "ip", "address", "add", f"10.77.0.{number}/32", "dev", "eth0")
        cluster.on(host, "ip", "route", "add", "10.77.0.0/24", "dev", "eth0")

    succeeded(cluster.run(*across(keel), modes))

    confined = cluster.run(*across(keel, "exclude=eth*", "outage=300ms"), modes)
    assert "10.1.0." in confined.stderr and "10.77.0." not in confined.stderr
    succeeded(cluster.run(*across(keel, "interfaces=10.77.0.0/24"), modes))


def test_the_options_of_other_launchers_confine_the_connections(keel, cluster, severed):
    for number, host in enumerate(cluster.hosts, 1):
        cluster.on(host, "ip", "address", "add", f"10.78.0.{number}/24", "dev", "eth0",
                   "label", "eth0:fast")  # fmt: skip

    first, count = "btl_tcp_port_min_v4", "btl_tcp_port_range_v4"
    for line, env, listener in [
        ("", {}, "10.77.0."),
        ("-iface eth0:fast", {}, "10.78.0."),
        ("--mca btl tcp,self --mca btl_tcp_if_include 10.78.0.0/24", {}, "10.78.0."),
        ("--mca btl_tcp_if_exclude lo,eth0", {}, "10.78.0."),
        ("", {"OMPI_MCA_btl_tcp_if_include": "eth0:fast"}, "10.78.0."),
        ("-iface eth0", {"HYDRA_IFACE": "eth0:fast"}, "10.77.0."),
        (f"--mca {count} 1 --mca {first} 5000", {}, ":5000 "),
        ("", {f"OMPI_MCA_{first}": 5001, f"OMPI_MCA_{count}": 9}, ":5001 "),
    ]:
        command = [*across(keel), *line.split(), severed, "forever"]
        job = cluster.start(*command, env=env, stdin=subprocess.PIPE)
        goes_on(job)

        connections = cluster.on("n1", "ss", "-Htn", "state", "established").splitlines()
        assert connections and all(listener in each + " " for each in connections), (line, env)
        succeeded(finish(job))


def test_each_host_maps_its_name_to_the_loopback(keel, cluster, modes, tmp_path):
    """As Debian does."""
    for host in cluster.pids:
        (tmp_path / host).write_text(f"127.0.0.1 localhost\n127.0.1.1 {host}\n")
        cluster.on(host, "mount", "--bind", tmp_path / host, "/etc/hosts")
    assert cluster.on("n1", "getent", "hosts", "n1").split() == ["127.0.1.1", "n1"]

    result = cluster.run(*across(keel, hosts="head,n1,n2"), modes, env={"KEEL_LOG": "debug"})
    assert result.returncode == 0 and "is reached through tcp" in result.stderr


def test_hosts_with_only_ipv6(keel, modes):
    result = Cluster(ipv6=True).run(*across(keel), modes, env={"KEEL_LOG": "transport=debug"})
    assert (result.returncode, result.stderr.count("is reached through tcp")) == (0, 2)


@pytest.mark.parametrize(
    "setting, message",
    [
        ("interfaces=eht0", 'transport.tcp.interfaces is "eht0", but localhost has no such'),
        ("interfaces=lo,10.0.0.0/x", 'is "lo,10.0.0.0/x"; write a subnet as in'),
        ("exclude=10.0.0.0/", 'transport.tcp.exclude is "10.0.0.0/"; write a subnet as in'),
        ("exclude=10.0.0.0/33", "write a subnet as in"),
        ("ports=9-3", 'transport.tcp.ports is "9-3"; give a range'),
        ("ports=20200", "needs one for each rank of a host"),
    ],
)
def test_a_wrong_setting_is_told_once(keel, modes, setting, message):
    result = keel.job(3, modes, settings=[*TCP, f"transport.tcp.{setting}"])
    assert (result.returncode, result.stderr.count(message)) == (1, 1), result.stderr


@pytest.mark.parametrize("option", ["-iface eht0", "--set transport.tcp.ports=9-3"])
def test_the_cause_is_told_when_hosts_need_a_tcp_that_cannot_start(keel, cluster, modes, option):
    result = cluster.run(*across(keel, hosts="n1:2,n2"), *option.split(), modes)

    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    assert '"tcp" cannot start: transport.tcp.' in result.stderr


def test_strangers_are_dropped_and_the_job_goes_on(keel, severed):
    """Empty, junk and stalled connections."""
    settings = [*TCP, "transport.tcp.ports=20300-20301"]
    job = keel.start_job(2, severed, "forever", settings=settings, stdin=subprocess.PIPE)
    goes_on(job)

    def connect():
        return socket.create_connection(("127.0.0.1", 20300), timeout=60)

    def is_dropped(stranger):
        try:
            return stranger.recv(1) == b""
        except ConnectionResetError:
            return True

    stalled = [connect() for _ in range(300)]
    connect().close()
    for seed in range(20):
        with connect() as stranger:
            stranger.sendall(random.Random(seed).randbytes(48 + 100 * seed))
            assert is_dropped(stranger)
    assert is_dropped(stalled[0])

    goes_on(job)
    succeeded(finish(job))
