import re

import pytest

from support.processes import output, run
from support.sample import Sample


def test_the_report_shows_plugins_and_settings(keel, tmp_path):
    env = Sample(tmp_path).build(keel).env | {"KEEL_TRANSPORT_SAMPLE_ROOM": "8K"}
    gone = Sample(tmp_path, "gone")

    text = output(keel.bin / "keel-info", "--set", "transport=^shm", env=env)
    assert re.search(r"transport +sample +2\.3\.4 +1\.0 +500 +usable", text)
    assert re.search(r"transport +shm .* left out", text)
    assert re.search(rf"gone .* unusable.*\n.*{re.escape(str(gone.library))}: No such file", text)
    assert "transport.sample.room = 8K  (KEEL_TRANSPORT_SAMPLE_ROOM)" in text


def test_a_broken_configuration_still_gets_a_report(keel):
    result = run(keel.bin / "keel-info", env={"KEEL_TRANSPORT": "bogus", "KEEL_LOG": "loud"})
    assert result.returncode == 1
    assert "transport = bogus  (KEEL_TRANSPORT)" in result.stdout
    assert len(result.stderr.splitlines()) == 2


def test_the_plugins_for_one_machine_are_usable(keel):
    usable = {name for name, plugin in keel.info()["plugins"].items() if plugin["usable"]}
    assert usable >= {"transport.shm", "collective.p2p", "launcher.local", "kvs.hash", "kvs.gds"}


def test_every_setting_has_help(keel):
    assert [name for name, each in keel.info()["settings"].items() if not each["help"]] == []


@pytest.mark.parametrize("argument", ["--bogus", "bogus"])
def test_an_unknown_argument_is_named(keel, argument):
    result = run(keel.bin / "keel-info", argument)
    assert (result.returncode, result.stdout) == (2, "")
    assert "bogus" in result.stderr


@pytest.mark.parametrize("name", ["keel-info", "mpicc", "mpicxx", "mpic++", "mpicc_abi", "mpiexec"])
def test_help_and_version(keel, name):
    assert "usage:" in output(keel.bin / name, "--help").lower()
    assert re.search(r"\d+\.\d+\.\d+", output(keel.bin / name, "--version"))
