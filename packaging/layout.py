"""Where files go on a system that may have other MPIs.

The tree stays whole, in a folder of its own, and links lead to it from the system's folders. A name
that other MPIs have too gets the suffix .keel there, or is left to the package format."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from contents import Package, program_of


@dataclass
class Release:
    version: str
    maintainer: str
    seconds: int  # its time, since 1970


@dataclass
class Claim:
    """A path that other MPIs want too, and Keel's file for it."""

    path: Path
    target: Path
    package: str


def is_contested(file: Path) -> bool:
    return file.name.startswith(("mpi", "libmpi"))


def suffixed(file: Path) -> Path:
    name = program_of(file)
    return file.with_name(file.name.replace(name, f"{name}.keel", 1))


class Layout:
    def __init__(self, tree: Path, libdir: Path) -> None:
        self.tree = tree
        self.libdir = libdir
        self.home = libdir / "keel"
        self.claims: list[Claim] = []

    def stage(self, package: Package, root: Path) -> None:
        """Fills `root` as the package will fill the system."""
        root.mkdir(parents=True)

        for file in package.files:
            if file.parts[0] == "etc":
                self._stage_settings(file, root)
            elif file.parts[0] == "share":
                self._stage_document(file, package, root)
            else:
                self._stage_at_home(file, root)
                self._publish(file, package, root)

    def _stage_settings(self, file: Path, root: Path) -> None:
        shutil.copy(self.tree / file, _prepare(root, "/" / file))
        (root / "etc/keel/keel.d").mkdir(exist_ok=True)

        link = _prepare(root, self.home / "etc/keel")
        link.unlink(missing_ok=True)
        link.symlink_to("/etc/keel")

    def _stage_document(self, file: Path, package: Package, root: Path) -> None:
        path = "/usr" / (suffixed(file) if is_contested(file) else file)

        # An alias becomes a copy, since its original may be in another package.
        shutil.copy(self.tree / file, _prepare(root, path))
        if is_contested(file):
            self.claims.append(Claim("/usr" / file, path, package.name))

    def _stage_at_home(self, file: Path, root: Path) -> None:
        copy = _prepare(root, self.home / file)
        shutil.copy(self.tree / file, copy, follow_symlinks=False)

        # pkg-config would look for a relative prefix beside the link.
        if file.suffix == ".pc":
            copy.write_text(re.sub("(?m)^prefix=.*", f"prefix={self.home}", copy.read_text()))

    def _public_path(self, file: Path) -> Path | None:
        if file.parent == Path("bin"):
            return "/usr" / file
        if re.fullmatch(r"lib/(pkgconfig/[^/]*|libmpi\.so|[^/]*\.so\.\d+)", str(file)):
            return self.libdir / file.relative_to("lib")
        return None

    def _publish(self, file: Path, package: Package, root: Path) -> None:
        path = self._public_path(file)
        target = self.home / file

        if path is None:
            return
        if not is_contested(file):
            _link(root, path, target)
        elif file.parent == Path("bin"):
            _link(root, suffixed(path), target)
            self.claims.append(Claim(path, suffixed(path), package.name))
        else:
            self.claims.append(Claim(path, target, package.name))


def _prepare(root: Path, path: Path) -> Path:
    staged = root / path.relative_to("/")
    staged.parent.mkdir(parents=True, exist_ok=True)
    return staged


def _link(root: Path, path: Path, target: Path) -> None:
    _prepare(root, path).symlink_to(os.path.relpath(target, path.parent))
