"""Times ofi, ucx and psm beside each library's own ping-pong, and beside other MPIs that use it.

Run it as root, under tests/isolate. A peer that brings its own build of the library is compared
with Keel on that same build."""

import argparse
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import libraries
from groups import KB, MB, Group
from job import Job
from libraries import Library

HERE = Path(__file__).parent
SIZES = (8, 256, KB, 4 * KB, 16 * KB, 64 * KB, 256 * KB, MB, 8 * MB)
STREAM_SIZES = (8, 4 * KB)
PORT = "13337"
LIMIT = 60

# Nanoseconds for a row, or None if it failed.
Timer = Callable[[str], float | None]


@dataclass(frozen=True)
class Fabric:
    name: str
    environment: dict[str, str]

    @property
    def transport(self) -> str:
        return self.name.partition("-")[0]


FABRICS = (
    Fabric("ofi-tcp", {"FI_PROVIDER": "tcp;ofi_rxm"}),
    Fabric("ofi-shm", {"FI_PROVIDER": "shm"}),
    Fabric("ucx-tcp", {"UCX_TLS": "tcp,self"}),
    Fabric("ucx-posix", {"UCX_TLS": "posix,cma,self"}),
    Fabric("psm", {}),
)
SONAMES = {"ofi": "libfabric.so.1", "ucx": "libucp.so.0", "psm": "libpsm2.so.2"}

OPEN_MPI = {
    "ofi": {"pml": "cm", "mtl": "ofi", "mtl_ofi_provider_exclude": "none",
            "opal_common_ofi_provider_exclude": "none"},
    "ucx": {"pml": "ucx", "pml_ucx_tls": "any", "pml_ucx_devices": "any"},
    "psm": {"pml": "cm", "mtl": "psm2"},
}  # fmt: skip


def settings_for(peer: Library, transport: str) -> dict[str, str] | None:
    """What makes a peer send everything through the library, if it can."""
    if peer.name.endswith("openmpi"):
        settings = OPEN_MPI[transport] | {"btl": "self"}
        return {f"OMPI_MCA_{key}": value for key, value in settings.items()}
    if peer.name in ("mpich", "mvapich") and transport != "psm":
        return {"MPIR_CVAR_NOLOCAL": "1", "MPIR_CVAR_CH4_NETMOD": transport}
    return None


def run_pair(server: list[str], client: list[str]) -> list[str]:
    """The words of the client's last line. Each end has a CPU of its own."""
    first, second = (["taskset", "-c", str(cpu)] for cpu in sorted(os.sched_getaffinity(0))[:2])

    with subprocess.Popen(first + server, stdout=subprocess.DEVNULL) as process:
        try:
            while not subprocess.check_output(["ss", "-Hltn", f"sport = {PORT}"]):
                if process.poll() is not None:
                    raise SystemExit(f"{server[0]} has failed")
                time.sleep(0.01)
            said = subprocess.check_output(second + client, text=True, timeout=LIMIT)
            process.wait(LIMIT)
        finally:
            process.kill()
    return said.splitlines()[-1].replace(",", " ").split()


