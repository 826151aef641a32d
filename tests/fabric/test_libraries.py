"""MPI works on libfabric, UCX and PSM2, over the paths that need no hardware."""

import pytest
from fabric_rigs import (
    FULL,
    SUITE,
    WAYS,
    Hosts,
    check_all_pairs_used,
    check_kit_report,
    each,
    only_in_full,
    ranks_for,
    suite_env,
)

from support import TESTS
from support.processes import succeeded

SHORT_PASS = ["p2p/absent", "p2p/cancel", "environment/sessions"]


@pytest.fixture
def hosts(keel, way, tmp_path):
    return Hosts(keel, way, tmp_path)


@each(WAYS)
def test_the_conformance_kit_finds_no_fault(keel, hosts, way):
    places = ["--host", "n1,n2"] if way.crosses_hosts else []
    result = hosts.run(keel.bin / "keel-plugin-check", *places, f"transport.{way.transport}")
    check_kit_report(way, result)


@each(WAYS)
@pytest.mark.parametrize("ranks", [9, pytest.param(32, marks=only_in_full)])
def test_the_sampler_runs_on_that_transport_alone(keel, hosts, way, ranks):
    sampler = keel.compile(TESTS / "fabric/sampler.c")
    result = hosts.job(ranks, sampler, ranks, env={"KEEL_LOG": "transport=debug"})

    check_all_pairs_used(way.transport, ranks, result)
    assert hosts.cluster.on("n1", "ls", "/dev/shm") == ""


@each(WAYS)
@pytest.mark.parametrize("name", SUITE if FULL else SHORT_PASS)
def test_program(keel, hosts, way, name):
    program = SUITE[name]
    succeeded(hosts.job(ranks_for(program), keel.compile(program), env=suite_env(way, name)))
