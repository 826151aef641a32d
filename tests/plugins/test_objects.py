"""Dependencies point one way, and each object exports only its interface."""

import re

import pytest

from support import ROOT
from support.processes import output

CORE, RUNTIME, MPI = "libkeel-core.so.1", "libkeel-runtime.so.1", "libmpi_abi.so.1"
STANDARD = ("MPI_", "PMPI_", "MPIX_", "PMPIX_")


def dynamic(path, tag):
    return re.findall(rf"\({tag}\).*\[(.*)\]", output("readelf", "-d", path, env={"LC_ALL": "C"}))


def keel_needs(path):
    return {name for name in dynamic(path, "NEEDED") if name.startswith(("libkeel", "libmpi"))}


def symbols(path, which):
    """Each name, with its version if it has one, and its letter as nm gives it."""
    lines = output("nm", "--dynamic", "--format=posix", f"--{which}-only", path).splitlines()
    found = dict(line.split()[:2] for line in lines)
    return {name: kind for name, kind in found.items() if kind != "A" and "asan" not in name}


@pytest.mark.parametrize("name, allowed", [(CORE, []), (RUNTIME, [CORE]), (MPI, [CORE, RUNTIME])])
def test_a_library_needs_only_those_below_it(keel, name, allowed):
    library = keel.lib / name
    below = {
        each.split("@")[0] for other in allowed for each in symbols(keel.lib / other, "defined")
    }
    imports = {each.split("@")[0] for each in symbols(library, "undefined")}

    assert dynamic(library, "SONAME") == [name]
    assert keel_needs(library) <= set(allowed)
    assert {each for each in imports if each.startswith(("keel_", *STANDARD))} <= below


@pytest.mark.parametrize("name", [CORE, RUNTIME])
def test_our_own_exports_are_named_and_versioned(keel, name):
    exports = symbols(keel.lib / name, "defined")
    assert exports
    assert [each for each in exports if not re.fullmatch(r"keel_\w+@@KEEL_\w+", each)] == []


def test_mpi_symbols_are_unversioned_aliases(keel):
    """They are declared weak. LTO makes them strong, which is the same to a dynamic linker."""
    exports = symbols(keel.lib / MPI, "defined")
    functions = [name for name in exports if name.startswith("MPI_")]

    assert "MPI_Init" in functions
    assert [name for name in exports if not name.startswith(("keel_", *STANDARD))] == []
    assert [name for name in functions if "@" in name or exports[name] not in "WT"] == []
    assert [name for name in functions if exports.get(f"P{name}") != "T"] == []


def test_our_own_code_calls_no_mpi_symbol(keel):
    assert re.findall(r" P?MPI_\w+", output("readelf", "--relocs", "--wide", keel.lib / MPI)) == []


def test_plugins_import_nothing_of_keel_and_export_one_symbol(keel):
    plugins = list(keel.plugins.glob("*.so"))
    assert plugins

    for plugin in plugins:
        imports = symbols(plugin, "undefined")
        assert keel_needs(plugin) == set(), plugin
        assert [name for name in imports if name.startswith(("keel_", *STANDARD))] == [], plugin
        assert list(symbols(plugin, "defined")) == ["keel_plugin_v1"], plugin


def test_nothing_installed_is_tied_to_its_prefix(keel):
    files = [path for path in [*keel.bin.iterdir(), *keel.lib.rglob("*.so*")] if path.is_file()]

    for path in files:
        if path.read_bytes().startswith(b"\x7fELF"):
            folders = ":".join(dynamic(path, "RUNPATH") + dynamic(path, "RPATH")).split(":")
            assert [each for each in folders if each.startswith(str(keel.prefix))] == [], path


@pytest.mark.parametrize("header", sorted(ROOT.glob("plugin-api/keel/*.h")), ids=lambda p: p.name)
def test_a_plugin_header_needs_only_the_plugin_api(keel, header):
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", f"-I{ROOT}/plugin-api"]
    output("cc", *flags, "-xc", "-", input=f"#include <keel/{header.name}>\n")
    assert (keel.prefix / "include" / "keel" / header.name).exists()


def test_the_plugin_headers_go_together(keel):
    text = "".join(f'#include "{header}"\n' for header in ROOT.glob("plugin-api/keel/*.h"))
    output("cc", "-Werror", "-fsyntax-only", f"-I{ROOT}/plugin-api", "-xc", "-", input=text)
