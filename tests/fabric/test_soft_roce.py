"""verbs, ofi on verbs and ucx on rc work on Soft-RoCE. The guest is emulated, and slow to boot, so
each test runs many jobs."""

import re

import pytest
from fabric_rigs import (
    GUEST_WAYS,
    SUITE,
    Guest,
    check_all_pairs_used,
    check_kit_report,
    each,
    only_in_full,
    ranks_for,
    require,
    suite_env,
)

from support import TESTS
from support.processes import HANG, succeeded

LOG = {"KEEL_LOG": "transport=debug"}

# Each of these moves more than 2 GB, and the guest moves a few MB a second.
GIGABYTES = ["p2p/huge", "coll/large"]

# Runs a job, and takes the adapter's network away once the job has printed a line.
UNPLUG = 'set -o pipefail; "$@" | { read -r _; ip link set d0 down; cat; }'


@pytest.fixture
def guest(tmp_path):
    return Guest(tmp_path)


@pytest.fixture
def sampler(keel):
    return keel.compile(TESTS / "fabric/sampler.c")


def add_unplugging(guest, keel, way):
    job = [keel.mpiexec, "-n", 2, keel.compile(TESTS / "fabric/endless.c"), 8]
    guest.add("unplugged", "bash", "-c", UNPLUG, "-", *job, env=way.env)


def check_unplugging(way, result):
    assert result.returncode == 1, result.stderr
    assert re.search(rf"^keel: rank .*: {way.transport}: \w", result.stderr, re.MULTILINE)


def test_short_pass(keel, guest, sampler):
    verbs = GUEST_WAYS[0]
    for way in GUEST_WAYS:
        require(keel, way.transport)
        guest.add(way.name, keel.mpiexec, "-n", 2, sampler, 2, env=way.env | LOG)

    guest.add("unasked", keel.mpiexec, "-n", 3, sampler, 3, env={"KEEL_TRANSPORT": "^shm"} | LOG)
    kit = [keel.bin / "keel-plugin-check", "--only", "packets,drain,get,put", "transport.verbs"]
    guest.add("kit", *kit, env={})
    add_unplugging(guest, keel, verbs)
    results = guest.run()

    for way in GUEST_WAYS:
        check_all_pairs_used(way.transport, 2, results[way.name])
    check_all_pairs_used("verbs", 3, results["unasked"])
    check_kit_report(verbs, results["kit"])
    check_unplugging(verbs, results["unplugged"])


@only_in_full
@each(GUEST_WAYS)
def test_kit_crowds_and_failure(keel, guest, sampler, way):
    require(keel, way.transport)
    kit = [keel.bin / "keel-plugin-check", "--timeout", 300, f"transport.{way.transport}"]
    guest.add("kit", *kit, env=way.env)
    for ranks in (9, 32):
        guest.add(ranks, keel.mpiexec, "-n", ranks, sampler, ranks, env=way.env | LOG)
    add_unplugging(guest, keel, way)
    results = guest.run(patience=8 * HANG, memory="6G")

    check_kit_report(way, results["kit"])
    for ranks in (9, 32):
        check_all_pairs_used(way.transport, ranks, results[ranks])
    check_unplugging(way, results["unplugged"])


@only_in_full
@each(GUEST_WAYS)
def test_suite(keel, guest, way):
    require(keel, way.transport)
    for name in [name for name in SUITE if name not in GIGABYTES]:
        program = SUITE[name]
        job = [keel.mpiexec, "-n", ranks_for(program), keel.compile(program)]
        guest.add(name, *job, env=suite_env(way, name))

    for result in guest.run(patience=4 * HANG, memory="6G").values():
        succeeded(result)
