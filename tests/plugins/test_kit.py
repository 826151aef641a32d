"""keel-plugin-check passes Keel's plugins, and says what is wrong with faulty ones."""

import shlex

import pytest

from support.cluster import Cluster
from support.processes import descendants, run, wait_until

NOT_IN_TCP = "reserve nudge get put disconnect"


@pytest.mark.parametrize(
    "plugin, skipped",
    [
        ("transport.shm", "descriptor bulk disconnect jobs"),
        ("transport.tcp", NOT_IN_TCP),
        ("launcher.local", ""),
        ("kvs.gds", ""),
        ("kvs.hash", "sharing"),
        ("kvs.pmi", "join fetch fence"),
    ],
)
def test_plugins_on_one_host(check, plugin, skipped):
    check(plugin).require(skipped)


@pytest.mark.parametrize(("plugin", "declined"), [("p2p", ""), ("shm", "neighbours")])
def test_collectives(check, plain_build, is_full, plugin, declined):
    """tests/mpi/coll runs the same programs on these two."""
    only = [] if is_full else ["--only", "load,inter,neighbours,threads"]
    check(*only, f"collective.{plugin}").require(declined)


def test_a_collective_that_takes_no_call_has_not_passed(check):
    report = check("--only", "pair,nodes", "collective.hier")
    report.require("pair")
    assert "it took no call" in report.text


@pytest.mark.parametrize("ranks", [2, 9])
def test_other_numbers_of_ranks(check, plain_build, ranks):
    check("-n", ranks, "--set", "transport.shm.pool=0", "--only", "flood,arm,get,put,drain",
          "transport.shm").require()  # fmt: skip


