"""The MPI libraries that the benchmark compares: how to build for each, and how to launch it."""

import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

SOURCES = sorted(Path(__file__).with_name("rows").glob("*.c"))
CONDA_PACKAGES = ("openmpi", "mpich", "impi_rt", "mvapich")
MPI4PY_BUILDS = ("mpich", "openmpi")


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
    always_spins: bool = False
    # The environment that makes it use TCP, on the loopback, instead of shared memory.
    tcp: dict[str, str] = field(default_factory=dict)

    def build(self, folder: Path) -> Path:
        program = folder / f"bench-{self.name}"
        command = [*self.compiler, "-O2", *map(str, SOURCES), "-o", str(program), *self.link_flags]
        subprocess.run(command, check=True)
        return program


def keel(prefix: Path) -> Library:
    """Keel is timed with its defaults."""
    tools = [str(prefix / "bin/mpicc")], [str(prefix / "bin/mpiexec")]
    return Library("keel", *tools, tcp={"KEEL_TRANSPORT": "tcp"})


def open_mpi(name: str, compiler: list[str], launcher: str, **settings: str) -> Library:
    return Library(
        name,
        compiler,
        [launcher, "--allow-run-as-root"],
        environment={f"OMPI_MCA_{key}": value for key, value in settings.items()},
        roomy=["--bind-to", "core"],
        crowded=["--oversubscribe", "--bind-to", "none", "--mca", "mpi_yield_when_idle", "1"],
        tcp={
            "OMPI_MCA_btl": "tcp,self",
            "OMPI_MCA_btl_tcp_if_include": "lo",
            "OMPI_MCA_osc": "^sm",
            "UCX_TLS": "tcp,self",
        },
    )


def hydra(name: str, compiler: list[str], launcher: str) -> Library:
    tcp = {"MPIR_CVAR_NOLOCAL": "1", "MPIR_CVAR_CH4_NETMOD": "ofi", "FI_PROVIDER": "tcp"}
    roomy = ["-bind-to", "core"]
    return Library(name, compiler, [launcher], roomy=roomy, always_spins=True, tcp=tcp)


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
        tcp={"I_MPI_FABRICS": "ofi", "FI_PROVIDER": "tcp", "I_MPI_COLL_INTRANODE": "pt2pt"},
    )
    candidates = [
        ("openmpi", open_mpi("openmpi", *tools("openmpi"), pml="ob1", btl="sm,self")),
        ("mpich", hydra("mpich", *tools("mpich"))),
        ("impi_rt", intel),
        ("mvapich", hydra("mvapich", *tools("mvapich"))),
    ]
    if (folder / "openmpi/lib/libucp.so.0").exists():
        ucx = open_mpi(
            "openmpi-ucx", *tools("openmpi"), pml="ucx", pml_ucx_tls="any", pml_ucx_devices="any"
        )
        candidates.insert(1, ("openmpi", ucx))

    return [
        linked_to(library, folder / package)
        for package, library in candidates
        if Path(library.launcher[0]).exists() and Path(library.compiler[-1][2:]).exists()
    ]


def debians_open_mpi() -> Library:
    return open_mpi(
        "deb-openmpi", ["mpicc.openmpi"], "mpiexec.openmpi", pml="ob1", btl="vader,self"
    )


def from_debian() -> list[Library]:
    candidates = [debians_open_mpi(), hydra("deb-mpich", ["mpicc.mpich", "-w"], "mpiexec.mpich")]
    return [library for library in candidates if shutil.which(library.compiler[0])]


def install_peers(folder: Path) -> None:
    environments = {package: [package] for package in CONDA_PACKAGES}
    environments |= {f"mpi4py-{name}": ["mpi4py", name] for name in MPI4PY_BUILDS}

    for name, packages in environments.items():
        if not (folder / name).exists():
            command = ["micromamba", "create", "-qy", "-p", str(folder / name)]
            subprocess.run([*command, "-c", "conda-forge", *packages], check=True)
