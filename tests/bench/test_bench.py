"""The benchmark runs, and finds its data right. No figure is judged."""

import sys

import pytest

from support import TESTS
from support.processes import output


@pytest.mark.usefixtures("plain_build")
def test_every_kind_of_row_runs(keel, tmp_path):
    command = [sys.executable, "-B", TESTS / "bench/compare.py", "--prefix", keel.prefix]
    command += ["--peers", tmp_path, "--only", "^$", "--rounds", "1", "--seed", "0"]

    rows = r"^(latency-fresh:64|stream:8|match.*|(startall|face).*:8|\w+:16|comm.*:1|.*:(256|600))$"
    groups = ["latency", "unaligned", "messages", "datatypes", "communicators", "collectives"]
    report = output(*command, "--rows", rows, *groups)
    for row in ("latency-fresh:64", "match-posted:1500", "skewed-stream:600", "alltoallv:256"):
        assert f"  {row} " in report

    assert "whole job" in output(*command, "job-2")
    assert "over C" in output(*command, "bindings")
