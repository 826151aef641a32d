"""A fabric is loaded only where it is of use, and no failure of one hangs a job."""

import os
import signal

import pytest
from fabric_rigs import WAYS, Hosts, each, only_in_full, require

from support import TESTS
from support.processes import finish, succeeded, wait_until

BY_NAME = {way.name: way for way in WAYS}
ACROSS_HOSTS = [way for way in WAYS if way.crosses_hosts]
HARDWARE = ["/dev/infiniband", "/dev/hfi1_0", "/dev/cxi0"]


@pytest.fixture
def modes(keel):
    return keel.compile(TESTS / "mpi/p2p/modes.c")


@pytest.fixture
def no_hardware():
    if any(map(os.path.exists, HARDWARE)):
        pytest.skip("this machine has a fabric")


def start_traffic(hosts, size, outage="120s"):
    """The job, and the process id of rank 1."""
    endless = hosts.keel.compile(TESTS / "fabric/endless.c")
    setting = f"transport.{hosts.way.transport}.outage={outage}"
    job = hosts.start_job(2, "--set", setting, endless, size)

    line = job.stdout.readline()
    assert line, finish(job).stderr
    return job, int(line)


def last_words(hosts, job):
    result = finish(job)
    assert result.returncode != 0
    wait_until(lambda: not hosts.cluster.strays(), "the ranks to end")
    return result.stderr


def test_no_fabric_is_loaded_without_its_hardware(keel, cluster, modes, no_hardware):
    result = cluster.run(keel.mpiexec, "-H", "n1,n2", modes, env={"KEEL_LOG": "transport=debug"})

    succeeded(result, quiet=False)
    assert "transport-tcp.so" in result.stderr
    for name in ("ofi", "ucx", "psm", "verbs"):
        assert f"transport-{name}.so" not in result.stderr


def test_psm_is_chosen_where_its_adapter_is_but_not_before_shm(keel, modes, tmp_path, no_hardware):
    hosts = Hosts(keel, BY_NAME["psm"], tmp_path)

    def log_with(choice):
        result = hosts.job(2, modes, env={"KEEL_TRANSPORT": choice, "KEEL_LOG": "transport=debug"})
        succeeded(result, quiet=False)
        return result.stderr

    assert log_with("^shm").count("reached through psm") == 2
    assert "transport-psm.so" not in log_with(None)


@pytest.mark.parametrize(
    "transport, env, reason",
    [
        ("ofi", {"KEEL_TRANSPORT_OFI_PROVIDER": "absent"}, "libfabric has no provider absent"),
        ("ucx", {"UCX_TLS": "absent"}, "ucp_init: No such device"),
        ("psm", {}, "psm2_init: "),
        ("verbs", {}, "libibverbs finds no adapter here"),
    ],
)
def test_a_named_fabric_says_why_it_cannot_run(keel, modes, transport, env, reason, no_hardware):
    require(keel, transport)
    result = keel.job(2, modes, settings=[f"transport={transport}"], env=env)

    assert result.returncode != 0
    assert f'the transport "{transport}" cannot start: {reason}' in result.stderr


def test_spawning_says_that_it_needs_tcp(keel, tmp_path):
    hosts = Hosts(keel, BY_NAME["ucx-posix"], tmp_path)
    roles = keel.compile(TESTS / "dynamic/roles.c")
    assert "add tcp to KEEL_TRANSPORT" in succeeded(hosts.job(2, roles, "try", roles))


@each(WAYS)
def test_a_rank_that_is_killed_ends_the_job(keel, way, tmp_path):
    hosts = Hosts(keel, way, tmp_path)
    job, victim = start_traffic(hosts, 1000000)

    os.kill(victim, signal.SIGKILL)
    said = last_words(hosts, job)
    assert "SIGKILL" in said or f"{way.transport}: " in said


@each(ACROSS_HOSTS)
@pytest.mark.parametrize("size", [8, 1000000])
def test_a_host_that_is_unplugged_ends_the_job(keel, way, size, tmp_path):
    hosts = Hosts(keel, way, tmp_path)
    job, _ = start_traffic(hosts, size, outage="1s")

    hosts.cluster.unplug("n2")
    assert f"(the setting transport.{way.transport}.outage)" in last_words(hosts, job)


@each(ACROSS_HOSTS)
def test_killed_connections_lose_no_packet_unnoticed(keel, way, tmp_path):
    """libfabric connects again by itself. The program checks each message."""
    hosts = Hosts(keel, way, tmp_path)
    job, _ = start_traffic(hosts, 8, outage="3s")

    def has_ended_after_a_kill():
        hosts.cluster.run("ss", "-HKt", "state", "established", host="n2")
        return job.poll() is not None

    wait_until(has_ended_after_a_kill, "the job to end")
    said = last_words(hosts, job)
    assert f": {way.transport}: " in said and "not true" not in said


@each(ACROSS_HOSTS)
@pytest.mark.parametrize("size", [8, 1000000])
def test_connections_that_are_reset_end_the_job(keel, way, size, tmp_path):
    hosts = Hosts(keel, way, tmp_path)
    job, _ = start_traffic(hosts, size, outage="1s")

    chain = "add table inet keel; add chain inet keel in { type filter hook input priority 0; }"
    rule = "add rule inet keel in meta l4proto tcp reject with tcp reset"
    hosts.cluster.on("n2", "nft", f"{chain}; {rule}")

    said = last_words(hosts, job)
    assert f": {way.transport}: " in said


@only_in_full
@each(ACROSS_HOSTS)
@pytest.mark.parametrize("shape", ["gaps", "parts"])
def test_traffic_one_way_may_outlast_the_outage(keel, way, shape, tmp_path):
    hosts = Hosts(keel, way, tmp_path)
    program = keel.compile(TESTS / "fabric/one_way.c")

    hosts.cluster.on("head", *"tc qdisc add dev n2 root tbf rate 16mbps burst 1m limit 1m".split())
    succeeded(hosts.job(2, "--set", f"transport.{way.transport}.outage=3s", program, shape))


@each(WAYS)
@pytest.mark.parametrize(
    "course, outage", [("alone", "0"), pytest.param("pause", "1s", marks=only_in_full)]
)
def test_a_rank_that_has_left_its_session_owes_no_answer(keel, way, course, outage, tmp_path):
    hosts = Hosts(keel, way, tmp_path)
    setting = f"transport.{way.transport}.outage={outage}"

    succeeded(hosts.job(2, "--set", setting, keel.compile(TESTS / "fabric/resting.c"), course))
