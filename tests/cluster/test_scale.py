"""Many hosts and ranks."""

import math
import re

import pytest

from support import TESTS
from support.cluster import Cluster
from support.processes import succeeded


def test_64_hosts_and_512_ranks(keel):
    if keel.sanitizer_flags:
        pytest.skip("512 sanitized ranks need too much memory")

    program = keel.compile(TESTS / "cluster" / "footprint.c")
    cluster = Cluster(64)
    descriptors = {}

    for hosts in 4, 64:
        options = ["--set", "launch.fanout=8", "--set", "log=kvs=debug,launcher=debug"]
        result = cluster.run(keel.mpiexec, *options, "-H", f"n[1-{hosts}]:8", program)
        size, descriptors[hosts] = map(int, succeeded(result, quiet=False).split())
        assert size == 8 * hosts

        fetches = re.findall(r"rank (\d+).*fetching", result.stderr)
        assert 0 < max(map(fetches.count, set(fetches))) <= 4 * math.log2(size)
        assert result.stderr.count("starting") == min(hosts, 8)

    assert descriptors[64] - descriptors[4] <= 4 * math.log2(64 / 4)
    assert cluster.strays() == []
