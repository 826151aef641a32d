"""Hosts in namespaces: "head", where commands run by default, and n1 to nN on a bridge with it.

Host nI has 10.77.0.I (or only fd77::I) on eth0, and head has .254 (or ::254) on br0. All of them
share the files and the process ids. They end with the test."""

import os
import shutil

import pytest

from support import ROOT, TESTS
from support.processes import descendants, output, run, start, succeeded

RIGS = TESTS / "rigs"
SERVERS = ROOT / "build" / "servers"


class Cluster:
    def __init__(self, count=2, ipv6=False, addresses=None, servers=None):
        """`addresses` maps an interface to an address that every host has, and that leads nowhere,
        as in {"docker0": "172.17.0.1/16"}. `servers` is "ssh", "slurm" or "sge"; without it,
        mpiexec uses a remote shell that needs no network."""
        unshare = ["unshare", "--net", "--mount", "--uts", "--ipc"]
        if os.geteuid() != 0 or run(*unshare, "true").returncode != 0:
            pytest.skip("only root can make hosts in namespaces")
        if servers and not (SERVERS.exists() and shutil.which("ssh")):
            pytest.skip("the servers are missing; run tools/install-dependencies cluster")

        self.env = {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"}
        tree = [SERVERS] if servers else []
        self._rig = start(*unshare, RIGS / "hosts", count, 6 if ipv6 else 4, *tree, env=self.env)
        words = self._rig.stdout.readline().split()
        assert words[:1] == ["ready"], os.read(self._rig.stderr.fileno(), 4096)

        self.pids = dict(zip(words[1::2], words[2::2], strict=True))
        self.hosts = list(self.pids)[1:]
        for interface, address in (addresses or {}).items():
            for host in self.pids:
                self.add_address(host, interface, address)

        if servers:
            said = succeeded(self.run(RIGS / servers), quiet=False)
            self.env.update(line.split("=", 1) for line in said.splitlines())
        else:
            self.env["KEEL_LAUNCHER_SSH_SHELL"] = f"'{RIGS / 'remote-shell'}'"
        self._own = set(descendants())

    def _enter(self, host, cwd):
        namespaces = ["--net", "--mount", "--uts", "--ipc"]
        return ["nsenter", "--target", self.pids[host], *namespaces, "env", "-C", cwd or "/"]

    def start(self, *command, host="head", cwd=None, env=None, **options):
        """Like processes.start. The process is the command's own."""
        return start(*self._enter(host, cwd), *command, env={**self.env, **(env or {})}, **options)

    def run(self, *command, host="head", cwd=None, env=None, **options):
        return run(*self._enter(host, cwd), *command, env={**self.env, **(env or {})}, **options)

    def on(self, host, *command):
        """The stdout of a command that must succeed in silence."""
        return output(*self._enter(host, None), *command, env=self.env)

    def add_address(self, host, interface, address):
        self.on(host, "ip", "link", "add", interface, "up", "type", "veth")
        self.on(host, "sh", "-c", "ip -o link show type veth | grep -o ' veth[0-9]*@' | tr -d @ |"
                " xargs -I{} ip link set {} up")  # fmt: skip
        self.on(host, "ip", "address", "add", address, "dev", interface)

    def unplug(self, host):
        """Its packets vanish, and neither side sees its link go down."""
        self.on("head", "ip", "link", "set", host, "nomaster")

    def plug(self, host):
        self.on("head", "ip", "link", "set", host, "master", "br0")

    def strays(self):
        """The living processes, on any host, that were not there when the cluster was ready."""
        return sorted(set(descendants()) - self._own)
