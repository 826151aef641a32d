"""Divides an installed tree among packages, as packages.ini says."""

import configparser
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

ABOUT = "Keel is an implementation of MPI-5.0 whose small core loads plugins."
PLUGINS = Path("lib/keel/plugins")


class PackagingError(Exception):
    """A sentence for the user."""


@dataclass
class Package:
    name: str
    fields: dict[str, str]
    files: list[Path] = field(default_factory=list)

    def words(self, key: str) -> list[str]:
        return self.fields.get(key, "").split()

    @property
    def summary(self) -> str:
        return f"{self.fields['summary']} (Keel MPI)"

    @property
    def description(self) -> str:
        return " ".join([ABOUT, *self.words("description")])

    def matches(self, file: Path) -> bool:
        return any(fnmatchcase(str(file), pattern) for pattern in self.words("files"))


def read_ini(path: Path) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes="#")
    parser.read_string(path.read_text(), str(path))
    return {name: dict(parser[name]) for name in parser.sections()}


def plugin_packages(tree: Path) -> dict[str, dict[str, str]]:
    packages = {}

    for descriptor in sorted((tree / PLUGINS).glob("*.ini")):
        plugin = read_ini(descriptor)["plugin"]
        if plugin["kind"] == "library":
            continue

        role = f"{plugin['kind']} plugin {plugin['name']}"
        packages[f"keel-{descriptor.stem}"] = {
            "summary": role,
            "description": f"This is the {role}. {plugin.get('summary', 'See keel-info')}.",
            "files": f"{PLUGINS / descriptor.name} {PLUGINS / plugin['library']}",
            "depends": "libkeel-core1",
        }
    return packages


def program_of(file: Path) -> str:
    """The name that a program shares with its manual page and its completion."""
    return file.stem if file.parts[:2] == ("share", "man") else file.name


def owner_of(file: Path, tree: Path, packages: list[Package]) -> Package:
    program = Path("bin", program_of(file))
    guide = program if file.parts[0] == "share" and (tree / program).exists() else file

    for package in packages:
        if package.matches(guide):
            return package
    raise PackagingError(f"{file} belongs to no package; add it to packaging/packages.ini")


def drop_absent_relations(packages: list[Package]) -> None:
    """Optional parts, such as Fortran, may not have been built. The base must have all of its."""
    names = {package.name for package in packages}

    for package in packages:
        absent = [name for name in package.words("depends") if name not in names]
        if absent and not package.files:
            raise PackagingError(f"{package.name} needs {absent[0]}, which was not built")

        for key in ("depends", "recommends"):
            package.fields[key] = " ".join(name for name in package.words(key) if name in names)


def divide(tree: Path) -> list[Package]:
    listed = read_ini(Path(__file__).with_name("packages.ini"))
    plugins = plugin_packages(tree)
    packages = [
        Package(name, plugins.get(name, {}) | listed.get(name, {})) for name in listed | plugins
    ]

    for path in sorted(tree.rglob("*")):
        if path.is_symlink() or path.is_file():
            file = path.relative_to(tree)
            owner_of(file, tree, packages).files.append(file)

    packages = [
        each for each in packages if each.files or each.words("depends") and not each.words("files")
    ]
    drop_absent_relations(packages)
    return packages