def time_library(fabric: Fabric, folder: Path, row: str) -> float | None:
    kind, _, size = row.partition(":")
    if kind != "latency":
        return None

    rounds = str(max(20, int(2e8 / ((5000 if "tcp" in fabric.name else 300) + int(size) / 10) / 2)))
    tool = ["env", *(f"{key}={value}" for key, value in fabric.environment.items())]
    if fabric.transport == "ofi":
        tool += ["fi_pingpong", "-p", fabric.environment["FI_PROVIDER"], "-e", "rdm"]
        tool += ["-S", size, "-I", rounds]
        return 1000 * float(run_pair([*tool, "-B", PORT], [*tool, "-P", PORT, "127.0.0.1"])[-2])
    if fabric.transport == "ucx":
        tool += ["ucx_perftest", "-t", "tag_lat", "-p", PORT, "-s", size, "-n", rounds]
        tool += ["-w", str(int(rounds) // 10), "-f", "-v"]
        return 1000 * float(run_pair(tool, [*tool, "127.0.0.1"])[3])

    program = folder / "psm_pingpong"
    if not program.exists():
        source = HERE / "psm_pingpong.c"
        subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", source, "-o", program, "-lpsm2"], check=True)
    return float(subprocess.check_output([program, size, rounds], timeout=LIMIT))


class Field:
    """The jobs on one fabric. Each stays up from its first row to the end."""

    def __init__(self, fabric: Fabric, programs: dict[str, Path]) -> None:
        self.fabric = fabric
        self.programs = programs
        self.jobs: list[Job] = []

    def timer(self, library: Library, settings: dict[str, str]) -> Timer:
        library = replace(library, environment=settings | self.fabric.environment)

        # A job's pipe is named after its program.
        program = self.programs[library.name]
        own = program.with_name(f"{program.name}-{self.fabric.name}-{len(self.jobs)}")
        own.hardlink_to(program)

        job = Job(library, own, Group(self.fabric.name, 2, []), LIMIT)
        self.jobs.append(job)
        return lambda row: sample.value if (sample := job.time_row(row)) else None

    def stop(self) -> None:
        for job in self.jobs:
            job.stop()


def compare(title: str, ours: Timer, theirs: Timer, rows: list[str], rounds: int) -> None:
    print(f"\n{title:36}{'keel':>14}{'other':>14}{'other/keel':>12}")

    for row in rows:
        pairs: list[tuple[float, float]] = []
        while len(pairs) < rounds and (figure := theirs(row)):
            pairs.append((ours(row) or math.nan, figure))
        if not pairs:
            print(f"  {row:34}the other has failed")
            return

        keel = statistics.median(pair[0] for pair in pairs)
        other = statistics.median(pair[1] for pair in pairs)
        if any(math.isnan(pair[0]) for pair in pairs):
            raise SystemExit(f"keel failed or ran out of time in {row}")
        print(f"  {row:34}{keel:14,.1f}{other:14,.1f}{other / keel:11.2f}x", flush=True)


def run_fabric(field: Field, contenders: list[Library], options: argparse.Namespace) -> None:
    fabric = field.fabric
    keel, *peers = contenders
    choice = {"KEEL_TRANSPORT": fabric.transport}

    def chosen(kind: str, sizes: tuple[int, ...]) -> list[str]:
        return [row for size in sizes if re.search(options.rows, row := f"{kind}:{size}")]

    latencies = chosen("latency", SIZES)
    own = partial(time_library, fabric, field.programs["keel"].parent)
    title = f"{fabric.name}: the library (ns)"
    compare(title, field.timer(keel, choice), own, latencies, options.rounds)

    for peer in peers:
        field.stop()
        if settings := settings_for(peer, fabric.transport):
            build = Path(peer.launcher[0]).parent.parent / "lib" / SONAMES[fabric.transport]
            is_own_build = build.is_absolute() and build.exists()
            if build.is_absolute() and not is_own_build:
                continue

            ours = field.timer(keel, choice | ({"LD_PRELOAD": str(build)} if is_own_build else {}))
            rows = latencies + chosen("stream", STREAM_SIZES)
            title = f"{fabric.name}: {peer.name} (ns)"
            compare(title, ours, field.timer(peer, settings), rows, options.rounds)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--prefix", type=Path, required=True, help="an installed Keel")
    add("--peers", type=Path, help="a folder of conda-forge environments")
    add("--fabrics", default="", metavar="REGEX", help=", ".join(each.name for each in FABRICS))
    add("--only", default="", metavar="REGEX", help="the peers to run")
    add("--rows", default="", metavar="REGEX", help="the rows to run")
    add("--rounds", type=int, default=3, help="how often each side runs each row")
    return parser.parse_args()


def enter_rig() -> None:
    """PSM2 needs its rig. UCX finds interfaces in /sys, which must show this network's."""
    if "HFI_SYSFS_PATH" not in os.environ:
        mount = ["sh", "-c", 'mount -t sysfs rig /sys && exec "$@"', "-"]
        rig = [*mount, str(HERE.parent / "rigs/psm2")]
        os.execvp("unshare", ["unshare", "--mount", *rig, sys.executable, "-B", *sys.argv])


def main() -> None:
    options = parse_options()
    enter_rig()

    peers = libraries.from_conda(options.peers.absolute()) if options.peers else []
    contenders = [libraries.keel(options.prefix.absolute())] + [
        peer
        for peer in peers + libraries.from_debian()
        if re.search(options.only, peer.name) and settings_for(peer, "ofi")
    ]

    with tempfile.TemporaryDirectory() as folder:
        programs = {library.name: library.build(Path(folder)) for library in contenders}
        for fabric in FABRICS:
            if re.search(options.fabrics, fabric.name):
                field = Field(fabric, programs)
                try:
                    run_fabric(field, contenders, options)
                finally:
                    field.stop()


if __name__ == "__main__":
    main()
