"""The conformance kit on machines that this one only pretends to be, and the choice of plugins."""

import platform
import re

import pytest

from support import ROOT, TESTS
from support.processes import output, succeeded

HERE = TESTS / "collective"
KIT = TESTS / "mpi" / "coll"


def pretending(keel, source):
    return keel.compile(source, HERE / "pretend.c", "-rdynamic")


@pytest.mark.parametrize("plugins", ["", "hier,p2p", "p2p"])
@pytest.mark.parametrize("nodes", ["001", "0011", "1021021", "000001222", "012"])
def test_kit_across_nodes(keel, nodes, plugins):
    program = pretending(keel, KIT / "conformance.c")
    env = {"PRETEND_NODES": nodes, "KEEL_COLLECTIVE": plugins}
    succeeded(keel.job(len(nodes), program, env=env))


@pytest.mark.parametrize("crowded", ["0", "1"])
@pytest.mark.usefixtures("plain_build")
def test_kit_on_a_large_node(keel, crowded):
    if keel.sanitizer_flags:
        pytest.skip("so many sanitized ranks need too much memory")

    program = pretending(keel, HERE / "large_node.c")
    succeeded(keel.job(260, program, env={"PRETEND_CROWDED": crowded}))


def test_outstanding_collectives_across_nodes(keel):
    program = pretending(keel, KIT / "outstanding.c")
    succeeded(keel.job(5, program, env={"PRETEND_NODES": "01010"}))


@pytest.mark.parametrize(
    ("ranks", "crowded"), [(2, "1"), (3, "1"), (8, "1"), (2, "0"), (3, "0"), (7, "0"), (17, "0")]
)
def test_kit_with_and_without_a_core_for_each_rank(keel, ranks, crowded):
    program = pretending(keel, KIT / "conformance.c")
    succeeded(keel.job(ranks, program, env={"PRETEND_CROWDED": crowded}))


@pytest.mark.parametrize(
    ("env", "allreduce", "bcast"),
    [
        ({}, "shm, one piece", "shm, stream"),
        ({"KEEL_COLLECTIVE": "^shm"}, "p2p, recursive doubling", "p2p, binomial tree"),
        ({"PRETEND_NODES": "001"}, "hier, nodes, then leaders", "hier, nodes and leaders"),
    ],
)
def test_log_names_plugin_and_algorithm(keel, env, allreduce, bcast):
    program = pretending(keel, HERE / "one_of_each.c")
    result = keel.job(3, program, env={"KEEL_LOG": "collective=debug", **env})

    assert result.returncode == 0
    assert result.stderr.count(f"allreduce of 8 bytes on 3 ranks: {allreduce}\n") == 3
    assert result.stderr.count(f"bcast of 800000 bytes on 3 ranks: {bcast}\n") == 3


@pytest.mark.parametrize(("ranks", "loaded"), [(1, {"p2p"}), (2, {"p2p", "shm"})])
def test_only_plugins_that_can_serve_are_loaded(keel, ranks, loaded):
    result = keel.job(ranks, keel.compile(HERE / "one_of_each.c"), env={"KEEL_LOG": "debug"})
    names = ("p2p", "shm", "hier")

    assert {name for name in names if f"collective-{name}.so" in result.stderr} == loaded


def test_call_that_no_plugin_takes_is_an_error(keel):
    result = keel.job(2, keel.compile(HERE / "one_of_each.c"), settings=["collective=hier"])

    assert result.returncode != 0
    assert "plugins in use (hier) takes this call; add p2p" in result.stderr


def test_ranks_with_different_plugins_are_stopped(keel):
    program = keel.compile(HERE / "one_of_each.c")
    result = keel.job(1, program, ":", "-n", 1, "env", "KEEL_COLLECTIVE=p2p", program)

    assert result.returncode != 0
    assert "are not those of another rank" in result.stderr


def test_memory_after_an_alltoall(keel):
    if keel.sanitizer_flags:
        pytest.skip("a sanitizer's own memory would be counted")

    result = keel.job(64, keel.compile(HERE / "footprint.c"))
    succeeded(result)
    assert max(map(int, result.stdout.split())) <= 2048


def test_every_build_of_the_kernels_gives_the_same_bits(keel):
    source = ROOT / "libmpi" / "op"
    builds = {"baseline": []}
    if platform.machine() == "x86_64":
        builds["avx2"] = ["-mavx2"]
        builds["avx512"] = ["-mavx512bw", "-mavx512dq", "-mavx512vl", "-mprefer-vector-width=512"]

    include = f"-I{source.parent}"
    common = [include, "-c", "-O2", "-g0", "-fopenmp-simd", "-fno-sanitize=all"]
    common += ["-ffp-contract=off", "-fno-tree-slp-vectorize", "-Wno-pass-failed"]
    objects = [
        keel.compile(
            source / "kernels.c",
            *common,
            *flags,
            f"-DKERNELS=kernels_{name}",
            "-Wno-unused-command-line-argument",
            mpi=False,
        )
        for name, flags in builds.items()
    ]
    output(keel.compile(HERE / "kernels.c", source / "processor.c", *objects, include, mpi=False))


def test_no_kernel_fuses_a_multiplication_and_an_addition(keel):
    """That would round otherwise, in builds that this processor may be unable to run."""
    code = output("objdump", "--disassemble", "--no-show-raw-insn", keel.lib / "libmpi_abi.so.1")

    assert re.search(r"\b(vmulpd|fmul)\b", code)
    assert not re.findall(r"\b(?:vfn?m(?:add|sub)\w+|fn?m(?:add|sub|la|ls)|fcmla)\s", code)
