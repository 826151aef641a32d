"""Plugins are chosen from their descriptors alone, and then loaded and served."""

import pytest

from support import TESTS
from support.processes import output, run
from support.sample import Sample


@pytest.fixture
def choose(keel, tmp_path):
    """None of these plugins has a library to load."""
    env = Sample(tmp_path, "low", priority=1).env
    Sample(tmp_path, "high", priority=900, extra=f"requires = {tmp_path}/no*, {tmp_path}/*-low.ini")
    Sample(tmp_path, "far", priority=20, extra="remote = true")
    Sample(tmp_path, "card", extra=f"requires = {tmp_path}/card*")
    program = keel.compile(TESTS / "plugins" / "choose.c", "-lkeel-core", mpi=False)
    return lambda choice: run(program, env={**env, "KEEL_TRANSPORT": choice})


@pytest.mark.parametrize(
    "choice, expected",
    [
        ("", "high far:remote low"),
        ("^high", "far:remote low"),
        ("^high,low", "far:remote"),
        ("^high, ^low", "far:remote"),
        ("low, HIGH", "high:requested low:requested"),
    ],
)
def test_candidates_come_by_priority(choose, choice, expected):
    result = choose(choice)
    ours = [
        word for word in result.stdout.split() if word.startswith(("low", "high", "far", "card"))
    ]
    assert (ours, result.stderr) == (expected.split(), "")


def test_a_plugin_that_is_named_is_tried_without_its_hardware(choose):
    assert choose("card").stdout.split() == ["card:requested"]


def test_the_first_folder_of_the_path_wins(keel, tmp_path):
    first = Sample(tmp_path / "first [1]", "shm")
    Sample(tmp_path / "second", "shm")
    path = f"{tmp_path}/absent::first [1]:{tmp_path}/second"

    plugins = keel.info(env={"KEEL_PLUGIN_PATH": path}, cwd=tmp_path)["plugins"]
    assert plugins["transport.shm"]["descriptor"] == str(first.descriptor)


@pytest.mark.parametrize(
    "env, expected",
    [
        ({"KEEL_LOG": "transport.sample=info"}, "mode gentle, label plain, room 4096"),
        ({"KEEL_LOG": "transport=info", "Sample_Mode": "own"}, "mode own, label plain, room 4096"),
        ({"KEEL_LOG": "transport.sample=error,info"}, None),
        ({}, None),
    ],
)
def test_a_plugin_gets_its_environment_settings_and_log(keel, tmp_path, env, expected):
    sample = Sample(tmp_path).build(keel)

    lines = run(keel.bin / "keel-info", env=sample.env | env).stderr.splitlines()
    ours = [line for line in lines if "transport.sample" in line]
    assert ours == ([f"keel: transport.sample: {expected}"] if expected else [])


def test_a_table_without_the_optional_calls_is_enough(keel, tmp_path):
    size = "-DTABLE_SIZE=offsetof(struct keel_transport_operations, reserve)"
    sample = Sample(tmp_path).build(keel, size)
    assert keel.info(env=sample.env)["plugins"]["transport.sample"]["usable"]


def test_a_remote_plugin_is_not_loaded_on_one_node(keel, tmp_path):
    sample = Sample(tmp_path, extra="remote = true").build(keel, "-DON_ENTRY=abort()")
    program = keel.compile(TESTS / "tools" / "sum.c")
    assert output(keel.mpiexec, "-n", 2, program, env=sample.env) == "sum 1\n"
