"""What the packages hold, and what they do in a clean Debian system."""

import os
import re
import shutil
from pathlib import Path

import pytest
from slow import slowly

from support import ROOT, TESTS
from support.processes import output, run

MAKE = ROOT / "packaging" / "make-packages"
FABRIC = re.compile(r"lib(fabric|uc[pstmx]|psm|ibverbs|rdmacm|pmix)")


@pytest.fixture(scope="module")
def listing(keel):
    """For each package, those that it depends on and its files."""
    blocks = re.findall(
        r"^(\S+):(.*)\n((?: .*\n)*)", output(MAKE, "list", "--tree", keel.prefix), re.M
    )
    return {name: (depends.split(), files.split()) for name, depends, files in blocks}


def closure(listing, name):
    return {name}.union(*(closure(listing, other) for other in listing[name][0]))


def test_every_file_is_in_one_package(keel, listing):
    installed = [path for path in keel.prefix.rglob("*") if path.is_symlink() or path.is_file()]
    packaged = [keel.prefix / file for _, files in listing.values() for file in files]
    assert sorted(packaged) == sorted(installed)


def test_each_plugin_is_a_package(keel, listing):
    for library in keel.plugins.glob("*.so"):
        files = listing[f"keel-{library.stem}"][1]
        assert [Path(file).name for file in files] == [f"{library.stem}.ini", library.name]


def test_the_base_runs_a_job_and_needs_no_fabric_library(keel, listing, tmp_path):
    for name in closure(listing, "keel"):
        for file in listing[name][1]:
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(keel.prefix / file, tmp_path / file, follow_symlinks=False)

    libraries = output("readelf", "-d", *tmp_path.rglob("*.so*"))
    assert not FABRIC.search(libraries)

    program = keel.compile(TESTS / "tools" / "sum.c")
    env = {"LD_LIBRARY_PATH": tmp_path / "lib"}
    assert output(tmp_path / "bin" / "mpiexec", "-n", 4, program, env=env) == "sum 6\n"


def test_refusals(keel, tmp_path):
    def complaint(*words):
        result = run(MAKE, *words)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
        return result.stderr

    assert "is no installed Keel" in complaint("list", "--tree", tmp_path)
    assert "NAME <ADDRESS>" in complaint("deb", "--maintainer", "one\nDepends: two <a@b>")

    tree = keel.copy_to(tmp_path / "tree")
    for file in tree.plugins.glob("transport-tcp.*"):
        file.unlink()
    assert "needs keel-transport-tcp, which" in complaint("list", "--tree", tree.prefix)

    (tree.lib / "stray").touch()
    assert "lib/stray belongs to no package" in complaint("list", "--tree", tree.prefix)


def test_rpms(keel, needs, listing, tmp_path):
    needs("rpmbuild", "rpm")

    words = [
        "rpm",
        "--tree",
        keel.prefix,
        "--output",
        tmp_path,
        "--maintainer",
        "Test <a@b.invalid>",
    ]
    packages = slowly(MAKE, *words).split()
    query = ["rpm", f"--dbpath={tmp_path}/database", "--query", "--package", *packages]
    assert sorted(output(*query, "--queryformat=%{NAME} ").split()) == sorted(listing)

    provided = set(output(*query, "--provides").splitlines())
    required = set(output(*query, "--requires").splitlines())
    assert {each for each in required if re.match("keel|libkeel|libmpi", each)} <= provided
    assert [each for each in provided if re.match(r"libmpi\.so|libmpifort|transport-", each)] == []

    root = tmp_path / "root"
    if os.geteuid() == 0:
        slowly("rpm", f"--root={root}", "--install", "--nodeps", *packages)
        program = keel.compile(TESTS / "tools" / "sum.c")
        env = {"LD_LIBRARY_PATH": root / "usr/lib64/keel/lib"}
        assert output(root / "usr/bin/mpiexec.keel", "-n", 4, program, env=env) == "sum 6\n"


@pytest.fixture(scope="module")
def debs(keel, needs, tmp_path_factory):
    needs("dh", "dpkg-buildpackage")
    folder = tmp_path_factory.mktemp("debs")
    slowly(MAKE, "deb", "--tree", keel.prefix, "--output", folder)
    return folder


def test_one_command_builds_and_packs(needs, tmp_path):
    needs("dh", "dpkg-buildpackage")
    made = slowly(MAKE, "deb", "-Doptimization=0", "-Db_lto=false", "--output", tmp_path)
    assert f"{tmp_path}/keel-transport-shm_" in made


def test_lintian_finds_no_error(needs, debs):
    needs("lintian")
    slowly("lintian", "--fail-on", "error", *debs.glob("*.deb"))


