"""Where a setting's value comes from, and what a misspelt one draws."""

import re

import pytest

from support import ROOT
from support.processes import output, succeeded
from support.sample import Sample

LABEL = "transport.sample.label"


@pytest.fixture
def env(tmp_path):
    return Sample(tmp_path / "plugins").env


def test_each_source_overrides_the_ones_before_it(keel, env, tmp_path):
    keel = keel.copy_to(tmp_path / "keel")
    env |= {"HOME": tmp_path, "XDG_CONFIG_HOME": None}

    def label(*settings):
        setting = keel.info(*settings, env=env)["settings"][LABEL]
        return setting["value"], setting["source"]

    def write(name):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"[transport.sample]\nlabel = {name}\n")
        return name, f"{path}:2"

    assert label() == ("plain", "default")
    assert write("keel/etc/keel/keel.ini") == label()
    assert write("keel/etc/keel/keel.d/10-site.ini") == label()
    assert write("keel/etc/keel/keel.d/20-node.ini") == label()
    assert write(".config/keel/keel.ini") == label()
    env["XDG_CONFIG_HOME"] = tmp_path / "xdg"
    assert write("xdg/keel/keel.ini") == label()
    env["KEEL_CONFIG"] = tmp_path / "named.ini"
    assert write("named.ini") == label()
    env["KEEL_TRANSPORT_SAMPLE_LABEL"] = "variable"
    assert label() == ("variable", "KEEL_TRANSPORT_SAMPLE_LABEL")
    assert label(f"{LABEL}=first", f"{LABEL}=last") == ("last", "command line")


@pytest.mark.parametrize(
    "text, line, words",
    [
        ("[transport.sample]\nlabl = x", 2, f'did you mean "{LABEL}"'),
        ("[transprot.sample]\nlabel = x", 2, f'did you mean "{LABEL}"'),
        ("[transport.smaple]\nlabel = x", 2, 'did you mean "sample"'),
        ("label = x", 1, f'did you mean "{LABEL}"'),
        ("[transport.sample]\n\nlog = debug", 3, 'did you mean "log"'),
        ("[transport.sample]\ncolour = x", 2, f"the choices are: {LABEL}, "),
        ("[transport.sample]\nmode = egaer", 2, '"eager"? The choices are: eager, lazy'),
        ("[transport.sample]\nroom = 12", 2, "below the minimum of 1K"),
        ("[transport.sample]\nroom = 2T", 2, "above the maximum of 1T"),
        ("[transport.sample]\nroom = 1,5M", 2, "is not a size"),
        ("[keel]\ntransport = bogus", 2, '"bogus" is not installed; the choices are: sample'),
        ("transport = ^smaple", 1, 'did you mean "sample"'),
        ("transport = sample, ^shm", 1, "either name those to use"),
        ("log = debg", 1, 'did you mean "debug"'),
        ("log = transport.smaple=debug", 1, 'did you mean "sample"'),
        ("# fine\nlog debug", 2, "neither [section], key = value"),
        ("[transport.sample\nlabel = x", 1, "neither [section], key = value"),
        ("[transport.sample] label = x", 1, "give it its own line"),
    ],
)
def test_a_fault_in_a_file_is_located_and_explained(keel, env, tmp_path, text, line, words):
    path = tmp_path / "my.ini"
    path.write_text(text)

    [error] = keel.info(env={**env, "KEEL_CONFIG": path})["errors"]
    assert error.startswith(f"{path}:{line}: ")
    assert words in error


@pytest.mark.parametrize(
    "variable, value, words",
    [
        ("KEEL_TRANSPROT", "shm", 'did you mean "KEEL_TRANSPORT"'),
        ("KEEL_TRANSPORT_SAMPLE_LABLE", "x", 'did you mean "KEEL_TRANSPORT_SAMPLE_LABEL"'),
        ("KEEL_TRANSPORT_SAMPLE_COLOUR", "x", f"the choices are: {LABEL}"),
        ("KEEL_TRANSPORT_SMAPLE_LABEL", "x", 'did you mean "sample"'),
        ("KEEL_PLUGINS_PATH", "x", 'did you mean "KEEL_PLUGIN_PATH"'),
        ("KEEL_TRANSPORT_SAMPLE_ROOM", "lots", f'"lots" of {LABEL[:-5]}room is not a size'),
        ("KEEL_CONFIG", "absent.ini", "absent.ini: No such file"),
    ],
)
def test_a_fault_in_a_variable_names_it(keel, env, variable, value, words):
    [error] = keel.info(env={**env, variable: value})["errors"]
    assert error.startswith(f"{variable}: ")
    assert words in error