@pytest.mark.parametrize(
    "words, skipped",
    [
        (["transport.tcp"], NOT_IN_TCP),
        (["--only", "connect,packets", "transport.shm"], "packets"),
        (["--only", "results", "collective.hier"], ""),
        (["kvs.gds"], ""),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_across_hosts(check, plain_build, cluster, words, skipped):
    check("--host", "n1,n2", *words, run=cluster.run).require(skipped)


def test_the_ssh_launcher(check, plain_build):
    check("--host", "n1", "launcher.ssh", run=Cluster(servers="ssh").run).require()


def test_the_pmi_exchange(check, hydra):
    check("kvs.pmi", "--", *hydra).require()


def test_under_slurm(keel, check, plain_build):
    cluster = Cluster(servers="slurm")

    def allocated(*command):
        return cluster.run("salloc", "--quiet", "-N", 2, "-n", 4, *command)

    check("--host", "n1", "launcher.slurm", run=allocated).require()
    if (keel.plugins / "kvs-pmix.ini").exists():
        check("kvs.pmix", "--", "srun", "--mpi=pmix", "-N", 2, "-n", 3, run=allocated).require()


def test_under_grid_engine(keel, plain_build, is_full, tmp_path):
    if not is_full:
        pytest.skip("Grid Engine starts slowly; set KEEL_TEST_FULL=1")

    cluster = Cluster(servers="sge")
    line = shlex.join([str(keel.bin / "keel-plugin-check"), "--host", "n2", "launcher.sge"])
    (tmp_path / "job").write_text(f"{line} >report.new 2>&1; mv report.new report\n")

    cluster.run("qsub", "-cwd", "-V", "-pe", "mpi", 4, "job", cwd=tmp_path)
    wait_until((tmp_path / "report").exists, "the job")
    report = (tmp_path / "report").read_text()
    assert report.endswith("6 passed, 0 failed, 0 skipped\n"), report


HANGS = "it hangs"

# The sound plugin, its fault, the check that must find that, and what the report must say.
FAULTS = [
    ("transport.shm", "exits", "load", ["it ends the process, with the status 0"]),
    ("transport.shm", "half-a-pair", "load", ["it has reserve, but not commit"]),
    ("transport.shm", "fails-silently", "open", ["open fails, and gives no reason"]),
    ("transport.shm", "small-payloads", "open", ["payload_limit is 100"]),
    ("transport.shm", "one-sided", "connect", ["it reaches rank 0, which does not reach"]),
    ("transport.shm", "crashes", "packets", ["rank 0: crashed in send while sending packet 0"]),
    ("transport.shm", "corrupts", "packets", ["of 300 bytes, is wrong at byte 299"]),
    ("transport.shm", "repeats", "packets", ["packet 0 from rank 0 arrives twice"]),
    ("transport.shm", "overtakes", "packets", ["packet 1 from rank 0 arrives before packet 0"]),
    ("transport.shm", "clips-label", "packets", ["a packet's label was"]),
    ("transport.shm", "mistakes-sender", "packets", ["is not from that rank"]),
    ("transport.shm", "modest", "packets", ["says that it did nothing"]),
    ("transport.shm", "delivers-in-send", "flood", ["it calls deliver outside progress"]),
    ("transport.shm", "generous", "reserve", ["reserve turns a size of"]),
    ("transport.shm", "ignores-offset", "get", ["a get of", "is complete, but wrong at byte"]),
    ("transport.shm", "overruns", "put", ["a put of 100 bytes writes outside them"]),
    ("transport.shm", "blocks", "pressure", [HANGS, "rank 0: stuck in send"]),
    ("transport.shm", "forgets-to-arm", "arm", [HANGS, "rank 0: stuck in a sleep after arm"]),
    ("transport.shm", "forgets-to-nudge", "nudge", [HANGS, "rank 1: stuck in a sleep"]),
    ("transport.tcp", "dead-descriptor", "descriptor", [HANGS, "rank 1: stuck in a sleep"]),
    ("transport.tcp", "drains-early", "drain", [HANGS, "waiting for packets from rank 0"]),
    ("transport.tcp", "completes-twice", "bulk", ["it completes a ticket twice"]),
    ("transport.tcp", "done-early", "bulk", ["complete"]),
    ("collective.p2p", "no-scan", "results", ["MPI_Scan (3 doubles", "leaves"]),
    ("collective.p2p", "reassociates", "nodes", ["MPI_Allreduce (", "leaves"]),
    ("collective.p2p", "no-barrier", "waiting", ["not true"]),
    ("collective.p2p", "crashes", "results", ["MPI_Gather (3 doubles", "SIGSEGV"]),
    ("collective.p2p", "hangs", "results", [HANGS, "MPI_Gather (3 doubles"]),
    ("launcher.local", "fails-silently", "start", ["start fails, and gives no reason"]),
    ("launcher.local", "leaks", "start", ["from_daemon is not closed on exec"]),
    ("launcher.local", "splits-words", "start", ["the command's words change"]),
    ("launcher.local", "careless", "start", ["starts with signals blocked"]),
    ("launcher.local", "careless", "ending", [HANGS, "waiting for the stream to close"]),
    ("launcher.local", "waits", "patience", [HANGS, "stuck in start"]),
    ("kvs.hash", "crashes", "values", ["crashed while joining the job"]),
    ("kvs.hash", "clips", "values", ["value of 4096 bytes comes back with 1024"]),
    ("kvs.hash", "keeps-the-first", "replacing", ["comes back with 0"]),
    ("kvs.hash", "boasts", "sharing", ["is not found"]),
    ("kvs.pmi", "insists", "stranger", ["join does not give KEEL_RETRY"]),
]


@pytest.mark.parametrize(
    "sound, fault, name, words", FAULTS, ids=["-".join(each[:3]) for each in FAULTS]
)
def test_a_fault_is_named(check, spoil, plain_build, is_full, sound, fault, name, words):
    if HANGS in words and fault not in ("blocks", "hangs") and not is_full:
        pytest.skip("each hang takes seconds; set KEEL_TEST_FULL=1")
    descriptor, env = spoil(sound, fault)

    # A loaded machine may not have reached the hang within a second.
    for seconds in (1, 5, 30) if HANGS in words else (100,):
        report = check("--only", name, "--timeout", seconds, descriptor, env=env)
        if not (missing := [word for word in words if word not in report.text]):
            break

    assert (report.verdicts, missing) == ({name: "FAILED"}, []), report.text
    assert descendants() == []


def test_a_fault_of_an_exchange_is_named(check, spoil, plain_build, hydra):
    descriptor, env = spoil("kvs.pmi", "asks-rank-0")
    assert "what was not asked" in check("--only", "fetch", descriptor, "--", *hydra, env=env).text


def test_packets_may_overtake_if_the_transport_says_so(check, spoil):
    descriptor, env = spoil("transport.shm", "unordered")
    check("--only", "packets,flood", descriptor, env=env).require()


def test_a_basic_failure_ends_the_report(check, spoil):
    descriptor, env = spoil("transport.shm", "small-payloads")
    assert check(descriptor, env=env).verdicts == {"load": "ok", "open": "FAILED"}


def test_a_broken_descriptor_is_a_finding(check, tmp_path):
    (tmp_path / "kvs-mine.ini").write_text("[plugin]\nkind = kvs\n")
    assert "gives no name" in check("kvs-mine.ini", cwd=tmp_path).text


@pytest.mark.parametrize(
    "words, complaint",
    [
        ([], "name one plugin"),
        (["transport.tpc"], 'there is no plugin "transport.tpc"'),
        (["nowhere/kvs-x.ini"], "No such file"),
        (["library.mpi"], "is none of transport, collective"),
        (["-n", "1", "kvs.hash"], "--ranks takes a number from 2 to 256"),
        (["--only", "load,lode", "kvs.hash"], 'there is no check "lode"; the choices are: load'),
        (["--set", "transport.shm.pol=1", "kvs.hash"], 'did you mean "transport.shm.pool"'),
    ],
)
def test_bad_usage(keel, words, complaint):
    result = run(keel.bin / "keel-plugin-check", *words)
    assert (result.returncode, result.stdout) == (2, "")
    assert complaint in result.stderr