class System:
    """A clean Debian in a folder, whose apt knows Keel's packages."""

    def __init__(self, root, mirror, debs):
        self.root = root
        slowly("/usr/sbin/debootstrap", "--variant=minbase", mirror[1], root, mirror[0])

        shutil.copytree(debs, root / "debs")
        (root / "debs" / "Packages").write_text(slowly("dpkg-scanpackages", ".", cwd=root / "debs"))
        (root / "etc/apt/sources.list.d/keel.list").write_text("deb [trusted=yes] file:/debs ./\n")
        self.apt("update")

    def _command(self, script):
        enter = 'mount -t proc proc "$0/proc" && mount -rt sysfs sys "$0/sys" && chroot "$0" "$@"'
        env = ["env", "-i", "PATH=/usr/sbin:/usr/bin", "DEBIAN_FRONTEND=noninteractive"]
        return ["unshare", "--mount", "sh", "-c", enter, self.root, *env, "sh", "-ec", script]

    def apt(self, words):
        options = "-qq -y --no-install-recommends -oDpkg::Options::=--force-unsafe-io"
        slowly(*self._command(f"apt-get {options} {words}"))

    def shell(self, script):
        return slowly(TESTS / "isolate", *self._command(script))


def test_a_clean_system(keel, needs, mirror, debs, tmp_path):
    needs("debootstrap", "dpkg-scanpackages")
    if os.geteuid() != 0:
        pytest.skip("only root can make a system in a folder")

    system = System(tmp_path / "root", mirror, debs)
    shutil.copy(TESTS / "tools" / "sum.c", system.root)
    output("cc", f"-I{keel.prefix}/include", system.root / "sum.c", f"-L{keel.lib}", "-lmpi_abi",
           "-o", system.root / "sum")  # fmt: skip

    check_base(system)
    check_plugins(system, debs)
    check_development(system, debs)
    check_other_mpis(system)
    check_removal(system, debs)


def check_base(system):
    """The program was built elsewhere, and has no RUNPATH."""
    system.apt("install keel")
    assert system.shell("mpiexec -n 4 /sum") == "sum 6\n"
    assert not FABRIC.search(system.shell("dpkg-query -W"))

    system.shell("printf '[transport.shm]\\npool = 2M\\n' >/etc/keel/keel.d/site.ini")
    assert "transport.shm.pool = 2M" in system.shell("keel-info; rm /etc/keel/keel.d/site.ini")


def check_plugins(system, debs):
    def lists(name):
        return re.search(rf"^  transport +{name} ", system.shell("keel-info"), re.MULTILINE)

    for name in ("ofi", "ucx"):
        if not list(debs.glob(f"keel-transport-{name}_*")):
            continue

        assert not lists(name)
        system.apt(f"install keel-transport-{name}")
        assert lists(name)
        assert system.shell(f"KEEL_TRANSPORT={name} mpiexec -n 4 /sum") == "sum 6\n"

        system.apt(f"purge --auto-remove keel-transport-{name}")
        assert not lists(name)
        assert system.shell("mpiexec -n 4 /sum 2>&1") == "sum 6\n"

    system.apt("remove keel-transport-shm")
    assert not lists("shm")
    assert system.shell("mpiexec -n 4 /sum 2>&1") == "sum 6\n"
    system.apt("install keel")
    assert lists("shm")


def check_development(system, debs):
    system.apt("install libkeel-dev keel-plugin-check pkgconf make")
    for build in ("mpicc /sum.c", "cc /sum.c $(pkg-config --cflags --libs mpi)"):
        assert system.shell(f"{build} -o /own; mpirun -n 4 /own") == "sum 6\n"

    shutil.copytree(ROOT / "docs/examples/plugins/kvs-list", system.root / "example")
    system.shell("make -C /example install; keel-plugin-check kvs.list")
    system.shell("rm $(pkg-config --variable=plugindir keel-plugin-api)/kvs-list.*")

    if list(debs.glob("keel-fortran_*")):
        (system.root / "f.f90").write_text("use mpi_f08\ncall MPI_Init\ncall MPI_Finalize\nend\n")
        system.apt("install keel-fortran")
        system.shell("mpifort /f.f90 -o /f; mpiexec -n 2 /f")
        system.apt("remove keel-fortran")
        system.shell("[ ! -L /usr/bin/mpifort ]; mpiexec -n 2 /f")


def check_other_mpis(system):
    chosen = "readlink /etc/alternatives/mpiexec /etc/alternatives/mpicxx"

    system.apt("install openmpi-bin libopenmpi-dev mpich libmpich-dev")
    assert system.shell(chosen).count(".openmpi") == 2
    assert system.shell("mpicc.keel /sum.c -o /own; mpiexec.keel -n 4 /own") == "sum 6\n"

    for name in ("keel", "mpich"):
        system.shell(f"update-alternatives --set mpi /usr/bin/mpicc.{name}")
        system.shell(f"update-alternatives --set mpirun /usr/bin/mpirun.{name}")
        assert system.shell(chosen).count(f".{name}") == 2
        assert system.shell("mpicc /sum.c -o /own; mpiexec -n 4 /own") == "sum 6\n"


def check_removal(system, debs):
    names = " ".join(package.name.partition("_")[0] for package in debs.glob("*.deb"))

    system.apt(f"install {names}")
    system.apt(f"purge {names}")
    assert system.shell("find /usr /etc -name '*keel*' ! -name keel.list -o -lname '*keel*'") == ""
    assert system.shell("mpiexec -n 4 /own") == "sum 6\n"