def test_every_fault_on_the_command_line_is_listed(keel, env):
    errors = keel.info("lgo=debug", "log", "transport.bogus.x=1", env=env)["errors"]
    assert [error.partition(": ")[0] for error in errors] == ["command line"] * 3
    assert 'did you mean "log"' in errors[0]
    assert "write NAME=VALUE" in errors[1]
    assert '"bogus" is not installed' in errors[2]


def test_what_is_meant_for_others_is_left_alone(keel, tmp_path):
    keel = keel.copy_to(tmp_path / "keel")
    (keel.plugins / "transport-verbs.ini").unlink(missing_ok=True)
    env = Sample(tmp_path / "plugins", name="verb").env
    path = tmp_path / "site.ini"
    path.write_text("transport = ^openib\n[transport.verbs]\nqueue = 1\n[transport.vendor]\nx = 1")
    others = (
        "RANK SIZE LOCAL_RANK LOCAL_SIZE JOB JOB_FD CC CXX FC TEST_LOG TRANSPORT_VERBS_X HARBOUR"
    )

    env |= {f"KEEL_{name}": 1 for name in others.split()}
    assert keel.info(env={**env, "KEEL_CONFIG": path})["errors"] == []


def test_a_choice_takes_its_declared_spelling_and_nothing_means_the_default(keel, env):
    report = keel.info("Transport.Sample.Mode=EAGER", "transport.sample.room=", env=env)
    mode = report["settings"]["transport.sample.mode"]
    assert (mode["value"], mode["number"]) == ("eager", 0)
    assert report["settings"]["transport.sample.room"]["number"] == 4096


def test_a_rank_in_another_folder_has_the_same_settings(keel, tmp_path):
    Sample(tmp_path / "plugins")
    (tmp_path / "my.ini").write_text("[transport.sample]\nroom = 8K")
    env = {"KEEL_CONFIG": "my.ini", "KEEL_PLUGIN_PATH": "absent:plugins"}

    command = ["-wdir", "/", keel.bin / "keel-info"]
    text = succeeded(keel.job(1, *command, settings=[f"{LABEL}=a b"], env=env, cwd=tmp_path))
    assert f"transport.sample.room = 8K  ({tmp_path}/my.ini:2)" in text
    assert f"{LABEL} = a b  (" in text


def test_a_broken_descriptor_of_a_library_is_an_error(keel, tmp_path):
    (tmp_path / "library-extra.ini").write_text("[plugin")

    [error] = keel.info(env={"KEEL_PLUGIN_PATH": tmp_path})["errors"]
    assert error.startswith(f"{tmp_path}/library-extra.ini:1: ")


def test_the_default_file_shows_real_settings_with_their_defaults(keel, tmp_path):
    path = tmp_path / "keel.ini"
    text, count = re.subn(r"(?m)^#(\w+ =)", r"\1", (ROOT / "config" / "keel.ini").read_text())
    path.write_text(text)

    report = keel.info(env={"KEEL_CONFIG": path})
    shown = [each for each in report["settings"].values() if each["source"] != "default"]
    assert report["errors"] == []
    assert len(shown) == count
    assert [each["value"] for each in shown] == [each["default"] for each in shown]


def test_installing_again_keeps_an_edited_file(tmp_path):
    command = [ROOT / "config" / "install-if-absent", ROOT / "config" / "keel.ini", "/etc/keel"]
    installed = tmp_path / "etc" / "keel" / "keel.ini"

    output(*command, env={"DESTDIR": tmp_path})
    assert "[keel]" in installed.read_text()

    installed.write_text("log = info\n")
    output(*command, env={"DESTDIR": tmp_path})
    assert installed.read_text() == "log = info\n"
