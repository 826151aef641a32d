"""The MPI libraries that the benchmark compares: how to build for each, and how to launch it."""

import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

SOURCE = Path(__file__).with_name("bench.c")
CONDA_PACKAGES = ("openmpi", "mpich", "impi_rt", "mvapich")


@dataclass
class Library:
    name: str
    compiler: list[str]
    launcher: list[str]
    link_flags: list[str] = field(default_factory=list)
    environment: dict[str, str] = field(default_factory=dict)
    # Launcher options for when each rank has a core, and for when ranks outnumber cores.
    roomy: list[str] = field(default_factory=list)
    crowded: list[str] = field(default_factory=list)

    def build(self, folder: Path) -> Path:
        program = folder / f"bench-{self.name}"
        command = [*self.compiler, "-O2", str(SOURCE), "-o", str(program), *self.link_flags]
        subprocess.run(command, check=True)
        return program


def keel(prefix: Path) -> Library:
    """Keel is timed with its defaults."""
    return Library("keel", [str(prefix / "bin/mpicc")], [str(prefix / "bin/mpiexec")])


def open_mpi(name: str, compiler: list[str], launcher: str, *settings: str) -> Library:
    return Library(
        name,
        compiler,
        [launcher, "--allow-run-as-root", *settings],
        roomy=["--bind-to", "core"],
        crowded=["--oversubscribe", "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1"],
    )


def hydra(name: str, compiler: list[str], launcher: str) -> Library:
    return Library(name, compiler, [launcher], roomy=["-bind-to", "core"])


def linked_to(library: Library, prefix: Path) -> Library:
    """conda-forge's wrappers want conda-forge's compiler, so the system's is called directly."""
    library.link_flags = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lmpi"]
    library.link_flags.append("-Wl,--allow-shlib-undefined")
    return library


def from_conda(folder: Path) -> list[Library]:
    def tools(package: str, headers: str = "") -> tuple[list[str], str]:
        include = folder / (headers or package) / "include"
        return ["cc", "-w", f"-I{include}"], str(folder / package / "bin/mpiexec")

    intel = Library(
        "intel",
        tools("impi_rt", headers="mpich")[0],
        [tools("impi_rt")[1]],
        environment={"I_MPI_FABRICS": "shm", "I_MPI_ROOT": str(folder / "impi_rt")},
        crowded=["-genv", "I_MPI_WAIT_MODE", "1"],
    )
    ob1 = ("--mca", "pml", "ob1", "--mca", "btl")
    candidates = [
        ("openmpi", open_mpi("openmpi", *tools("openmpi"), *ob1, "sm,self")),
        ("mpich", hydra("mpich", *tools("mpich"))),
        ("impi_rt", intel),
        ("mvapich", hydra("mvapich", *tools("mvapich"))),
    ]
    if (folder / "openmpi/lib/libucp.so.0").exists():
        ucx = open_mpi("openmpi-ucx", *tools("openmpi"), "--mca", "pml", "ucx")
        ucx.environment = {"OMPI_MCA_pml_ucx_tls": "any", "OMPI_MCA_pml_ucx_devices": "any"}
        candidates.insert(1, ("openmpi", ucx))

    return [
        linked_to(library, folder / package)
        for package, library in candidates
        if Path(library.launcher[0]).exists() and Path(library.compiler[-1][2:]).exists()
    ]


def from_debian() -> list[Library]:
    settings = ("--mca", "pml", "ob1", "--mca", "btl", "vader,self")
    candidates = [
        open_mpi("deb-openmpi", ["mpicc.openmpi"], "mpiexec.openmpi", *settings),
        hydra("deb-mpich", ["mpicc.mpich", "-w"], "mpiexec.mpich"),
    ]
    return [library for library in candidates if shutil.which(library.compiler[0])]


def install_peers(folder: Path) -> None:
    for package in CONDA_PACKAGES:
        if not (folder / package).exists():
            command = ["micromamba", "create", "-qy", "-p", str(folder / package)]
            subprocess.run([*command, "-c", "conda-forge", package], check=True)
