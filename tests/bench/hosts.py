"""Two hosts in namespaces, each with a real sshd, for timing a whole job over ssh."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from libraries import Library

ROOT = Path(__file__).parents[2]
RIGS = ROOT / "tests" / "rigs"
SERVERS = ROOT / "build" / "servers"
NAMESPACES = ["--net", "--mount", "--uts", "--ipc"]


def can_be_made() -> bool:
    return os.geteuid() == 0 and SERVERS.exists()


@contextlib.contextmanager
def two_hosts() -> Iterator[list[str]]:
    """Gives the words that run a command on a third, which can log in to n1 and n2."""
    command = ["unshare", *NAMESPACES, "--pid", "--fork", "--kill-child", "--mount-proc"]
    with subprocess.Popen(
        [*command, RIGS / "hosts", "2", "4", SERVERS], stdout=subprocess.PIPE
    ) as rig:
        try:
            assert rig.stdout and rig.stdout.readline().startswith(b"ready")
            head = Path(f"/proc/{rig.pid}/task/{rig.pid}/children").read_text().strip()
            enter = ["nsenter", "--target", head, *NAMESPACES, "--pid", "--wd=/tmp"]
            subprocess.run([*enter, RIGS / "ssh"], check=True)
            yield enter
        finally:
            rig.send_signal(signal.SIGKILL)


def over_ssh(library: Library, enter: list[str]) -> Library:
    """The hosts share their cores, so no rank is bound."""
    tcp = {name: value for name, value in library.tcp.items() if not name.endswith("_include")}
    launcher = [*enter, *library.launcher, "--host", "n1,n2"]
    return replace(library, launcher=launcher, roomy=["--bind-to", "none"], tcp=tcp)
