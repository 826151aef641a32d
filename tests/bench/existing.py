"""The groups for programs that people already have.

`bindings` times a small message on Keel through Fortran and through the other MPIs' binary
interfaces, beside C. `programs-N` times packaged programs on Keel and on the MPI that they were
built for: conda-forge's mpi4py from the peers' folder, and Debian's hpcc and lmp from the PATH.
"""

import os
import re
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import libraries
from job import Sample
from libraries import Library

HERE = Path(__file__).parent
PROGRAM_GROUPS = {"programs-2": 2, "programs-8": 8}
MPI4PY_ROWS = ("sendrecv:8", "sendrecv:1048576", "pickled:8", "allreduce:8", "allreduce:1048576")

# A whole program may take so many times a row's limit.
PATIENCE = 15

# HPL's input: two lines of titles, then one value a line. The last five lines are PTRANS's.
HPCC_INPUT = "keel\nkeel\nout\n8\n1\n500\n1\n80\n0\n1\n{rows}\n{columns}\n16.0\n" + "\n".join(
    "1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 # 0 1200 0 40".split()
)

LAMMPS_INPUT = """\
lattice fcc 0.8442
region box block 0 10 0 10 0 10
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 3.0 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
neigh_modify every 20 delay 0 check no
fix 1 all nve
run 1000
"""


@dataclass
class Runner:
    folder: Path
    limit: float

    def output(self, library: Library, ranks: int, *command: str) -> str | None:
        """None if the job fails or is too slow."""
        options = library.crowded if ranks > len(os.sched_getaffinity(0)) else library.roomy
        result = subprocess.run(
            ["timeout", "--signal=INT", str(self.limit * PATIENCE), *library.launcher, *options]
            + ["-n", str(ranks), *command],
            env=os.environ | library.environment | {"OMP_NUM_THREADS": "1"},
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
        return result.stdout if result.returncode == 0 else None

    def printed(self, library: Library, ranks: int, *command: str) -> Sample | None:
        figure = self.output(library, ranks, *command)
        return Sample(float(figure)) if figure else None

    def hpcc(self, library: Library, ranks: int) -> Sample | None:
        rows = 1 if ranks == 2 else 2
        report = self.folder / "hpccoutf.txt"
        report.write_text("")
        (self.folder / "hpccinf.txt").write_text(
            HPCC_INPUT.format(rows=rows, columns=ranks // rows)
        )

        start = time.perf_counter()
        self.output(library, ranks, "hpcc")
        sample = Sample((time.perf_counter() - start) * 1e9)
        return sample if "Success=1" in report.read_text() else None

    def lammps(self, library: Library, ranks: int) -> Sample | None:
        (self.folder / "in.melt").write_text(LAMMPS_INPUT)
        report = self.output(library, ranks, "lmp", "-in", "in.melt", "-log", "none")
        match = re.search(rf"Loop time of (\S+) on {ranks} procs", report or "")
        return Sample(float(match[1]) * 1e9) if match else None


@dataclass
class Program:
    row: str
    peer: Library
    time: Callable[[Library, int], Sample | None]


def mpi4py_rows(runner: Runner, peers: Path) -> Iterator[Program]:
    def timer(python: Path, row: str) -> Callable[[Library, int], Sample | None]:
        script = str(HERE / "mpi4py_rows.py")
        return lambda library, ranks: runner.printed(library, ranks, str(python), script, row)

    for name in libraries.MPI4PY_BUILDS:
        tools = peers / f"mpi4py-{name}" / "bin"
        launcher = str(tools / "mpiexec")
        if name == "mpich":
            peer = libraries.hydra(name, [], launcher)
        else:
            peer = libraries.open_mpi(name, [], launcher, pml="ob1", btl="sm,self")

        for row in MPI4PY_ROWS if tools.exists() else ():
            yield Program(f"mpi4py-{name}-{row}", peer, timer(tools / "python", row))


def programs(runner: Runner, peers: Path) -> Iterator[Program]:
    yield from mpi4py_rows(runner, peers)

    peer = libraries.debians_open_mpi()
    for row, command, timer in (("hpcc", "hpcc", runner.hpcc), ("lammps", "lmp", runner.lammps)):
        if shutil.which(command) and shutil.which(peer.launcher[0]):
            yield Program(row, peer, timer)


def binding_commands(prefix: Path, peers: Path) -> Iterator[tuple[str, list[str]]]:
    """How each binding's program is built, if it can be."""
    c, fortran = str(HERE / "small.c"), str(HERE / "small.F90")
    has_fortran = (prefix / "bin/mpifort").exists()

    yield "c", [str(prefix / "bin/mpicc"), c]
    if has_fortran:
        yield "mpif.h", [str(prefix / "bin/mpifort"), fortran]
        yield "mpi_f08", [str(prefix / "bin/mpifort"), "-DF08", fortran]

    for name, fortran_library in (("mpich", "-lmpifort"), ("openmpi", "-lmpi_mpifh")):
        flags = ["-w", f"-I{peers / name}/include", f"-L{peers / name}/lib", "-lmpi"]
        flags.append("-Wl,--allow-shlib-undefined")
        if (peers / name).exists() and (prefix / "lib/keel/abi").exists():
            yield f"{name}-c", ["cc", c, *flags]
            if has_fortran:
                yield f"{name}-mpif.h", ["gfortran", fortran, fortran_library, *flags]


def run_bindings(runner: Runner, prefix: Path, peers: Path, rounds: int) -> None:
    keel = libraries.keel(prefix)
    names = []
    for name, command in binding_commands(prefix, peers):
        subprocess.run([*command, "-O2", "-o", runner.folder / name], check=True)
        names.append(name)

    figures: dict[tuple[str, int], list[float]] = {}
    for ranks, name in [(ranks, name) for ranks in (1, 2) for name in names] * rounds:
        sample = runner.printed(keel, ranks, f"./{name}")
        if not sample:
            raise SystemExit(f"keel failed or ran out of time in {name}")
        figures.setdefault((name, ranks), []).append(sample.value)

    def columns(name: str, ranks: int) -> str:
        """Differences are taken within a round, since the cores' distance changes between them."""
        own, plain = figures[name, ranks], figures["c", ranks]
        extra = statistics.median(one - other for one, other in zip(own, plain, strict=True))
        return f"{statistics.median(own):14.1f}{extra:8.1f}"

    print(
        f"\n{'bindings (8 bytes, ns)':36}{'to itself':>14}{'over C':>8}{'2 ranks':>14}{'over C':>8}"
    )
    for name in names:
        print(f"  {name:34}{columns(name, 1)}{columns(name, 2)}", flush=True)
