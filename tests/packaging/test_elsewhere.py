"""Keel works from a fresh clone, after a move, and on another architecture."""

import os
import shutil

from slow import slowly

from support import ROOT, TESTS
from support.installation import Keel
from support.processes import output

SUM = TESTS / "tools" / "sum.c"


def check_job(keel, folder):
    output(keel.mpicc, SUM, "-o", folder / "sum")
    assert output(TESTS / "isolate", keel.mpiexec, "-n", 4, folder / "sum") == "sum 6\n"

    for plugin in keel.info()["plugins"].values():
        assert plugin["descriptor"].startswith(str(keel.prefix))


def test_a_moved_tree_compiles_runs_and_checks(keel, tmp_path):
    keel.copy_to(tmp_path / "first")
    moved = Keel(shutil.move(tmp_path / "first", tmp_path / "second place"), keel.cache)

    check_job(moved, tmp_path)
    report = output(moved.bin / "keel-plugin-check", "--only", "load,pair", "collective.p2p")
    assert report.endswith("2 passed, 0 failed, 0 skipped\n")


def test_a_clone_builds_and_outlives_its_sources(keel, needs, tmp_path):
    needs("git")
    clone = tmp_path / "clone"

    slowly("git", "clone", ROOT, clone)
    slowly("meson", "setup", "build", f"--prefix={tmp_path / 'first'}", cwd=clone)
    slowly("meson", "install", "-C", "build", cwd=clone)
    check_job(Keel(tmp_path / "first", keel.cache), tmp_path)

    shutil.rmtree(clone)
    check_job(Keel(shutil.move(tmp_path / "first", tmp_path / "second"), keel.cache), tmp_path)


def unpack_arm_libraries(folder, mirror):
    """apt keeps its state in `folder`, so this machine's packages stay as they are."""
    for name in ("lists/partial", "cache/archives/partial"):
        (folder / name).mkdir(parents=True)
    (folder / "status").touch()
    (folder / "sources.list").write_text("deb {} {} main\n".format(*mirror))

    settings = ["APT::Architecture=arm64", "APT::Architectures=arm64", "Dir::Etc::sourceparts=-"]
    settings += [f"Dir::State::{name}={folder / name}" for name in ("lists", "status")]
    settings += [f"Dir::Cache={folder}/cache", f"Dir::Etc::sourcelist={folder}/sources.list"]
    apt = ["apt-get", "-qq", *(f"-o{setting}" for setting in settings)]
    libraries = ["libc6", "libinih", "libevent", "libhwloc", "libcjson", "libsodium", "uthash"]

    slowly(*apt, "update")
    slowly(*apt, "install", "-d", "--no-install-recommends", *(f"{n}-dev" for n in libraries))
    for package in folder.glob("cache/archives/*.deb"):
        output("dpkg", "-x", package, folder / "root")

    for link in filter(os.path.islink, list((folder / "root").rglob("*"))):
        if (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(folder / "root" / target.relative_to("/"))
    return folder / "root"


def test_aarch64_builds_without_warnings_and_runs_jobs(needs, mirror, tmp_path):
    needs("aarch64-linux-gnu-gcc", "qemu-aarch64")
    system = unpack_arm_libraries(tmp_path / "apt", mirror)
    prefix = tmp_path / "prefix"
    libraries = system / "usr/lib/aarch64-linux-gnu"
    linking = [f"--sysroot={system}", f"-Wl,-rpath-link,{libraries}"]
    env = {"PKG_CONFIG_SYSROOT_DIR": system, "PKG_CONFIG_LIBDIR": libraries / "pkgconfig"}

    setup = ["meson", "setup", tmp_path / "build", ROOT, "--werror", f"--prefix={prefix}"]
    setup += [f"--cross-file={ROOT}/packaging/aarch64.ini", f"-Dc_args=--sysroot={system}"]
    slowly(*setup, f"-Dc_link_args={' '.join(linking)}", env=env)
    slowly("meson", "install", "-C", tmp_path / "build", env=env)

    qemu = ["qemu-aarch64", "-L", system]
    job = [TESTS / "isolate", *qemu, prefix / "bin/mpiexec", "-n", 3]
    for transport in ("shm", "tcp"):
        for program in ("conformance", "inter"):
            check = [*qemu, prefix / "lib/keel/check" / program]
            slowly(*job, "--set", f"transport={transport}", *check)
