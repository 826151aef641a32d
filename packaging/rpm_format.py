"""RPM packages. As with Fedora's other MPIs, an environment module gives the contested names."""

import platform
import textwrap
from pathlib import Path

from commands import run
from contents import Package
from layout import Layout, Release

# Nothing is stripped, since debuggers need mpiexec's types. Plugins, and the libraries that stand
# in for others, must satisfy no other package.
PREAMBLE = """\
%global debug_package %{{nil}}
%global _build_id_links none
%global __os_install_post %{{nil}}
%global __provides_exclude_from /keel/lib/keel/
%global __requires_exclude ORIGIN|^libmpi.*[.]so[.](12|40)

Name: keel
Version: {version}
Release: 1
License: LicenseRef-unstated
Packager: {maintainer}
"""

INSTALL = """\
%install
cp -a %{_topdir}/staged/*/. %{buildroot}
"""

MODULE = """\
#%Module 1.0
conflict mpi
prepend-path PATH {home}/bin
prepend-path LD_LIBRARY_PATH {home}/lib
prepend-path PKG_CONFIG_PATH {home}/lib/pkgconfig
setenv MPI_HOME {home}
"""


def literal(text: str) -> str:
    return text.replace("%", "%%")


def header(package: Package) -> str:
    lines = [] if package.name == "keel" else [f"%package -n {package.name}"]
    lines.append(f"Summary: {literal(package.summary)}")

    for key, tag in (("depends", "Requires"), ("recommends", "Recommends")):
        lines += [f"{tag}: {name} = %{{version}}-%{{release}}" for name in package.words(key)]
        lines += [f"{tag}: {name}" for name in package.words(f"rpm-{key}")]

    lines += [f"%description -n {package.name}", *textwrap.wrap(literal(package.description), 78)]
    return "\n".join(lines) + "\n"


def file_list(package: Package, root: Path) -> str:
    """Keel's own folders belong to every package that has a file in them."""
    lines = [f"%files -n {package.name}"]

    for staged in sorted(root.rglob("*")):
        path = "/" / staged.relative_to(root)

        if staged.is_symlink() or staged.is_file():
            lines.append(f'%config(noreplace) "{path}"' if path.parts[1] == "etc" else f'"{path}"')
        elif "keel" in path.parts:
            lines.append(f'%dir "{path}"')
    return "\n".join(lines) + "\n"


def build(tree: Path, packages: list[Package], release: Release, work: Path) -> list[Path]:
    layout = Layout(tree, Path("/usr/lib64"))
    staged = work / "staged"

    for package in packages:
        layout.stage(package, staged / package.name)

    module = staged / "keel-common/usr/share/modulefiles/mpi" / f"keel-{platform.machine()}"
    module.parent.mkdir(parents=True)
    module.write_text(MODULE.format(home=layout.home))

    preamble = PREAMBLE.format(version=release.version, maintainer=literal(release.maintainer))
    parts = [preamble, *map(header, packages), INSTALL]
    parts += [file_list(package, staged / package.name) for package in packages]
    (work / "keel.spec").write_text("\n".join(parts))

    run("rpmbuild", "-bb", "--define", f"_topdir {work}", work / "keel.spec")
    return sorted(work.glob("RPMS/*/*.rpm"))
