"""The places where a real fabric library runs on one machine."""

import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass

import pytest

from support import ROOT, TESTS
from support.cluster import RIGS, Cluster
from support.processes import HANG, run, succeeded
from support.programs import directives

KERNEL = ROOT / "build" / "kernel"
FULL = bool(os.environ.get("KEEL_TEST_FULL"))

only_in_full = pytest.mark.skipif(not FULL, reason="it is slow; set KEEL_TEST_FULL=1")


@dataclass(frozen=True)
class Way:
    """A transport, and what makes its library take one of its paths."""

    name: str
    choices: dict[str, str]
    crosses_hosts: bool = False

    @property
    def transport(self):
        return self.name.partition("-")[0]

    @property
    def env(self):
        return {"KEEL_TRANSPORT": self.transport, **self.choices}


WAYS = [
    Way("ofi-tcp", {"KEEL_TRANSPORT_OFI_PROVIDER": "tcp;ofi_rxm"}, crosses_hosts=True),
    Way("ofi-shm", {"KEEL_TRANSPORT_OFI_PROVIDER": "shm"}),
    Way("ucx-tcp", {"UCX_TLS": "tcp"}, crosses_hosts=True),
    Way("ucx-posix", {"UCX_TLS": "posix,cma"}),
    Way("psm", {}),
]

# A crowd on the guest's one CPU outlasts UCX's own limits.
UCX_PATIENCE = {"UCX_UD_TIMEOUT": "10m", "UCX_RC_TIMEOUT": "10s"}

# Soft-RoCE has small queues, and its datagrams do not bear the address that UCX expects.
GUEST_WAYS = [
    Way("verbs", {}),
    Way("ofi-verbs", {"KEEL_TRANSPORT_OFI_PROVIDER": "verbs", "FI_UNIVERSE_SIZE": "64"}),
    Way("ucx-rc", {"UCX_TLS": "rc,ud", "UCX_UD_VERBS_ETH_DGID_CHECK": "n", **UCX_PATIENCE}),
]


def each(ways):
    return pytest.mark.parametrize("way", ways, ids=lambda way: way.name)


def require(keel, transport):
    if not (keel.plugins / f"transport-{transport}.so").exists():
        pytest.skip(f"the transport {transport} was not built")
    if (keel.sanitizer_flags or keel.is_portable) and not FULL:
        pytest.skip("the fabrics run on the plain build, unless KEEL_TEST_FULL=1")


class Hosts:
    """Runs jobs in one way: across n1 and n2 if it can, and otherwise on n1."""

    def __init__(self, keel, way, folder):
        require(keel, way.transport)
        self.keel, self.way, self.folder = keel, way, folder
        self.cluster = Cluster()
        self.rig = ["unshare", "--mount", RIGS / "psm2"] if way.transport == "psm" else []

    def _job(self, ranks, command):
        hosts = f"n1:{ranks - ranks // 2},n2:{ranks // 2}"
        places = ["-H", hosts] if self.way.crosses_hosts else ["-n", ranks]
        return [*self.rig, self.keel.mpiexec, *places, *command]

    def _options(self, env):
        return {"host": "n1", "cwd": self.folder, "env": {**self.way.env, **(env or {})}}

    def run(self, *command, env=None):
        return self.cluster.run(*self.rig, *command, **self._options(env))

    def job(self, ranks, *command, env=None):
        return self.cluster.run(*self._job(ranks, command), **self._options(env))

    def start_job(self, ranks, *command, env=None):
        return self.cluster.start(*self._job(ranks, command), **self._options(env))


class Guest:
    """Collects commands, and runs them all in one boot of the guest that has Soft-RoCE."""

    def __init__(self, folder):
        if not (KERNEL.exists() and shutil.which("qemu-system-x86_64")):
            pytest.skip("qemu or its kernel is missing; run tools/install-dependencies outside")
        self.folder = folder
        self.commands = {}

    def add(self, name, *command, env):
        settings = [f"{key}={value}" for key, value in env.items()]
        self.commands[name] = ["env", *settings, *map(str, command)]

    def run(self, patience=HANG, memory="2G"):
        """The CompletedProcess of each command, by name."""
        lines = [
            f"(cd /run && timeout {patience} {shlex.join(command)}) >{place}.out 2>{place}.err\n"
            f"echo $? >{place}.status\n"
            for place, command in enumerate(self.commands.values())
        ]
        (self.folder / "script").write_text("".join(lines))

        limit = patience * (len(lines) + 1)
        rig = [RIGS / "soft-roce", KERNEL, self.folder]
        console = succeeded(run(*rig, timeout=limit, env={"GUEST_MEMORY": memory}), quiet=False)
        assert (self.folder / f"{len(lines) - 1}.status").exists(), console
        return {name: self._result(place, name) for place, name in enumerate(self.commands)}

    def _result(self, place, name):
        status, out, err = (
            (self.folder / f"{place}.{kind}").read_text() for kind in ("status", "out", "err")
        )
        return subprocess.CompletedProcess(self.commands[name], int(status), out, err)


def check_kit_report(way, result):
    """No check has failed, and those for the way's transfers in place were not skipped."""
    passed = set(re.findall(r"^  ok +(\w+):", succeeded(result), re.MULTILINE))
    due = {"packets", "drain"}
    if way.transport in ("ucx", "psm"):
        due |= {"bulk"}
    if way.transport == "ofi" or way in GUEST_WAYS:
        due |= {"get", "put"}
    assert passed >= due, result.stdout


def check_all_pairs_used(transport, ranks, result):
    """For a job that ran with KEEL_LOG=transport=debug."""
    succeeded(result, quiet=False)
    used = re.findall(r"reached through (\w+)", result.stderr)
    assert used == [transport] * (ranks * (ranks - 1))


def ranks_for(program):
    """The most that a program of tests/mpi asks for, short of a crowd."""
    counts = [int(count) for line in directives(program, "ranks") for count in line]
    return max((count for count in counts if count <= 9), default=min(counts))


def suite_env(way, name):
    """Other jobs are reached through tcp. Within a job the fabric has the higher priority."""
    others = ",tcp" if name.startswith("dynamic/") else ""
    env = {**way.env, "KEEL_TRANSPORT": way.transport + others}

    # That program bounds the growth of memory, of which libfabric takes 17 MB at its first send.
    if name == "p2p/flood" and way.transport == "ofi":
        env["KEEL_ENGINE_CREDIT"] = "4M"

    # These two fail if process_vm_readv is denied after they have found it to work.
    if name == "p2p/denied":
        env |= {"FI_SHM_DISABLE_CMA": "1", "PSM2_KASSIST_MODE": "none"}
    return env


SUITE = {
    str(program.relative_to(TESTS / "mpi").with_suffix("")): program
    for program in sorted((TESTS / "mpi").rglob("*.c"))
    if ranks_for(program) > 1
}
