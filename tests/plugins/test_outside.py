"""Plugins that are built outside Keel's tree, or for an older API."""

import shutil

import pytest

from support import ROOT, TESTS
from support.processes import output, run, succeeded

EXAMPLES = ROOT / "docs" / "examples" / "plugins"

# It stands in for podman, whose words are: exec -i CONTAINER COMMAND...
ENGINE = '#!/bin/sh\n[ "$1 $2 $3" = "exec -i box" ] && shift 3 && exec "$@"\n'


@pytest.fixture
def api(keel, tmp_path):
    """The variables for a machine that has the plugin API, and nothing else of Keel."""
    prefix = tmp_path / "api"

    for file in [*keel.prefix.glob("include/keel/*.h"), keel.lib / "pkgconfig/keel-plugin-api.pc"]:
        copy = prefix / file.relative_to(keel.prefix)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)

    lib = prefix / keel.lib.relative_to(keel.prefix)
    return {"PKG_CONFIG_PATH": lib / "pkgconfig", "KEEL_PLUGIN_PATH": lib / "keel" / "plugins"}


@pytest.fixture
def program(keel):
    return keel.compile(TESTS / "tools" / "sum.c")


@pytest.fixture
def install_example(api, tmp_path):
    def install(name):
        project = shutil.copytree(EXAMPLES / name, tmp_path / name)
        output("make", "-C", project, "install", "CFLAGS=-O2 -Wall -Wextra -Werror", env=api)

    return install


def test_the_transport_example(keel, check, api, install_example, program, plain_build):
    install_example("transport-unix")

    assert succeeded(keel.job(4, program, settings=["transport=unix"], env=api)) == "sum 6\n"
    check("transport.unix", env=api).require("reserve arm nudge bulk get put disconnect jobs")


def test_the_collective_example(check, api, install_example, plain_build):
    install_example("collective-chain")
    check("--only", "results,nodes", "collective.chain", env=api).require()


def test_the_launcher_example(keel, check, api, install_example, program, tmp_path):
    install_example("launcher-container")
    engine = tmp_path / "engine"
    engine.write_text(ENGINE)
    engine.chmod(0o755)
    env = api | {"KEEL_LAUNCHER": "container", "KEEL_LAUNCHER_CONTAINER_ENGINE": engine}

    assert succeeded(keel.job(4, "--host", "box:4", program, env=env)) == "sum 6\n"
    check("--host", "box", "launcher.container", env=env).require()


def test_the_kvs_example(keel, check, api, install_example, program):
    install_example("kvs-list")

    assert succeeded(keel.job(4, program, settings=["kvs=list"], env=api)) == "sum 6\n"
    check("kvs.list", env=api).require("sharing")


def set_up_alone(folder, api, names):
    source = folder / "source"

    shutil.copytree(ROOT / "plugins", source / "plugins")
    for name in ("meson.build", "meson_options.txt"):
        shutil.copy(ROOT / name, source)

    quick = ["-Doptimization=0", "-Ddebug=false", "-Db_lto=false"]
    return run("meson", "setup", folder / "build", source, *quick, f"-Dalone={names}", env=api)


def test_plugins_build_alone(keel, api, program, plain_build, is_full, tmp_path):
    """Meson reads every plugin's description either way."""
    every = sorted(library.stem for library in keel.plugins.glob("*.so"))
    names = every if is_full else ["transport-shm", "collective-hier", "launcher-ssh", "kvs-hash"]

    succeeded(set_up_alone(tmp_path, api, ",".join(names)), quiet=False)
    succeeded(run("meson", "install", "-C", tmp_path / "build", timeout=600), quiet=False)

    plugins = keel.info(env=api)["plugins"]
    for name in names:
        found = plugins[name.replace("-", ".", 1)]
        assert found["library"] == str(api["KEEL_PLUGIN_PATH"] / f"{name}.so")
        assert found["usable"] or "requires" in found["reason"]
    assert succeeded(keel.job(4, program, env=api)) == "sum 6\n"


def test_building_an_unknown_plugin_is_refused(api, plain_build, tmp_path):
    result = set_up_alone(tmp_path, api, "transport-tpc")
    assert result.returncode != 0
    assert 'there is no plugin "transport-tpc"; the choices are: transport-' in result.stdout


@pytest.mark.parametrize("sound", ["transport.shm", "transport.tcp", "launcher.local", "kvs.hash"])
def test_a_shorter_table_serves_a_job(keel, check, spoil, tmp_path, sound):
    descriptor, env = spoil(sound, "older")
    kind = sound.partition(".")[0]
    env |= {"KEEL_PLUGIN_PATH": tmp_path, f"KEEL_{kind.upper()}": "faulty"}

    succeeded(keel.job(2, keel.lib / "keel" / "check" / "conformance", env=env))
    if sound == "transport.shm":
        check("--only", "packets,reserve,arm,get", descriptor, env=env).require("reserve arm get")
