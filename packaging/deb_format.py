"""Debian packages, through debhelper. Contested names become alternatives."""

import shlex
import shutil
import textwrap
from collections import defaultdict
from email.utils import formatdate
from pathlib import Path

from commands import run
from contents import Package
from layout import Claim, Layout, Release

# Below MPICH's 40 and Open MPI's 50: installing Keel takes no name from an MPI that is in use.
PRIORITY = 30


def group_of(claim: Claim, triplet: str) -> str:
    """The first three are the groups of Debian's other MPIs."""
    if claim.path.name.startswith(("mpiexec", "mpirun")):
        return "mpirun"
    if triplet not in claim.path.parts:
        return "mpi"
    if claim.path.suffix in ("", ".pc", ".so"):
        return f"mpi-{triplet}"
    return f"{claim.path.name}-{triplet}"


def slave_words(claim: Claim, triplet: str) -> list[str]:
    compressed = ".gz" if "man" in claim.path.parts else ""
    name = claim.path.name + compressed

    if triplet in claim.path.parts:
        name += f"-{triplet}"
    elif "completions" in claim.path.parts:
        name += ".bash"
    return ["--slave", f"{claim.path}{compressed}", name, f"{claim.target}{compressed}"]


def group_claims(layout: Layout, triplet: str) -> dict[str, list[Claim]]:
    """Each group's master comes first."""
    headers = Claim(Path("/usr/include", triplet, "mpi"), layout.home / "include", "libkeel-dev")
    masters = [headers.path, Path("/usr/bin/mpirun"), Path("/usr/bin/mpicc")]
    groups = defaultdict(list)

    for claim in sorted([headers, *layout.claims], key=lambda each: each.path not in masters):
        groups[group_of(claim, triplet)].append(claim)
    return groups


def maintainer_scripts(layout: Layout, triplet: str) -> dict[str, str]:
    """A package that has only slaves of a group renews the group as it comes and goes."""
    scripts: dict[str, str] = defaultdict(str)

    for group, (master, *slaves) in group_claims(layout, triplet).items():
        words = [["--install", str(master.path), group, str(master.target), str(PRIORITY)]]
        words += [slave_words(slave, triplet) for slave in slaves]
        install = " \\\n        ".join(["update-alternatives --quiet", *map(shlex.join, words)])
        remove = shlex.join(["update-alternatives", "--remove", group, str(master.target)])
        renew = f"[ ! -e {shlex.quote(str(master.target))} ] || {install}"

        scripts[f"{master.package}.postinst"] += step("configure", install)
        scripts[f"{master.package}.prerm"] += step("remove", remove)
        for guest in sorted({slave.package for slave in slaves} - {master.package}):
            scripts[f"{guest}.postinst"] += step("configure", renew)
            scripts[f"{guest}.postrm"] += step("remove", renew)

    return {name: f"#!/bin/sh\nset -e\n\n{text}#DEBHELPER#\n" for name, text in scripts.items()}


def step(action: str, command: str) -> str:
    return f'if [ "$1" = {action} ]; then\n    {command}\nfi\n\n'


def relations(package: Package, key: str) -> list[str]:
    own = [f"{name} (= ${{binary:Version}})" for name in package.words(key)]
    return own + package.words(f"deb-{key}")


def stanza(package: Package) -> str:
    depends = ["${shlibs:Depends}", "${misc:Depends}", *relations(package, "depends")]
    section = "libs" if package.name.startswith("lib") else "net"
    fields = {
        "Package": package.name,
        "Architecture": "any",
        "Section": "libdevel" if package.name.endswith("-dev") else section,
        "Depends": ", ".join(depends),
        "Recommends": ", ".join(relations(package, "recommends")),
        "Description": "\n ".join([package.summary, *textwrap.wrap(package.description, 78)]),
    }
    return "".join(f"{key}: {value}\n" for key, value in fields.items() if value)


def control(packages: list[Package], release: Release) -> str:
    source = (
        f"Source: keel\nPriority: optional\nMaintainer: {release.maintainer}\n"
        "Build-Depends: debhelper-compat (= 13)\nRules-Requires-Root: no\n"
    )
    return "\n".join([source, *map(stanza, packages)])


def changelog(release: Release) -> str:
    return (
        f"keel ({release.version}-1) unstable; urgency=medium\n\n  * Keel {release.version}.\n\n"
        f" -- {release.maintainer}  {formatdate(release.seconds).replace('-0000', '+0000')}\n"
    )


def build(tree: Path, packages: list[Package], release: Release, work: Path) -> list[Path]:
    triplet = run("dpkg-architecture", "--query", "DEB_HOST_MULTIARCH")
    layout = Layout(tree, Path("/usr/lib", triplet))
    source = work / "keel"
    debian = source / "debian"

    shutil.copytree(Path(__file__).with_name("debian"), debian)
    for package in packages:
        layout.stage(package, source / "staged" / package.name)

    texts = {"control": control(packages, release), "changelog": changelog(release)}
    for name, text in (texts | maintainer_scripts(layout, triplet)).items():
        (debian / name).write_text(text)

    run("dpkg-buildpackage", "--build=binary", "--no-sign", "--no-pre-clean", cwd=source)
    return sorted(work.glob("*.deb"))
